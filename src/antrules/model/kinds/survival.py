"""A target of times to an event."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.passes import Passes
from antrules.model.goal import Goal
from antrules.model.kinds.amounts import WITHHELD, Numbers, are_few, has_mean
from antrules.model.kinds.base import COUNT_DECIMALS, Counts
from antrules.model.kinds.curves import (
    RiskCurves,
    checked_times,
    curve_times,
    raised,
    risk_name,
    rounded_risk,
    with_horizon,
)
from antrules.model.kinds.hazard_readout import HazardReadout
from antrules.model.kinds.hazards import TABLE, hazard_ratios, with_baseline_held
from antrules.model.kinds.measures import Measures, Predictions, RowParts
from antrules.stats.concordance import pairs_by_row
from antrules.stats.hazards import BaselineHeld
from antrules.stats.losses import Loss
from antrules.stats.metrics import Sums, ratio
from antrules.stats.rounding import plain_number
from antrules.stats.survival import LifeTable, credible_risks

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.base import Model
    from antrules.model.decision_list import DecisionList
    from antrules.model.terms import Scale


class SurvivalMeasures(Measures):
    """Pairs and risk sets span all the rows, so these sums are not those of parts added up.

    The risks are by the target's first horizon, and are given only if it has one.
    """

    names = monitored = ("concordance", "predicted_risk", "observed_risk")
    usual = ("concordance",)
    baseline_name = "One risk for all"

    def sums(self, said: Predictions, cases: Cases, goal: Goal) -> Sums:
        parts = self.parts(said, cases, goal)
        sums = {name: part.total(cases.weights) for name, part in parts.items()}
        if "predicted_risk" in sums:
            table, horizon = LifeTable.of(cases.y, cases.weights), self.target.horizons[0]
            risk = table.risk(horizon) if table.is_known(horizon) else np.nan
            sums["observed_risk"] = risk * sums["rows"]
        return sums

    def parts(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, RowParts]:
        weights = cases.row_weights()
        concordant, comparable = pairs_by_row(cases.y, said.by_row, weights)
        # A row has half of each of its pairs, but leaving it out would take away the whole.
        share = np.nan_to_num(ratio(weights @ concordant, weights @ comparable))
        parts = {
            "rows": RowParts(np.ones(len(weights))),
            "concordant": RowParts(concordant - share * comparable / 2),
            "comparable": RowParts(comparable / 2),
        }
        if said.confidence is not None and self.target.horizons:
            parts["predicted_risk"] = RowParts(said.confidence[said.answer, 0])
        return parts

    def asked_of(self, estimator: Any) -> Self:
        """Risks are judged only by a horizon that is given, as each fit would choose its own."""
        horizon = getattr(estimator, "horizon", None)
        horizons = () if horizon is None else tuple(sorted(checked_times(horizon)))
        return replace(self, target=replace(self.target, horizons=horizons))

    def served(self, goal: Goal, cases: Cases) -> str:
        return "concordance"

    def _key(self, served: str) -> list[str]:
        return [served]

    def _constants(self, goal: Goal, cases: Cases) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (0.0, LifeTable.of(cases.y, cases.weights).risk(self.target.horizons)[None]), {}

    def note(self, event: int | None) -> str:
        horizon = [f" Risks are by {time:g}." for time in self.target.horizons[:1]]
        return "".join(["Concordance is Harrell's C.", *horizon])


class Survival(Numbers):
    """Counts are the rows, the events, and Kaplan-Meier's risk by each horizon.

    Sums are the rows, the events and a life table. A list predicts a hazard ratio against all
    the rows, and a scorecard its total.
    """

    name = "survival"
    subject, see_also = "the time to an event", "predict_risk"
    prediction_noun = "score"
    trend_subject, rate_noun = "the hazard", "risk"
    first_format = 3
    outputs: ClassVar = {
        "list": {"prediction": "total", "rule": "rule"},
        "scorecard": {"prediction": "points"},
    }
    sum_type = unweighted_sum_type = object
    has_scale = True
    rate_place = 2
    width = 3

    @property
    def count_names(self) -> tuple[str, ...]:
        return "rows", "events", *map(risk_name, self.target.horizons)

    @property
    def measures(self) -> SurvivalMeasures:
        return SurvivalMeasures(self.target)

    def loss(self, objective: str | None = None, quantile: float | None = None) -> Loss:
        return BaselineHeld()

    def as_fitted(self, model: "Model", passes: Passes) -> Passes:
        return with_baseline_held(cast("AdditiveModel", model), passes)

    def observed(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return y["ratio"], y["exposure"]

    def exact_amounts(self, rules: "DecisionList", passes: Passes) -> list[float]:
        return hazard_ratios(rules, passes)

    def rule_probabilities(self, rules: "DecisionList") -> np.ndarray | None:
        return rules.curves.at(self.target.horizons) if rules.curves else None

    def risk_outputs(self, model: "Model") -> list[str]:
        return [*map(risk_name, self.target.horizons)] if model.curves else []

    def readout_type(self, card: "AdditiveModel") -> type[HazardReadout]:
        return HazardReadout

    def named_scale(self, scale: "Scale") -> "Scale":
        return replace(scale, label=self.target.event)

    @property
    def settings(self) -> dict[str, Any]:
        return {"horizon": [*self.target.horizons] or None}

    @staticmethod
    def rate_text(rate: float) -> str:
        return f"{rate:.1%}"

    def sums(
        self, groups: np.ndarray, centres: np.ndarray, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        return self.masked_sums([groups == k for k in range(len(centres))], 0, y, weights)

    def masked_sums(
        self, masks: Iterable[np.ndarray], centre: float, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        tables = LifeTable.of_each(map(np.flatnonzero, masks), y, weights)
        return np.array([(each.exits.sum(), each.events.sum(), each) for each in tables], object)

    def rows(self, counts: Any) -> np.ndarray:
        return np.asarray(counts)[..., 0].astype(np.float64)

    def counts(self, sums: np.ndarray, centres: np.ndarray) -> Counts:
        horizons, (rows, events) = self.target.horizons, sums[:, :TABLE].astype(np.float64).T
        is_few, risks = are_few(rows), np.full((len(rows), len(horizons)), np.nan)
        if not is_few.all():
            tables = LifeTable.stacked(sums[~is_few, TABLE].tolist())
            risks[~is_few] = np.where(tables.is_known(horizons), tables.risk(horizons), np.nan)
        return tuple(map(_rounded, rows.tolist(), np.where(is_few, np.nan, events).tolist(), risks))

    def recorded(self, sums: np.ndarray, centres: np.ndarray) -> dict[str, Any]:
        """The counts are as observed. The curves predict, so they allow for chance."""
        cohort = sums[:, TABLE].sum()
        kind = self.with_target(with_horizon(self.target, cohort))
        times = curve_times(cohort, kind.target.horizons)
        rows, events = sums[:, :TABLE].astype(np.float64).T
        is_few, implied = are_few(rows), raised(cohort.risk(times), centres)
        curves = implied.copy()
        for rule in np.flatnonzero(~is_few):
            curves[rule] = _continued(sums[rule, TABLE], times, implied[rule])
        expected = np.array([table.expected_events(cohort) for table in sums[:, TABLE]])
        if (seen := ~is_few & (expected > 0)).any():
            curves[seen] = credible_risks(rows[seen], events[seen], expected[seen], curves[seen])
        counts = kind.counts(sums, centres)
        return {"target": kind.target, "counts": counts, "curves": RiskCurves.of(times, curves)}

    def pooled(self, counts: Counts) -> tuple[float, ...]:
        """The events and risks are those of the lines that show theirs."""
        shown = np.reshape([*filter(has_mean, counts)], (-1, len(self.count_names)))
        risks = ratio(shown[:, 0] @ shown[:, 2:], shown[:, 0].sum())
        return _rounded(float(self.rows(counts).sum()), shown[:, 1].sum(), risks)


def _continued(table: LifeTable, times: Sequence[float], implied: np.ndarray) -> np.ndarray:
    """Kaplan-Meier's risks while the rows were followed, and then at the `implied` hazards."""
    n_known = table.is_known(times).sum()
    # The first of each is at time 0.
    survival, others = np.append(1, 1 - table.risk(times)), np.append(1, 1 - implied)
    survival[n_known:] = survival[n_known] * others[n_known:] / (others[n_known] or 1)
    return 1 - survival[1:]


def _rounded(rows: float, events: float, risks: np.ndarray) -> tuple[float, ...]:
    if not (rows := plain_number(round(rows, COUNT_DECIMALS))):
        return (0,) * (2 + len(risks))
    if np.isnan(events):
        return rows, *[WITHHELD] * (1 + len(risks))
    shown = (WITHHELD if np.isnan(risk) else rounded_risk(risk) for risk in risks.tolist())
    return rows, plain_number(round(events, COUNT_DECIMALS)), *shown
