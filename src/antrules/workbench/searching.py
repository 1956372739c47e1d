"""New searches around a draft: for what is not locked, the next best lines, and alternatives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from antrules.estimators.base import RuleEstimator
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.estimators.recorded import learner_of
from antrules.model.base import Model
from antrules.model.characteristics import Characteristic
from antrules.model.goal import Goal
from antrules.model.inspection.scaling import on_scale
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.model.text.printing import rule_lines
from antrules.rashomon.finding import alternatives
from antrules.stats.rounding import significant
from antrules.workbench.draft import Draft, Edit, Editable, Line
from antrules.workbench.fitting import counted, with_fitted_numbers
from antrules.workbench.model_edits import as_editable
from antrules.workbench.rows import Part
from antrules.workbench.table_edits import in_class_order

_MORE_DETAIL = 8  # so that a search offers what it left out at first
_MOST_OFFERS = 5
_CAPS = ("max_rules", "max_conditions", "max_rule_length")


def learned(learner: RuleEstimator, part: Part) -> Editable:
    data = part.data
    model = learner.fit(data.table, data.y, sample_weight=data.weights).rules_
    return _named(model, part)


def _named(model: Model, part: Part) -> Editable:
    assert isinstance(model, RuleList | Scorecard)
    return as_editable(replace(model, target=part.target.with_settings_of(model.target)))


def searched_again(draft: Draft, part: Part) -> Edit:
    """A list's locked rules come first, and the others are learned from the rows left."""
    table, lines = _locked(draft)
    found = learned(_learner(draft, table, lines), part)
    description = "Fitted the rest again" if table or lines else "Fitted everything again"
    return Edit(_joined(draft, table, lines, found, part), description)


def next_best(draft: Draft, part: Part) -> Iterator[Edit]:
    """Each column or rule that a more generous search adds to the whole draft, on its own."""
    model, table, lines = draft.model, draft.table, draft.lines
    uncapped = dict.fromkeys([*_CAPS, "max_columns"])
    detail = min(_MORE_DETAIL * (model.goal.detail or 1), 1000)
    found = learned(_learner(draft, table, lines).set_params(detail=detail, **uncapped), part)
    new_table, new_lines = _new_parts(draft, table, lines, found)
    new_table.sort(key=lambda each: -found.importances()[each.column])
    for column in new_table[:_MOST_OFFERS]:
        offer = _assembled(draft, [*table, column], lines, found, part, [column])
        whose = "" if column.label is None else f", for {column.label}"
        yield Edit(offer, f"Added {column.column}{whose}")
    for line in new_lines[: max(1, _MOST_OFFERS - len(new_table))]:
        offer = _assembled(draft, table, [*lines, line], found, part, [line])
        yield Edit(offer, f"Added a rule [{rule_lines(offer.model)[-2]}]")


def rivals(draft: Draft, part: Part) -> Iterator[Edit]:
    """Models that keep what is locked, are about as good as a new fit, and use other columns."""
    (table, lines), data, used = _locked(draft), part.data, draft.model.columns_by_name
    learner = _learner(draft, table, lines)
    for found in alternatives(
        learner, data.table, data.y, _MOST_OFFERS, sample_weight=data.weights
    ):
        rival = _joined(draft, table, lines, _named(found, part), part)
        now = rival.model.columns_by_name
        sides = (
            ("with", [n for n in now if n not in used]),
            ("without", [n for n in used if n not in now]),
        )
        if changes := [f"{word} {', '.join(names)}" for word, names in sides if names]:
            yield Edit(rival, f"An alternative {'; '.join(changes)}")


def _locked(draft: Draft) -> tuple[list[Characteristic], list[Line]]:
    return [*filter(draft.lock_of, draft.table)], [*filter(draft.lock_of, draft.lines)]


