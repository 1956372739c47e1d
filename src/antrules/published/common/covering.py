"""Sequential covering: find a rule, set aside the cases that it covers, and go on."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from antrules.compiled.job import Job
from antrules.published.common.decoding import TermRule
from antrules.published.common.encoded import Encoded
from antrules.published.common.measures import pessimistic_errors


def cover(
    encoded: Encoded,
    find_rule: Callable[[np.ndarray], Sequence[int]],
    max_uncovered: float,
    job: Job | None = None,
    until_pure: bool = True,
) -> tuple[list[TermRule], int]:
    """The rules, each predicting the majority of its cases, and the default class.

    `find_rule` gets the bitset of the remaining cases and returns terms, or none to stop.
    With `until_pure`, it also stops when the remaining cases are all of one class.
    """
    remaining, counts = encoded.match((), encoded.everyone)
    rules: list[TermRule] = []
    left = totals = counts.tolist()  # NumPy is slow on so few numbers
    while sum(left) > max_uncovered and (left.count(0) < len(left) - 1 or not until_pure):
        if job:
            job.report(1 - sum(left) / sum(totals))
        terms = find_rule(remaining)
        covered, counts = encoded.match(terms, remaining)
        label = int(counts.argmax())
        if not len(terms) or not counts[label]:
            break
        rules.append((terms, label))
        remaining, counts = encoded.match((), remaining ^ covered)
        left = counts.tolist()
    return rules, int(np.argmax(left if any(left) else totals))


def score_list(
    encoded: Encoded, rules: Sequence[TermRule], default: int, pessimistic: bool = True
) -> float:
    """A list's accuracy on the training cases: by C4.5's pessimistic estimate, or as it is."""
    remaining, errors = encoded.everyone, 0.0
    for terms, label in [*rules, ((), default)]:
        covered, counts = encoded.match(terms, remaining)
        remaining, size = remaining & ~covered, counts.sum()
        errors += (
            pessimistic_errors(size, size - counts[label]) if pessimistic else size - counts[label]
        )
    return float(1 - errors / encoded.totals.sum())


def without_outvoted(
    encoded: Encoded, rules: Iterable[TermRule], default: int
) -> tuple[list[TermRule], int]:
    """Drop the rules whose class does not lead among the cases that reach them, if any do.

    The default class gives way likewise. Every label is then its rule's most probable class.
    """
    kept, remaining = [], encoded.everyone
    for terms, label in rules:
        covered, counts = encoded.match(terms, remaining)
        if not counts.any() or counts[label] > np.delete(counts, label).max(initial=0):
            kept.append((terms, label))
            remaining = remaining & ~covered
    left = encoded.match((), remaining)[1]
    # Of classes that tie, the probabilities favour the one that is commoner overall.
    return kept, max(range(len(left)), key=lambda c: (left[c], encoded.totals[c], c == default))


def without_tail(rules: list[TermRule], default: int) -> tuple[list[TermRule], int]:
    """As MYRA: drop the last rules while they predict the default class."""
    length = len(rules)
    while length and rules[length - 1][1] == default:
        length -= 1
    return rules[:length], default
