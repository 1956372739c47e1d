"""Each row's main reasons in words, chosen from a fixed list so that exports can give them too."""

import math
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import numpy as np

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.frames.columns import Column, Kind, Label
from antrules.frames.table import Table
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.characteristics import Role
from antrules.model.conditions import Condition, Op, comparable
from antrules.model.decision_list import DecisionList
from antrules.model.matching.matcher import Matcher
from antrules.model.matching.regions import Regions
from antrules.model.terms import Term
from antrules.model.text.labels import labelled_phrases, labelled_words
from antrules.stats.rounding import rounded

MAX_REASONS = 100
_MOST_LEADING = 2  # earlier rules that may come before a rule's own conditions
_NOTABLE_LOG_ODDS, _NOTABLE_SPREAD = math.log(2), 0.5  # the least that such a rule must do
_TIED = 1e-9
_LINEAR_STEPS = 5  # the parts of a linear term's range, each of which is one reason
_UNCOUNTED = (
    "This scorecard was edited, so it has no averages, and its reasons are measured from each "
    "column's best points. Take counts with refit(X, y) or `antrules refit` first."
)

Premise = tuple[Condition, ...]


@dataclass(frozen=True)
class Reason:
    text: str
    conditions: Premise
    negated: bool  # it applies to the rows that do not meet all the conditions
    label: Label | None  # it applies only where this class is predicted


@dataclass(frozen=True)
class Reasons:
    items: tuple[Reason, ...]  # the strongest first
    matcher: Matcher


def list_phrases(rules: DecisionList) -> tuple[list[tuple[str, ...]], list[str]]:
    """The first reasons of each rule and of the default; and how a row fails each rule.

    The user's wording says why a case is flagged, so it serves only where the event is the answer.
    """
    premises, columns = [rule.conditions for rule in rules.rules], rules.columns_by_name
    flags = [label == rules.positive for label in rules.labels]
    denials = [
        _worded(premise, columns, negated=True, is_adverse=not is_flag)
        for premise, is_flag in zip(premises, flags, strict=False)
    ]
    met = []
    for premise, is_flag, earlier in zip(
        [*premises, ()], flags, leading_denials(rules), strict=True
    ):
        names = dict.fromkeys(test.column for test in premise)
        by_column = [tuple(test for test in premise if test.column == name) for name in names]
        texts = [_worded(tests, columns, False, is_flag) for tests in by_column]
        met.append(tuple(dict.fromkeys([*(denials[k] for k in earlier), *texts])))
    return met, denials


def leading_denials(rules: DecisionList) -> list[list[int]]:
    """For each rule and the default: earlier rules, the failing of which is its real cause.

    By the counts, failing such a rule takes a row further towards this rule's answer than meeting
    this rule's own conditions does. The strongest comes first.
    """
    if rules.counts is None:
        return [[] for _ in rules.labels]
    kind, counts = rules.kind, rules.counts
    reaching = [*accumulate(reversed(counts), lambda rest, row: kind.pooled((rest, row)))][::-1]
    of_reaching, of_decided, leads = _standings(rules, reaching), _standings(rules, counts), []
    notable = (
        _NOTABLE_LOG_ODDS if rules.target.classes else _NOTABLE_SPREAD * kind.spread(rules.overall)
    )
    for index, label in enumerate(rules.labels):
        output = kind.class_index(label) or 0
        steps = np.diff([*of_reaching[: index + 1, output], of_decided[index, output]])
        *earlier, conditions = steps * (np.sign(steps.sum()) if not rules.target.classes else 1)
        stronger = np.flatnonzero(np.array(earlier) > max(conditions, notable)).tolist()
        others = [k for k in stronger if rules.labels[k] != label and rules.rules[k].conditions]
        leads.append(sorted(others, key=lambda k: -earlier[k])[:_MOST_LEADING])
    return leads


def _standings(rules: DecisionList, counts: Sequence[Sequence[float]]) -> np.ndarray:
    """For each group of rows: the log odds of each class, or the mean amount."""
    table = np.array(counts, np.float64)
    if not rules.target.classes:
        return table[:, [rules.kind.rate_place]]
    return np.log((table + 0.5) / (table.sum(axis=1, keepdims=True) - table + 0.5))


def list_reasons(rules: DecisionList, n: int) -> list[tuple[str, ...]]:
    """For each rule and the default: its first reasons, then why rules of other labels fail."""
    (met, denials), table = rules.remembered(list_phrases), []
    for index, label in enumerate(rules.labels):
        texts = dict.fromkeys(met[index])
        for earlier in range(index):
            if len(texts) >= n:
                break
            if rules.labels[earlier] != label and denials[earlier]:
                texts[denials[earlier]] = None
        table.append(tuple(texts)[:n])
    return table


