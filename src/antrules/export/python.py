"""A model as a Python module that needs only the standard library."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from antrules.export.inputs import without_order
from antrules.export.python_readers import copied_source, literal, reader_source
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.conditions import COMPARISONS, Condition, Op, comparable
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.reasons import list_phrases, scorecard_reasons
from antrules.model.intervals import Interval
from antrules.model.matching.matcher import Matcher
from antrules.model.matching.regions import Regions
from antrules.model.predictions import output_sources
from antrules.model.readouts import CutoffReadout, HighestReadout
from antrules.model.terms import Term
from antrules.model.text.wordings import wording_of

_LONGEST_LINE = 80
_MODULE = '''"""A model exported by antrules. Each function takes one row as a dict."""

from __future__ import annotations

{imports}

{constants}
{functions}

def read_row(row):
    given, x = {{str(name): value for name, value in row.items()}}, {{}}
    for name, read in READERS.items():
        if name not in given:
            raise ValueError(f"The row has no column {{name!r}}, which the rules use.")
        try:
            x[name] = read(given[name])
        except ValueError as error:
            raise ValueError(f"Column {{name!r}}: {{error}}.") from None
    return x


{definitions}


READERS = {{
{readers}}}
'''
_LIST = '''
def rule_number(row):
    """The first rule that the row matches, counted from 1. The default comes last."""
    x = read_row(row)
{lines}
    return {default}


def predict(row):
    return LABELS[rule_number(row) - 1]


def reasons(row, n=3):
    """Why the row gets its prediction, in words: its rule, then why other labels' rules fail."""
    rule = rule_number(row) - 1
    failed = [text for text, label in zip(DENIALS[:rule], LABELS) if text and label != LABELS[rule]]
    return list(dict.fromkeys([*REASONS[rule], *failed]))[:n]
'''
_LIST_PROBABILITIES = '''
def predict_proba(row):
    """Each class with its probability."""
    if PROBABILITIES is None:
        raise ValueError("These rules had no current counts. Refit them and export again.")
    return dict(zip(CLASSES, PROBABILITIES[rule_number(row) - 1]))
'''
_SCORECARD = '''
def points(row):
    """The row's total{each}."""
    x = read_row(row)
    total = {start}
{lines}
    return total


def predict(row):
    {predict}


def reasons(row, n=3):
    """What raises the row's risk or amount, in words, the strongest first."""
    x, found = read_row(row), []
{reasons}
    return found[:n]
'''
_UNITS = """
def units(value, low, high, step, if_missing):
    return (float(min(max(if_missing if value is MISSING else value, low), high)) - low) / step
"""
_SCORECARD_PROBABILITIES = '''
def predict_proba(row):
    """Each class with its probability."""
    total = points(row)
    totals = {totals}
    odds = [2 ** ((each - max(totals)) / {double!r}) for each in totals]
    return {{label: each / sum(odds) for label, each in zip(CLASSES, odds)}}
'''
_RISK = '''
def risk(row):
    """The probability of the event of interest."""
    return predict_proba(row)[{positive!r}]
