"""How far predicted amounts are from the actual ones."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from antrules.report.bands import band_edges, bands_of
from antrules.report.performance import Decisions
from antrules.report.subgroups import FEWEST_ROWS
from antrules.stats.estimates import Estimate
from antrules.stats.intervals import mean_margin

N_BANDS = 10
FEWEST_IN_BAND = 10


@dataclass(frozen=True)
class Residuals:
    """(Weighted) means over some rows. A residual is the actual amount less the predicted one."""

    rows: float
    actual: float = np.nan
    predicted: float = np.nan
    mae: float = np.nan
    rmse: float = np.nan
    cases: float = 0.0  # the effective number of rows
    n_rows: int = 0  # whatever their weights

    @classmethod
    def of(cls, decisions: Decisions, rows: Any = slice(None)) -> "Residuals":
        cases, predicted = decisions.cases, decisions.predicted[rows]
        weights = np.ones(len(predicted)) if cases.weights is None else cases.weights[rows]
        if not (total := float(weights.sum())):
            return cls(0.0)
        errors = cases.y[rows] - predicted
        means = (weights @ each / total for each in (predicted, errors, np.abs(errors), errors**2))
        stated, bias, mae, square = map(float, means)
        n_cases = total**2 / float(weights @ weights) if cases.is_sample else total
        return cls(total, stated + bias, stated, mae, square**0.5, n_cases, len(predicted))

    @property
    def mean(self) -> float:
        return self.actual - self.predicted

    @property
    def bias(self) -> Estimate:
        return Estimate(self.mean, self.mean - self.margin, self.mean + self.margin)

    @property
    def margin(self) -> float:
        """Half the width of the mean residual's 95% confidence interval."""
        return mean_margin(max(self.rmse**2 - self.mean**2, 0) ** 0.5, self.cases)


class Band(NamedTuple):
    residuals: Residuals
    usual: tuple[float, float]  # the 10th and 90th percentiles of the actual amounts


def by_prediction(decisions: Decisions) -> list[Band]:
    """Bands of about equal size, the lowest first. Rows with one prediction stay together."""
    cases, predicted = decisions.cases, decisions.predicted
    count = int(np.clip(len(predicted) // FEWEST_IN_BAND, 1, N_BANDS))
    edges, bands = band_edges(predicted, cases.row_weights(), count), []
    for rows in bands_of(predicted, edges):
        if (found := Residuals.of(decisions, rows)).n_rows >= FEWEST_ROWS:
            low, high = cases.take(rows).quantiles([0.1, 0.9]).tolist()
            bands.append(Band(found, (low, high)))
    return bands
