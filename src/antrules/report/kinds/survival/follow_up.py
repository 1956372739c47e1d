"""How some rows turned out by a horizon, allowing for those that were censored before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from antrules.frames.cases import Cases
from antrules.report.subgroups import FEWEST_ROWS
from antrules.stats.estimates import UNKNOWN, Estimate
from antrules.stats.intervals import wilson_interval
from antrules.stats.metrics import ratio
from antrules.stats.ranking import RankingCurve
from antrules.stats.survival import LifeTable


@dataclass(frozen=True)
class FollowUp:
    n_rows: int  # whatever their weights
    rows: float
    events: float  # at any time
    predicted: float  # the mean risk by the horizon; NaN for very few rows
    observed: Estimate  # likewise, and also if none was followed so long

    @classmethod
    def of_each(
        cls, cases: Cases, risks: np.ndarray, horizon: float, groups: Iterable[Any]
    ) -> list[Self]:
        weights, squares, found = cases.row_weights(), cases.row_squares(), []
        for rows in groups:
            y, each = cases.y[rows], weights[rows]
            n_rows, total = int(np.count_nonzero(each)), float(each.sum())
            [observed] = observed_risks(y, each, squares[rows], [horizon])
            predicted = float(each @ risks[rows] / total) if n_rows >= FEWEST_ROWS else np.nan
            found.append(cls(n_rows, total, float(each @ y["event"]), predicted, observed))
        return found

    @property
    def shown_events(self) -> float | None:
        return self.events if self.n_rows >= FEWEST_ROWS else None

    @property
    def ratio(self) -> Estimate:
        """Observed over predicted."""
        return self.observed.scaled(1 / self.predicted) if self.predicted > 0 else UNKNOWN


def observed_risks(
    y: np.ndarray, weights: np.ndarray, squares: np.ndarray, times: Sequence[float]
) -> list[Estimate]:
    """Kaplan and Meier's, with intervals for the effective number of cases."""
    if np.count_nonzero(weights) < FEWEST_ROWS:
        return [UNKNOWN for _ in times]
    weights = weights * weights.sum() / squares.sum()
    table = LifeTable.of(y[weights > 0], weights[weights > 0])

    def by(time: float, risk: float, low: float, high: float) -> Estimate:
        if low < high:
            return Estimate(risk, low, high)
        # Greenwood's interval has no width if no row, or every row, had the event.
        cases = float(table.events.sum() if risk else table.at_risk_by(time))
        return Estimate(risk, *wilson_interval(risk * cases, cases) if cases else (np.nan,) * 2)

    found = map(by, times, table.risk(times).tolist(), *table.interval(times).tolist())
    return [e if known else UNKNOWN for e, known in zip(found, table.is_known(times), strict=True)]


@dataclass(frozen=True)
class AtHorizon:
    """The area and the Brier score are NaN if rows entered late, or none outlasted the horizon."""

    horizon: float
    overall: FollowUp
    auc: float
    brier: float

    @classmethod
    def of(cls, cases: Cases, scores: np.ndarray, risks: np.ndarray, horizon: float) -> Self:
        [overall] = FollowUp.of_each(cases, risks, horizon, [slice(None)])
        y, weights = cases.y, cases.row_weights()
        if y["entry"].any() or not weights @ (y["time"] > horizon):
            return cls(horizon, overall, np.nan, np.nan)
        happened = y["event"] & (y["time"] <= horizon)
        shares = _standing_for_censored(y, weights, happened, horizon)
        ranking = RankingCurve.of_rows(scores, happened, shares, shares)
        auc = ranking.roc_auc if ranking.has_both else np.nan
        return cls(horizon, overall, auc, float(shares @ (happened - risks) ** 2))

    @property
    def brier_of_one_risk(self) -> float:
        risk = self.overall.observed.value
        return np.nan if np.isnan(self.brier) else risk * (1 - risk)


def _standing_for_censored(
    y: np.ndarray, weights: np.ndarray, happened: np.ndarray, horizon: float
) -> np.ndarray:
    """Each row's share of all, by inverse-probability weights: 0 if its outcome is not known."""
    table, outlasted = LifeTable.of(y, weights), y["time"] > horizon
    before = np.nextafter(y["time"][happened], -np.inf)
    shares = outlasted * (1 - table.risk(horizon)) / (weights @ outlasted)
    shares[happened] = np.nan_to_num(ratio(1 - table.risk(before), table.at_risk_by(before)))
    return weights * shares