def _learner(
    draft: Draft, table: Sequence[Characteristic], lines: Sequence[Any]
) -> ConstrainedEstimator:
    """That which the model records, with these parts pinned."""
    model, bare = draft.model, Goal(positive=draft.model.positive)
    # A cap or a range would let the search choose a scale, and the draft has one.
    unscaled = replace(model.goal, max_points=None, total_range=None)
    learner = learner_of(replace(model, goal=unscaled), n_jobs=-1)
    given, closed = learner.get_params(), {each.column for each in table}
    kept: Editable
    pinned: Editable
    if isinstance(model, Scorecard):
        kept = model.with_table(table, lines, goal=bare)
        terms = tuple(term for term in kept.rules if term.points != model.link.neutral)
        pinned = replace(kept.as_rules(), rules=terms)
        if model.scale and not given.get("scale"):
            pinned = _on_scale(pinned, given["points_to_double"], rounds=False)
    else:
        kept = pinned = replace(model.uncounted(), rules=tuple(lines), goal=bare)
    changes: dict[str, Any] = {
        name: {column: each for column, each in given[name].items() if column not in closed}
        for name in ("monotone", "bins", "special")
        if given[name]
    }
    changes["forbid"] = sorted({*given["forbid"], *closed} - {*pinned.columns_by_name})
    changes["pinned"] = pinned if pinned.rules else None
    return learner.set_params(**changes, **_widened_caps(given, kept, pinned, bool(table)))


def _widened_caps(
    given: dict[str, Any], kept: Editable, pinned: Editable, has_bins: bool
) -> dict[str, int]:
    """Bins are larger as IF lines, and what the user has locked may exceed any cap."""
    longest = max((rule.size for rule in pinned.rules), default=0)
    sizes = {  # as pins, and as they are shown
        "max_rules": (len(pinned), kept.n_conditions if has_bins else len(pinned)),
        "max_conditions": (pinned.n_conditions, kept.n_conditions),
        "max_rule_length": (longest, longest),
        "max_columns": (len(pinned.columns), len(kept.columns)),
    }
    return {
        cap: max(1, as_pins + max(0, given[cap] - as_shown))
        for cap, (as_pins, as_shown) in sizes.items()
        if given[cap] is not None
    }


def _on_scale(card: Scorecard, double: float, rounds: bool) -> Scorecard:
    """Its points, if so many double the odds. The start is fitted afterwards."""
    if double == card.odds_scale.double:
        return card
    exact = (number * double / card.odds_scale.double for number in card.numbers)
    numbers = [round(n) if rounds else significant(n, 3) for n in exact]
    return on_scale(card, replace(card.odds_scale, double=double), numbers)


def _new_parts(
    draft: Draft, table: Sequence[Characteristic], lines: Sequence[Line], found: Editable
) -> tuple[list[Characteristic], list[Line]]:
    """What a search has added to these pins, on the draft's scale."""
    if not isinstance(found, Scorecard):
        return [], [*found.rules[len(lines) :]]
    if found.scale:
        found = _on_scale(found, draft.card.odds_scale.double, draft.card.is_whole)
    searched, closed = Draft(found), {(each.column, each.label) for each in table}
    keys = {*map(draft.key_of, lines)}
    return (
        [each for each in searched.table if (each.column, each.label) not in closed],
        [
            term
            for term in found.interactions
            if searched.key_of(term) not in keys and (*term.column_names, term.label) not in closed
        ],
    )


def _joined(
    draft: Draft, table: list[Characteristic], lines: list[Line], found: Editable, part: Part
) -> Draft:
    """The locked parts, and what a search has found around them."""
    if not isinstance(found, Scorecard):
        return draft.with_model(counted(replace(found, goal=draft.model.goal), part.cases))
    new_table, new_lines = _new_parts(draft, table, lines, found)
    places = {each.column: place for place, each in enumerate(draft.table)}
    joined = sorted([*table, *new_table], key=lambda each: places.get(each.column, len(places)))
    stale = [*new_table, *new_lines] if draft.model.goal.max_points else []  # to bring within it
    return _assembled(draft, joined, [*lines, *new_lines], found, part, stale)


def _assembled(
    draft: Draft,
    table: list[Characteristic],
    lines: list[Any],
    found: Editable,
    part: Part,
    stale: Sequence[Characteristic | Line],
) -> Draft:
    """The start and the `stale` parts get new numbers. The others keep the search's."""
    model = draft.model
    columns = tuple((found.columns_by_name | model.columns_by_name).values())
    changed: Editable
    if isinstance(model, Scorecard):
        changed = model.with_table(in_class_order(table, model), lines, columns=columns)
    else:
        changed = replace(model, rules=tuple(lines), columns=columns, counts=None)
    joined = draft.with_model(counted(changed, part.cases))
    return with_fitted_numbers(joined, part.cases, [*map(joined.key_of, stale)])
