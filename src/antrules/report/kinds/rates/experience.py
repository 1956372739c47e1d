"""Actual amounts against those that a model of rates expects: in all, by band and by column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import gammainc, gammaincc

from antrules.frames.identifiers import is_identifier
from antrules.frames.outcomes import outcome_columns
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.report.bands import band_edges, bands_of
from antrules.report.performance import Decisions
from antrules.report.subgroups import FEWEST_ROWS, subgroups
from antrules.stats.estimates import UNKNOWN, Estimate
from antrules.stats.intervals import count_interval
from antrules.stats.metrics import ratio

N_BANDS = 10
N_RANGES = 8  # of a column of numbers
MOST_COLUMNS = 30


@dataclass(frozen=True)
class Experience:
    """Of some rows. Their total varies as a Poisson count does, in units of the dispersion."""

    n_rows: int  # whatever their weights
    rows: float
    exposure: float
    actual: float
    expected: float
    dispersion: float

    @classmethod
    def of_each(cls, decisions: Decisions, groups: Iterable[Any]) -> list["Experience"]:
        """A group with few claims understates its own dispersion, so it has at least all rows'."""
        cases, weights, squares = decisions.cases, *_weights(decisions)
        exposures, amounts = (cases.y[part].copy() for part in ("exposure", "amount"))
        by_row = weights, squares, exposures, amounts, exposures * decisions.predicted

        def of(
            weights: Any, squares: Any, exposures: Any, amounts: Any, expected: Any
        ) -> Experience:
            exposure, actual, due = (float(weights @ x) for x in (exposures, amounts, expected))
            errors = amounts - expected * ratio(actual, due)
            dispersion = float(ratio(squares @ errors**2, actual))
            n_rows = int(np.count_nonzero(weights))
            return cls(n_rows, float(weights.sum()), exposure, actual, due, dispersion)

        least = of(*by_row).dispersion
        found = (of(*(part[rows] for part in by_row)) for rows in groups)
        return [replace(each, dispersion=float(np.fmax(each.dispersion, least))) for each in found]

    @property
    def is_shown(self) -> bool:
        """The figures of very few rows would give their amounts away."""
        return self.n_rows >= FEWEST_ROWS and self.exposure > 0

    def if_shown(self, figure: Any) -> Any:
        return figure if self.is_shown else None

    @property
    def rate(self) -> Estimate:
        return self._over(self.exposure)

    @property
    def expected_rate(self) -> float:
        return float(ratio(self.expected, self.exposure))

    @property
    def ratio(self) -> Estimate:
        return self._over(self.expected)

    @property
    def p_value(self) -> float:
        """The chance of a total so far from the expected one, on either side."""
        if not self.dispersion > 0:
            return 1.0
        count, mean = self.actual / self.dispersion, self.expected / self.dispersion
        return min(1.0, 2 * gammainc(count, mean) if count else 1.0, 2 * gammaincc(count + 1, mean))

    def _over(self, whole: float) -> Estimate:
        if not whole > 0:
            return UNKNOWN
        if not self.dispersion > 0:
            return Estimate(self.actual / whole, np.nan, np.nan)
        ends = count_interval(self.actual / self.dispersion)
        return Estimate(self.actual / whole, *(end * self.dispersion / whole for end in ends))


@dataclass(frozen=True)
class Portfolio:
    """Of the test rows, if there are any."""

    gini: Estimate
    training_gini: float
    bands: list[Experience]  # of about equal exposure, the lowest rates first
    columns: dict[str, dict[str, Experience]]  # those that the model uses come first
    by_exposure: dict[str, Experience]  # empty if all rows have the same

    @classmethod
    def of(cls, model: Model, training: Decisions, lead: Decisions) -> Self:
        cases = lead.cases
        edges = band_edges(lead.predicted, cases.row_weights() * cases.y["exposure"], N_BANDS)

        def by(column: Table) -> dict[str, Experience]:
            groups = _without_small(subgroups(column, N_RANGES))
            found = dict(
                zip(
                    groups,
                    Experience.of_each(lead, map(np.flatnonzero, groups.values())),
                    strict=True,
                )
            )
            return found if sum(each.is_shown for each in found.values()) > 1 else {}

        names = [*_inputs(model, lead)][:MOST_COLUMNS]
        return cls(
            gini(lead),
            gini(training).value,
            Experience.of_each(lead, bands_of(lead.predicted, edges)),
            {name: found for name in names if (found := by(cases.table.select([name])))},
            by(Table.of_columns({"exposure": cases.y["exposure"].copy()}, len(cases.y))),
        )


def gini(decisions: Decisions) -> Estimate:
    """Twice the area between the diagonal and the Lorenz curve of amounts over exposure.

    Rows are ordered by their predicted rate. The interval is the delta method's.
    """
    y, (weights, squares) = decisions.cases.y, _weights(decisions)
    if not weights @ y["amount"] > 0:
        return UNKNOWN
    _, step = np.unique(decisions.predicted, return_inverse=True)

    def shares(part: str) -> tuple[np.ndarray, np.ndarray]:
        """Each row's own, and that of the rows with lower rates. A tie counts half."""
        each = y[part] / (weights @ y[part])
        tied = np.bincount(step, weights * each)
        return each, (tied.cumsum() - tied / 2)[step]

    (amount, amount_below), (exposure, exposure_below) = shares("amount"), shares("exposure")
    area = weights @ (amount * exposure_below)
    influence = amount * (exposure_below - area) + exposure * (1 - amount_below - area)
    return Estimate.normal(2 * area - 1, 2 * np.sqrt(squares @ influence**2))


def _without_small(groups: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """They join the largest, or their amounts would be what the others leave of the total."""
    kept = {name: rows for name, rows in groups.items() if rows.sum() >= FEWEST_ROWS}
    if not 0 < len(kept) < len(groups):
        return groups
    largest = max(kept, key=lambda name: kept[name].sum())
    joined = kept[largest] | ~np.any([*kept.values()], axis=0)
    renamed = f"{largest}, with a few others", joined
    return dict(renamed if group[0] == largest else group for group in kept.items())


def _weights(decisions: Decisions) -> tuple[np.ndarray, np.ndarray]:
    return decisions.cases.row_weights(), decisions.cases.row_squares()


def _inputs(model: Model, decisions: Decisions) -> Iterator[str]:
    table, outcomes = decisions.cases.table, outcome_columns(decisions.cases)
    used = [*table.positions_of(model.columns)]
    yield from (table.names[position] for position in used)
    for position, name in enumerate(table.names):
        if not (position in used or name in outcomes or is_identifier(name, table.cells(position))):
            yield name
