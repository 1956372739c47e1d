"""A model of survival against its rows: by group, by horizon, and early against late."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.stats import chi2

from antrules.frames.cases import Cases
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.kinds.hazards import risks_at
from antrules.model.kinds.measures import Predictions
from antrules.report import formats
from antrules.report.bands import band_edges, bands_of
from antrules.report.bin_intervals import MOST_ROWS
from antrules.report.chart import Axis
from antrules.report.kinds.survival.follow_up import AtHorizon, FollowUp, observed_risks
from antrules.report.performance import Decisions
from antrules.report.sampling import at_most
from antrules.report.subgroups import FEWEST_ROWS
from antrules.stats.cox import Cox
from antrules.stats.estimates import UNKNOWN, Estimate
from antrules.stats.survival import LifeTable, round_time

MOST_CURVES = 6
_N_BANDS = 4
_STEPS = 60  # of a curve. The times of the events themselves would give rows away.
_EVENTS_IN_BAND, _BAND_RANGE = 15, (3, 10)
FEWEST_EVENTS = 10  # for a regression


@dataclass(frozen=True)
class Curve:
    """It ends where fewer than `FEWEST_ROWS` rows are left."""

    name: str
    times: list[float]
    observed: list[Estimate]
    predicted: list[float]  # NaN beyond the model's own curves
    at_risk: list[float]  # at each of the cohort's `ticks`


@dataclass(frozen=True)
class Drift:
    """How strongly a part of the score tells, early and late. 1 is as the model says."""

    column: str | None  # None for the whole score
    early: Estimate
    late: Estimate
    statistic: float

    @property
    def p_value(self) -> float:
        return float(chi2.sf(self.statistic, 1))


@dataclass(frozen=True)
class Cohort:
    """Of the test rows, if there are any; but the drifts are of the training rows."""

    ticks: list[float]
    curves: list[Curve]
    horizons: list[AtHorizon]
    bands: dict[float, list[FollowUp]]  # by horizon, the lowest risks first
    slope: Estimate
    midpoint: float  # the time that parts early from late
    drifts: list[Drift]

    @classmethod
    def of(cls, model: Model, training: Decisions, lead: Decisions) -> Self:
        cases, weights, horizons = lead.cases, lead.cases.row_weights(), model.target.horizons
        risks = _risks(model, lead.said, list(horizons))[lead.said.answer].T
        n_bands = int(np.clip(cases.y["event"].sum() // _EVENTS_IN_BAND, *_BAND_RANGE))
        bands = {
            time: FollowUp.of_each(cases, by, time, bands_of(by, band_edges(by, weights, n_bands)))
            for time, by in zip(horizons, risks, strict=True)
        }
        last = max(_last_time(cases.y[weights > 0]), *horizons)
        ticks = [tick for tick, _ in Axis.over([0, last]).ticks]
        steps = np.linspace(0, ticks[-1], _STEPS + 1)
        times = np.unique([float(f"{time:.6g}") for time in (*steps, *ticks, *horizons)])
        groups = _groups(model, training, lead)
        event_times = training.cases.y["time"][training.cases.y["event"]]
        midpoint = round_time(float(np.median(event_times))) if len(event_times) else 0
        return cls(
            ticks,
            [_curve(name, model, lead, rows, times, ticks) for name, rows in groups],
            [
                AtHorizon.of(cases, lead.predicted, by, time)
                for time, by in zip(horizons, risks, strict=True)
            ],
            bands,
            _estimates(_log_hazards(model, lead)[:, None], cases, cases.y)[0],
            midpoint,
            [*_drifts(model, training, midpoint)],
        )


def _risks(model: Model, said: Predictions, times: list[float]) -> np.ndarray:
    """For each of the distinct answers, and each time."""
    if isinstance(model, AdditiveModel):
        return risks_at(model, said.predicted, times)
    return model.required_curves().at(times)


def _log_hazards(model: Model, decisions: Decisions) -> np.ndarray:
    if isinstance(model, AdditiveModel):
        return model.odds_scale.log_odds(decisions.predicted.astype(np.float64))
    return np.log(decisions.predicted.astype(np.float64).clip(1e-3))


def _last_time(y: np.ndarray) -> float:
    """At which enough rows were still followed."""
    return max(LifeTable.of(y).last_time(FEWEST_ROWS - 1), 0)


def _groups(model: Model, training: Decisions, lead: Decisions) -> list[tuple[str, np.ndarray]]:
    """A list's rules, pooled if they are many, or a card's bands. The training rows cut them."""
    edges = band_edges(training.predicted, training.cases.row_weights(), _N_BANDS)
    if isinstance(model, AdditiveModel):
        edges = np.unique(np.ceil(edges))
        is_whole = not (lead.predicted % 1).any()
        names = [_band_name(*ends, is_whole) for ends in pairwise([None, *edges.tolist(), None])]
        groups = [*zip(names, bands_of(lead.predicted, edges), strict=True)][::-1]
    else:
        pools = [np.array([rule]) for rule in range(len(model) + 1)]
        if len(pools) > MOST_CURVES:
            pools = [*map(np.flatnonzero, bands_of(lead.said.predicted, edges))][::-1]
        groups = [(_rules_name(pool), np.isin(lead.said.answer, pool)) for pool in pools]
    weights = lead.cases.row_weights()
    return [(name, rows) for name, rows in groups if np.count_nonzero(weights[rows]) >= FEWEST_ROWS]


def _band_name(low: float | None, high: float | None, is_whole: bool) -> str:
    exact = formats.exact
    if low is None:
        return "Any total" if high is None else f"Total under {exact(high)}"
    if high is None:
        return f"Total {exact(low)} or more"
    if not is_whole:
        return f"Total {exact(low)} to under {exact(high)}"
    return f"Total {exact(low)}" + f" to {exact(high - 1)}" * (high - 1 > low)


def _rules_name(rules: np.ndarray) -> str:
    return f"Rule{'s' * (len(rules) > 1)} {', '.join(str(rule + 1) for rule in rules)}"


def _curve(
    name: str,
    model: Model,
    lead: Decisions,
    rows: np.ndarray,
    times: np.ndarray,
    ticks: list[float],
) -> Curve:
    said, y, weights = lead.said, lead.cases.y[rows], lead.cases.row_weights()[rows]
    shown = times[times <= _last_time(y[weights > 0])].tolist()
    known = [time for time in shown if time <= model.required_curves().times[-1]]
    shares = np.bincount(said.answer[rows], weights, len(said.predicted)) / weights.sum()
    predicted = (shares @ _risks(model, said, known)).tolist()
    predicted += [np.nan] * (len(shown) - len(known))
    at_risk = [weights @ ((y["time"] >= t) & ((y["entry"] < t) | (y["entry"] == 0))) for t in ticks]
    observed = observed_risks(y, weights, lead.cases.row_squares()[rows], shown)
    return Curve(name, shown, observed, predicted, [*map(float, at_risk)])


def _cox(design: np.ndarray, cases: Cases, y: np.ndarray) -> Cox | None:
    """Of the rows that `y` puts at risk."""
    weights = cases.row_weights() * ((y["entry"] < y["time"]) | (y["entry"] == 0))
    if np.count_nonzero(weights * y["event"]) < FEWEST_EVENTS or not np.ptp(design, axis=0).any():
        return None
    return Cox.of(design, y, weights, cases.row_squares())


def _estimates(design: np.ndarray, cases: Cases, y: np.ndarray) -> list[Estimate]:
    fit = _cox(design, cases, y)
    return [fit.regression.estimate(at) if fit else UNKNOWN for at in range(design.shape[1])]


def _drifts(model: Model, training: Decisions, midpoint: float) -> Iterator[Drift]:
    if (n_rows := len(training.predicted)) > MOST_ROWS:
        training = training.take(at_most(MOST_ROWS, n_rows))
    cases = training.cases
    early, late = cases.y.copy(), cases.y.copy()
    early["event"] &= early["time"] <= midpoint
    late["entry"] = np.maximum(late["entry"], midpoint)

    def of(names: list[str] | list[None], design: np.ndarray) -> Iterator[Drift]:
        if fit := _cox(design, cases, cases.y):
            halves = (_estimates(design, cases, y) for y in (early, late))
            for drift in map(Drift, names, *halves, fit.drift_statistics().tolist()):
                yield from [drift] * bool(np.isfinite(drift.statistic))

    yield from of([None], _log_hazards(model, training)[:, None])
    if isinstance(model, AdditiveModel) and len(model.points_names) > 1:
        points = model.points_of(cases.table, False)
        yield from of([*model.points_names], points * np.log(2) / model.odds_scale.double)
