"""Rates for a unit of exposure, and hazards. A rule predicts a ratio to the usual rate."""

from dataclasses import replace

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.engine.criteria import FixedPenalty
from antrules.colony.objectives import Summary, Utility
from antrules.colony.teachers import Teacher
from antrules.colony.teachers.rates import RateTeacher
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.compiled.job import Job
from antrules.constraints.at_risk import AtRisk
from antrules.model.goal import Goal
from antrules.stats.rounding import significant

_FEWEST_TAUGHT = 20  # rows
_LONG_SAMPLE = 150_000  # rows
_WIDEST = 2.8  # of the candidates' logarithms, without a teacher
_MOST_PRIOR_EVENTS = 20  # that pull a rule's rate towards the usual one
_ROWS_AN_EVENT = 8  # at most, that count towards the budget; further ones add little evidence
# Penalties are in nats of likelihood, for each nat of a rule.
_EVENT_PENALTY = 1e-4  # adds to NOISE_PENALTY for each event, so that a rule must also matter
# When a teacher is imitated: the penalty, and the real rows' share of the weight.
_FOR_RATES, _FOR_HAZARDS = (0.055, 0.2), (0.04, 0.13)
_SIGNAL_PENALTY = 3e-4  # adds to that penalty for each nat that the teacher explains
_LEAVING = 0.7  # a row's time at risk falls as this power of its hazard ratio


class RateObjective:
    def __init__(self, rows: CoarseCases, at_risk: AtRisk, goal: Goal, detail: float) -> None:
        self.rows, self.at_risk, self.detail = rows, at_risk, detail
        observed, self.dispersion = at_risk.observed, 1.0
        self.is_constant = not observed.any() or np.allclose(observed, at_risk.expected, atol=0)
        if self.is_constant:
            return
        self.loss = _capped(at_risk).loss(goal)
        _, curvature, self.dispersion = self.loss.in_nats(np.zeros(len(observed)))
        self.information = curvature.sum()

    def teacher(self, job: Job) -> Teacher | None:
        if len(self.at_risk.observed) < _FEWEST_TAUGHT:
            return None
        return RateTeacher(self.rows, self.loss, self.detail, job)

    def exact(self, soft: SoftLabels) -> Utility:
        """In a table of cells, most of what the usual rate leaves is no noise."""
        taught = soft.predictions[0, : len(self.at_risk.observed)]
        return self._of_real_rows(self.loss.dispersion(taught))

    def observed(self) -> Utility:
        return self._of_real_rows(self.dispersion)

    def _of_real_rows(self, dispersion: float) -> Utility:
        # The search holds each candidate's worth on each row, which is most of its memory.
        is_long = len(self.at_risk.observed) > _LONG_SAMPLE
        steps = np.linspace(-1, 1, tuning.GRADES * (1 if is_long else 2) + 1)
        candidates = _WIDEST * steps * (1 + 3 * np.abs(steps)) / 4
        penalty = tuning.NOISE_PENALTY + _EVENT_PENALTY * self.information
        factors = self._real_factors(np.zeros(len(self.at_risk.observed)))
        return self._utility(candidates, factors, dispersion, penalty)

    def distilled(self, soft: SoftLabels) -> Utility:
        taught, weights = soft.predictions[0], self.at_risk.weights
        n_real, are_hazards = len(weights), self.at_risk.risk_sets is not None
        least_penalty, share = _FOR_HAZARDS if are_hazards else _FOR_RATES
        real = self._real_factors(taught[:n_real])
        ratios, exposure = np.exp(taught), soft.weights(real[0])
        if are_hazards:  # the riskier a row, the sooner it leaves
            exposure = soft.weights(weights) * ratios**-_LEAVING
            exposure *= real[1].sum() / (exposure @ ratios)
        factors = np.stack([exposure, exposure * ratios]) * (1 - share)
        factors[:, :n_real] += share * real
        low, high = np.quantile(taught[:: 1 + len(taught) // 4000], [0.005, 0.995])
        candidates = np.linspace(low - 0.1, high + 0.1, 2 * tuning.GRADES)
        _, curvature, dispersion = self.loss.in_nats(totals := taught[:n_real].astype(np.float64))
        explained = curvature @ np.square(totals - np.average(totals, weights=curvature)) / 2
        penalty = least_penalty + _SIGNAL_PENALTY * explained
        return replace(self._utility(candidates, factors, dispersion, penalty), luck=1 / penalty)

    def _real_factors(self, totals: np.ndarray) -> np.ndarray:
        """Each row's expected and observed amount, under the baseline that suits the totals."""
        loss = self.loss.held(totals)
        return np.stack([np.ones(len(totals)), loss.targets]) * (loss.weights * loss.exposure)

    def _utility(
        self, candidates: np.ndarray, factors: np.ndarray, dispersion: float, penalty: float
    ) -> Utility:
        """In nats. The loss is linear in the ratio observed, so two fix each candidate's line."""
        held = self.loss.held(np.zeros(len(self.at_risk.weights)))
        loss = replace(held.on(np.array([1.0, 2.0]), np.ones(2)), exposure=None)
        once, twice = (loss.by_row(np.zeros(1)) - loss.by_row(candidates[:, None])).T
        loadings = np.column_stack([2 * once - twice, twice - once])
        criterion = FixedPenalty(penalty / self.detail)
        factors = (factors / dispersion).astype(np.float32)
        events = np.count_nonzero(self.at_risk.observed) / len(self.at_risk.observed)
        effort = min(_ROWS_AN_EVENT * events, 1) ** tuning.WORK_GROWTH
        return Utility(loadings, factors, criterion, candidates[:, None], True, effort=effort)

    def summarise(self, deciding: np.ndarray, n_rules: int, support: np.ndarray) -> Summary:
        """Each rule's rate goes no further from the usual one than its events bear out."""
        rows = self.at_risk
        observed, expected = (
            np.bincount(deciding, rows.weights * part, n_rules)
            for part in (rows.observed, rows.expected)
        )
        ratios = observed / np.maximum(expected, 1e-300)
        mean = observed.sum() / expected.sum()
        between = np.average(np.square(ratios - mean), weights=expected)
        dispersion = rows.dispersion(ratios[deciding])
        prior = dispersion / max(between, 1 / _MOST_PRIOR_EVENTS) + 1e-12
        rates = rows.usual * (observed + prior * mean) / (expected + prior)
        outputs = np.array([significant(rate, 3) for rate in rates])
        return Summary(outputs, np.bincount(deciding, support, n_rules), outputs[:, None, None])


def _capped(rows: AtRisk) -> AtRisk:
    """A few huge amounts must not choose a rule."""
    amounts = np.sort(rows.observed[rows.observed > 0])
    most = amounts[-1 - min(tuning.MOST_CAPPED, len(amounts) // 20)]
    return rows if most == amounts[-1] else replace(rows, observed=np.minimum(rows.observed, most))