def scorecard_reasons(card: AdditiveModel) -> Reasons:
    """What takes the risk or the amount furthest above each column's, or rule's, average.

    This is the second method of Regulation B's comment 9(b)(2)-5. Without counts there is no
    average, and the lowest that a column could give takes its place. A column's steps are taken
    together, so that it gives a row one reason at most.
    """
    groups: dict[tuple[Any, Premise, str | None], list[int]] = defaultdict(list)
    for index, term in enumerate(card.rules):
        names = term.column_names
        name = term.linear.column if term.linear else names[0] if len(names) == 1 else None
        context = tuple(test for test in term.conditions if test.column != name)
        groups[term.label, context, name].append(index)
    ranked, columns, means = [], card.columns_by_name, mean_activations(card)
    for (label, context, name), indices in groups.items():
        terms = [card.rules[index] for index in indices]
        steps: list[tuple[Premise, float, bool]]
        if name is None:
            steps = [((), sum(_strength(card, term) for term in terms), True)]
        else:
            steps = [*_ladder(card, columns[name], terms)]
        cases = [(context + tests, False, value) for tests, value, _ in steps]
        usual = [value for _, value, is_usual in steps if is_usual] + [0] * bool(context)
        reference = (
            min(usual)
            if means is None
            else means[indices] @ [_strength(card, term) for term in terms]
        )
        for tests, negated, value in cases + [(context, True, 0)] * bool(context):
            if (excess := value - reference) > _TIED * abs(reference):
                words = _worded(tests, columns, negated, is_adverse=True)
                ranked.append((excess, Reason(words, tests, negated, label)))
    items = tuple(reason for _, reason in sorted(ranked, key=lambda pair: -pair[0]))
    used = {test.column for reason in items for test in reason.conditions}
    needed = [column for column in card.columns if column.name in used]
    return Reasons(items, Matcher([reason.conditions for reason in items], needed))


def mean_activations(card: AdditiveModel) -> np.ndarray | None:
    """How many times each rule applies to the average counted row. None without counts."""
    if card.counts is None or not card.n_rows:
        return None
    shares = card.kind.rows(np.array(card.counts[: len(card)]).reshape(-1, len(card.overall)))
    shares = shares / card.n_rows
    for span in card.spans:  # a row counts as at its nearest knot, where all earlier rises apply
        knots = [k for k in range(span.start, span.stop) if card.bins[k][1].role == Role.KNOT]
        shares[knots] = np.cumsum(shares[knots][::-1])[::-1]
    for index, term in enumerate(card.interactions, len(card.bins)):
        if linear := term.linear:  # what fills a blank is the only typical value on record
            shares[index] *= term.most_units / 2 if linear.fill is None else linear.units(math.nan)
    return shares


def _worded(tests: Premise, columns: Mapping[str, Column], negated: bool, is_adverse: bool) -> str:
    """With the user's code and wording, where the columns have them and they apply."""
    tested = [columns[name] for name in dict.fromkeys(test.column for test in tests)]
    if is_adverse and tested and all(column.reason for column in tested):
        words = (", or " if negated else " and ").join(str(column.reason) for column in tested)
        is_blank = not negated and all(test.op == Op.MISSING for test in tests)
        words += " (not given)" * is_blank
    elif negated:
        words = ", or ".join(labelled_words(test.opposite, columns) for test in tests)
    else:
        words = " and ".join(labelled_phrases(tests, columns))
    if is_adverse and tested and all(column.reason_code for column in tested):
        return f"{'+'.join(str(column.reason_code) for column in tested)}: {words}"
    return words


def check_count(n: Any) -> int:
    if not (isinstance(n, int | np.integer) and 1 <= n <= MAX_REASONS):
        raise AntrulesError(f"Ask for a whole number of reasons, from 1 to {MAX_REASONS}.")
    return int(n)


def reason_texts(model: Model, table: Table, n: int) -> np.ndarray:
    texts, codes = reason_codes(model, table, n)
    return texts[codes.T]