'''
_INTERVAL = '''
def predict_interval(row):
    """A low and a high amount, between which a share of {level!r} of rows fall."""
    amount = predict(row)
    band = sum(amount >= edge for edge in {edges})
    ends = amount {operator} {lows}[band], amount {operator} {highs}[band]
{steps}    return tuple(ends)
'''


class _Reading(NamedTuple):
    """The source that depends on a scorecard's readout."""

    start: Any
    decision: str
    class_totals: str = ""  # from which the probabilities follow


def to_python(model: Model) -> str:
    if isinstance(model, DecisionList):
        constants, functions = _list_parts(model)
    else:
        assert isinstance(model, AdditiveModel)
        constants, functions = _scorecard_parts(model)
    if model.positive is not None:
        functions.append(_RISK.format(positive=comparable(model.positive)))
    further_constants, further_functions = wording_of(model).python_parts()
    constants, functions = constants | further_constants, functions + further_functions
    if interval := model.interval:
        numbers = {name: literal(getattr(interval, name)) for name in ("edges", "lows", "highs")}
        numbers["steps"] = "".join(f"{line}\n" for line in _interval_steps(model, interval))
        operator = model.link.operator
        functions.append(_INTERVAL.format(level=interval.level, operator=operator, **numbers))
    regions = model.matcher.regions
    imports, definitions = copied_source(regions.values())
    return _MODULE.format(
        imports=imports,
        constants="".join(f"{name} = {_rows(value)}\n" for name, value in constants.items()),
        functions="\n".join(functions),
        definitions=definitions,
        readers="".join(
            f"    {name!r}: {reader_source(each)},\n" for name, each in regions.items()
        ),
    )


def _interval_steps(model: Model, interval: Interval) -> Iterable[str]:
    if interval.widenings:
        yield "    x, width = read_row(row), 1.0"
        for each in interval.widenings:
            yield _if(_premise([each.condition], model.matcher), f"width *= {each.factor!r}")
        yield "    ends = [amount + width * (end - amount) for end in ends]"
    if interval.least is not None:
        yield f"    ends = [max(end, {float(interval.least)!r}) for end in ends]"


def _rows(value: Any) -> str:
    if value and (isinstance(value[0], list | tuple) or len(literal(value)) > _LONGEST_LINE):
        return "[\n" + "".join(f"    {literal(row)},\n" for row in value) + "]"
    return literal(value)


def _classes(model: Model) -> dict[str, Any]:
    return {"CLASSES": [*map(comparable, model.target.classes)]}


def _list_parts(rules: DecisionList) -> tuple[dict[str, Any], list[str]]:
    lines = [
        _if(_premise(rule.conditions, rules.matcher), f"return {number}")
        for number, rule in enumerate(rules.rules, 1)
    ]
    met, denials = list_phrases(rules)
    constants = {"LABELS": rules.label_array.tolist(), "REASONS": met, "DENIALS": denials}
    functions = [_LIST.format(lines="\n".join(lines), default=len(rules) + 1)]
    if "probability" in output_sources(rules):
        constants = _classes(rules) | constants
        constants["PROBABILITIES"] = rules.counts and rules.probabilities().tolist()
        functions.append(_LIST_PROBABILITIES)
    return constants, functions


def _scorecard_parts(card: AdditiveModel) -> tuple[dict[str, Any], list[str]]:
    start, decision, totals = _OF_CLASSES.get(type(card.readout), _direct)(card)
    main = _SCORECARD.format(
        each=" for each class" * card.by_class,
        start=literal(start),
        lines="\n".join(_term_line(card, term) for term in card.as_rules().rules),
        predict=decision,
        reasons="\n".join(_reason_lines(card)),
    )
    functions = [main, *[_UNITS] * any(term.linear for term in card.rules)]
    if not totals:
        return {}, functions
    functions.append(_SCORECARD_PROBABILITIES.format(totals=totals, double=card.odds_scale.double))
    return _classes(card), functions


def _term_line(card: AdditiveModel, term: Term) -> str:
    total = f"total[{literal(term.label)}]" if card.by_class else "total"
    effect = repr(term.points)
    if linear := term.linear:
        fill = linear.low if linear.fill is None else linear.fill
        units = f"units(x[{linear.column!r}], {linear.low}, {linear.high}, {linear.step}, {fill})"
        effect = card.link.repeated_python.format(number=effect, times=units)
    line = f"{total} {card.link.operator}= {effect}"
    return _if(_premise(term.conditions, card.matcher), line) if term.conditions else f"    {line}"


def _direct(card: AdditiveModel) -> _Reading:
    amount = "points(row)"
    for nearest, limit in zip(("max", "min"), card.limits, strict=True):
        amount = amount if limit is None else f"{nearest}({amount}, {float(limit)!r})"
    return _Reading(float(card.starts[0]), f"return {amount}")


def _against_cutoff(card: AdditiveModel) -> _Reading:
    """The other class's total stands at even odds."""
    step = -1 if card.scored_class else 1
    scored, other = map(literal, card.target.classes[::step])
    totals = ", ".join(["total", repr(card.odds_scale.total_at(1))][::step])
    decision = f"return {scored} if points(row) >= {card.cutoff!r} else {other}"
    return _Reading(card.start, decision, f"[{totals}]")


def _highest(card: AdditiveModel) -> _Reading:
    classes = [*map(comparable, card.target.classes)]
    offset = f" + {literal(dict(zip(classes, card.offsets, strict=False)))}[label]"
    best = f"max(CLASSES, key=lambda label: total[label]{offset * bool(card.offsets)})"
    start = dict(zip(classes, card.starts, strict=True))
    return _Reading(start, f"total = points(row)\n    return {best}", "list(total.values())")


_OF_CLASSES = {CutoffReadout: _against_cutoff, HighestReadout: _highest}


def _reason_lines(card: AdditiveModel) -> list[str]:
    reasons = scorecard_reasons(card)
    lines = ["    label = predict(row)"] * card.by_class
    for reason in reasons.items:
        test = _premise(reason.conditions, reasons.matcher)
        test = f"not ({test})" if reason.negated else test
        test = test if reason.label is None else f"label == {literal(reason.label)} and {test}"
        lines.append(_if(test, f"found.append({reason.text!r})"))
    return lines


def _if(test: str, statement: str) -> str:
    return f"    if {test}:\n        {statement}"


def _premise(conditions: Iterable[Condition], matcher: Matcher) -> str:
    return " and ".join(_test(each, matcher.regions[each.column]) for each in conditions) or "True"


def _test(condition: Condition, regions: Regions) -> str:
    condition = without_order(condition, regions)
    op, subject = condition.op, f"x[{condition.column!r}]"
    if op in (Op.MISSING, Op.PRESENT):
        return f"{subject} {'is' if op == Op.MISSING else 'is not'} MISSING"
    literals = [*map(literal, condition.values)]
    if op in COMPARISONS:
        test = f"{subject} {op} {literals[0]}"
        return f"({test} or {subject} is MISSING)" if condition.or_missing else test
    if condition.or_missing == (op == Op.IN):
        literals.append("MISSING")
    return f"{subject} {op} {{{', '.join(literals)}}}"
