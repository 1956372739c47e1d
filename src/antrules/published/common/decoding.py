"""From terms back to conditions in the user's own names, units and values."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from antrules.binning.assembly import assemble
from antrules.binning.bins import RangeBins
from antrules.model.conditions import Condition
from antrules.model.rule_list import RuleList
from antrules.model.text.printing import condition_text
from antrules.published.common.encoded import Encoded
from antrules.published.common.lists import count_list
from antrules.published.common.terms import NO_TERM, make_term, term_parts

TermRule = tuple[Sequence[int], int]  # terms that must all hold, and the index of a class
ColumnTest = tuple[int, ...]  # on one column: a range, or the negations of several categories
MAX_UNCHECKED = 256


class Decoder:
    """Turns terms back into rules in the user's own names, units and values.

    Parameters
    ----------
    encoded : Encoded
        The table that the terms are about, as `encode` gave it.

    Attributes
    ----------
    encoded : Encoded
        That table.

    Examples
    --------
    >>> from antrules.extending import Decoder, PublishedClassifier, encode
    >>> class ShowTerms(PublishedClassifier):
    ...     def search(self, binned, job):
    ...         decoder = Decoder(encode(binned, impute=True, discretise=True))
    ...         print(decoder.text([term] for term in decoder.encoded.equalities(0)))
    ...         return decoder.rule_list([([decoder.encoded.equalities(0)[0]], 0)], default=1)
    >>> model = ShowTerms().fit([["a"], ["b"]], [0, 1])
    x0 = "a" or missing OR x0 = "b"
    """

    def __init__(self, encoded: Encoded) -> None:
        self.encoded = encoded
        self._tests = cache(partial(_merge, encoded))
        self._texts = cache(partial(_text, encoded))
        self._conditions = cache(partial(_conditions, encoded))

    def rule_list(self, rules: Iterable[TermRule], default: int) -> RuleList:
        """The counted list, without rules that match no row or lie within an earlier rule."""
        encoded = self.encoded
        plain = [(tests, label) for terms, label in rules for tests in self.alternatives(terms)]
        flat: list[int] = []
        for tests, _ in plain:
            for test in tests:
                flat += test
            flat.append(NO_TERM)
        counts = np.empty((len(plain) + 1, encoded.training.n_classes))
        bitsets, starts = np.array([encoded.everyone] * 3), np.empty(len(counts), np.int64)
        count_list(encoded.cases, np.array([*flat, NO_TERM]), bitsets, counts, starts)

        found, kept = [], []
        for index in np.flatnonzero(starts[:-1] >= 0).tolist():
            tests, label = plain[index]
            conditions = sum(map(self._conditions, tests), ())
            if not conditions:  # it holds for every row
                default, counts[-1] = label, counts[index]
                break
            found.append((conditions, label))
            kept.append(index)
        listed = assemble(found, default, encoded.training.target, encoded.originals)
        return listed.with_counts(counts[[*kept, -1]])

    def conditions(self, terms: Sequence[int]) -> tuple[Condition, ...]:
        """The conditions of a rule whose terms are not negated."""
        (tests,) = self.alternatives(terms)
        return sum(map(self._conditions, tests), ())

    def text(self, conjunctions: Iterable[Sequence[int]]) -> str:
        """Rules of which any one may hold, as a person would read them."""
        rules = (tests for terms in conjunctions for tests in self.alternatives(terms))
        return " OR ".join(" AND ".join(map(self._texts, tests)) for tests in rules)

    def alternatives(self, terms: Sequence[int]) -> Iterable[tuple[ColumnTest, ...]]:
        """A rule as rules with one test a column. Excluding a middle interval leaves two."""
        by_column: dict[int, tuple[int, ...]] = {}
        for term in terms:
            column = term_parts(term)[0]
            by_column[column] = (*by_column[column], term) if column in by_column else (term,)
        choices = list(map(self._tests, by_column.values()))
        if math.prod(map(len, choices)) <= MAX_UNCHECKED:
            return product(*choices)
        rules: list[tuple[ColumnTest, ...]] = [()]
        for tests in choices:  # those that match a row are disjoint, so no more than the rows
            longer = ((*rule, test) for rule in rules for test in tests)
            everyone = self.encoded.everyone
            rules = [
                rule for rule in longer if self.encoded.match(sum(rule, ()), everyone)[1].any()
            ]
        return rules


def _merge(encoded: Encoded, terms: tuple[int, ...]) -> list[ColumnTest]:
    """Tests, none of them redundant, of which one must hold for all of a column's terms to."""
    if len(terms) == 1 and not terms[0] & 1:
        return [terms]
    column = term_parts(terms[0])[0]
    low, high = 1, len(encoded.columns[column].last_bins) - 1
    excluded = []
    for term in sorted(set(terms)):
        _, first, last, negated = term_parts(term)
        if negated:
            excluded.append((first, last))
        else:
            low, high = max(low, first), min(high, last)
    if not encoded.has_order(column) and all(term & 1 for term in terms):
        return [tuple(sorted(set(terms)))]
    ranges = []
    for first, last in excluded:
        ranges.append((low, min(first - 1, high)))
        low = max(low, last + 1)
    return [(make_term(column, a, b),) for a, b in [*ranges, (low, high)] if a <= b]


def _conditions(encoded: Encoded, test: ColumnTest) -> tuple[Condition, ...]:
    column, first, last, negated = term_parts(test[0])
    levels = encoded.columns[column]
    if isinstance(levels.bins, RangeBins):
        lowest, highest = levels.last_bins[first - 1] + 1, levels.last_bins[last]
        return levels.bins.conditions(lowest, highest, first <= levels.fill <= last)
    named = [term_parts(term)[1] for term in test]
    return levels.bins.conditions(named, bool(negated), (levels.fill in named) != negated)


def _text(encoded: Encoded, test: ColumnTest) -> str:
    column = encoded.columns[term_parts(test[0])[0]].bins.column
    return " AND ".join(condition_text(each, column) for each in _conditions(encoded, test))