def reason_codes(model: Model, table: Table, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Texts, the first of which is None, and `n` rows of indices into them: one a row of data."""
    check_count(n)
    if isinstance(model, DecisionList):
        by_rule = [(*texts, *[None] * (n - len(texts))) for texts in list_reasons(model, n)]
        places = {text: k for k, text in enumerate(dict.fromkeys(chain([None], *by_rule)))}
        lookup = np.array([[places[text] for text in texts] for texts in by_rule], np.int32)
        deciding = model.matcher.decide(table, warn=False)
        return np.array([*places], object), lookup.T.take(deciding, axis=1)
    assert isinstance(model, AdditiveModel)
    if model.cutoff is not None and model.counts is None and model.learned_rows:
        warnings.warn(AntrulesWarning(_UNCOUNTED), stacklevel=4)
    reasons = model.remembered(scorecard_reasons)
    codes = np.zeros((n, table.n_rows), np.int16 if len(reasons.items) < 2**15 else np.int32)
    predicted = (
        model.readout.outcomes_at(model.totals(table, warn=False)) if model.by_class else codes[0]
    )
    for rows, block in reasons.matcher.blocks(table):
        found = np.zeros(block.n_rows, codes.dtype)
        for number, reason in enumerate(reasons.items, 1):
            applies = block.matches(reasons.matcher.tests[number - 1]) != reason.negated
            if reason.label is not None:
                applies &= predicted[rows] == model.target.classes.index(reason.label)
            for place in range(min(n, number)):
                codes[place, rows] += (applies & (found == place)) * codes.dtype.type(number)
            found += applies
    return np.array([None, *(reason.text for reason in reasons.items)], object), codes


def _strength(card: AdditiveModel, term: Term) -> float:
    """What one unit of a term adds, in the direction of the event."""
    return float(card.link.to_score(term.points)) * (-1 if card.is_reversed else 1)


def _ladder(
    card: AdditiveModel, column: Column, terms: Sequence[Term]
) -> Iterator[tuple[Premise, float, bool]]:
    """A column's steps: the conditions of each, its points, and whether rows usually reach it."""
    name = column.name
    on_column = [[test for test in term.conditions if test.column == name] for term in terms]
    cuts, middles = _linear_steps(terms)
    tests = [
        *(t for each in on_column for t in each),
        *(Condition(name, Op.AT_LEAST, (c,)) for c in cuts),
    ]
    regions = Regions(column, tests)
    values = np.zeros(regions.missing + 1)
    for term, conditions in zip(terms, on_column, strict=True):
        units = np.ones(len(values))
        if term.linear:
            starts = [-math.inf, *(value for value in regions.values for _ in range(2))]
            typical = [*(middles[bisect_right(cuts, start)] for start in starts), math.nan]
            units = np.array([*map(term.linear.units, typical)])
        for condition in conditions:
            units *= regions.passing(condition)
        values += _strength(card, term) * units
    *present, when_missing = values.tolist()
    tested_for_missing = any(test.op in (Op.MISSING, Op.PRESENT) for test in tests)
    yield (Condition(name, Op.MISSING),), when_missing, tested_for_missing and not regions.values
    if not regions.values:
        yield (Condition(name, Op.PRESENT),), present[0], True
    elif column.kind.has_order:
        typed = {comparable(value): value for test in tests for value in test.values}
        yield from _ranges(regions, present, typed)
    else:
        yield from _sets(regions, present)


def _linear_steps(terms: Sequence[Term]) -> tuple[list[float], list[float]]:
    """Round numbers that cut the terms' joint range into equal parts, and each part's middle."""
    if not (ranges := [term.linear for term in terms if term.linear]):
        return [], []
    low, high = min(each.low for each in ranges), max(each.high for each in ranges)
    width = (high - low) / _LINEAR_STEPS
    cuts = [rounded(low + k * width, width / 2) for k in range(1, _LINEAR_STEPS)]
    return cuts, [(a + b) / 2 for a, b in pairwise([low, *cuts, high])]


def _ranges(
    regions: Regions, values: list[float], typed: dict[Any, Any]
) -> Iterator[tuple[Premise, float, bool]]:
    """Neighbouring regions with the same points, as one range each."""
    name, order = regions.column.name, regions.column.values
    ordered = regions.column.kind == Kind.ORDERED
    last = len(order) - 1 if ordered else regions.other

    def test(op: Op, region: int) -> Condition:
        return Condition(
            name, op, (order[region] if ordered else typed[regions.values[region // 2]],)
        )

    for value, run in groupby(range(last + 1), values.__getitem__):
        first, *rest = run
        end, tests = (rest or [first])[-1], []
        # Odd regions of a number are the tested values, and even ones lie between them.
        if first == end and (ordered or first % 2):
            tests.append(test(Op.IN, first))
        else:
            if first > 0:
                tests.append(
                    test(Op.AT_LEAST, first) if ordered or first % 2 else test(Op.ABOVE, first - 1)
                )
            if end < last:
                tests.append(test(Op.AT_MOST if ordered or end % 2 else Op.BELOW, end))
        yield tuple(tests) or (Condition(name, Op.PRESENT),), value, True


def _sets(regions: Regions, values: list[float]) -> Iterator[tuple[Premise, float, bool]]:
    """Categories with the same points, as one set each."""
    column, (*known, for_others) = regions.column, values
    all_known = bool(column.values) or column.kind == Kind.BOOLEAN
    for value in dict.fromkeys(known if column.kind == Kind.BOOLEAN else values):
        inside = tuple(
            v for v, points in zip(regions.values, known, strict=True) if points == value
        )
        outside = tuple(v for v in regions.values if v not in inside)
        if value != for_others or column.kind == Kind.BOOLEAN:
            test = Condition(column.name, Op.IN, inside)
        else:
            test = Condition(column.name, Op.NOT_IN if outside else Op.PRESENT, outside)
        yield (test,), value, bool(inside) or not all_known
