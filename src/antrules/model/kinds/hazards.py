"""Hazard ratios: the risks that follow from them, and how they are fitted to rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.passes import Passes
from antrules.frames.table import Table
from antrules.model.kinds.amounts import are_few
from antrules.model.kinds.curves import raised
from antrules.stats.losses import MOST_LOG
from antrules.stats.rounding import significant
from antrules.stats.survival import LifeTable

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.base import Model
    from antrules.model.decision_list import DecisionList
    from antrules.model.terms import Scale

TABLE = 2  # the place of the life table among a group's sums
_RATIO_DIGITS = 3
_HELD = np.dtype([("ratio", np.float64), ("exposure", np.float64)])


def ratios_at(scale: "Scale", totals: np.ndarray) -> np.ndarray:
    """Each total's hazard, as a multiple of the baseline's."""
    return np.exp(scale.log_odds(totals.astype(np.float64)).clip(-MOST_LOG, MOST_LOG))


def risks_at(card: "AdditiveModel", totals: np.ndarray, times: Sequence[float]) -> np.ndarray:
    """For each total, the risk of the event by each of these times."""
    (baseline,) = card.required_curves().at(times)
    return raised(baseline, ratios_at(card.odds_scale, totals))


def row_risks(model: "Model", table: Table, times: Sequence[float]) -> np.ndarray:
    if model.form == "list":
        return model.required_curves().at(times).take(model.matcher.decide(table, True), axis=0)
    card = cast("AdditiveModel", model)
    return risks_at(card, card.totals_of(table), times)


def with_baseline_held(card: "AdditiveModel", passes: Passes) -> Passes:
    """Each row's events over the hazard that it lived through, by Breslow's baseline.

    With that hazard held, Cox's partial likelihood is Poisson's.
    """
    cohort, scaled = passes.total(partial(_life_tables, card))
    return passes.converted(partial(_held, _with_events(cohort), scaled))


def hazard_ratios(rules: "DecisionList", passes: Passes) -> list[float]:
    """Each rule's events over those that the log-rank test expects.

    A rule with no event, or with so few rows that this would give them away, keeps its ratio.
    """
    tables = passes.total(partial(_by_rule, rules))
    cohort = _with_events(tables.sum())
    expected = [table.expected_events(cohort) for table in tables]
    is_few = are_few(np.array([table.exits.sum() for table in tables]))
    events = np.where(is_few, 0, [table.events.sum() for table in tables])
    return [
        significant(found / usual, _RATIO_DIGITS) if found else old
        for found, usual, old in zip(events, expected, rules.numbers, strict=True)
    ]


def _with_events(cohort: LifeTable) -> LifeTable:
    if not cohort.events.any():
        raise AntrulesError("No row has the event, so no hazards can be fitted to these rows.")
    return cohort


def _by_rule(rules: "DecisionList", cases: Cases) -> np.ndarray:
    return rules.sums(cases.table, rules.kind, cases.y, cases.weights)[:, TABLE]


def _life_tables(card: "AdditiveModel", cases: Cases) -> np.ndarray:
    scaled = cases.row_weights() * ratios_at(card.odds_scale, card.totals(cases.table, warn=False))
    return np.array([LifeTable.of(cases.y, weights) for weights in (cases.weights, scaled)], object)


def _held(cohort: LifeTable, scaled: LifeTable, cases: Cases) -> Cases:
    y = np.zeros(len(cases.y), _HELD)
    y["exposure"] = lived = cohort.lived_through(scaled, cases.y)
    np.divide(cases.y["event"], lived, out=y["ratio"], where=lived > 0)
    return replace(cases, y=y)
