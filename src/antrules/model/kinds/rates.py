"""A target of rates: an amount for each unit of exposure."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.codings.rates import RATES
from antrules.frames.passes import Passes
from antrules.model.goal import Goal
from antrules.model.kinds.amounts import WITHHELD, Numbers, are_few, has_mean
from antrules.model.kinds.base import COUNT_DECIMALS, Counts, masked_totals
from antrules.model.kinds.measures import Measures, Predictions, RowParts
from antrules.stats.deviance import unit_deviance
from antrules.stats.links import Link
from antrules.stats.losses import USUAL_POWER, Loss, loss_for
from antrules.stats.metrics import Sums, ratio
from antrules.stats.rounding import plain_number, significant
from antrules.stats.units import Units

_EXPOSURE_DIGITS, _RATE_DIGITS = 4, 3  # too few to work out one large claim from other lines


def power_of(goal: Goal) -> float:
    """Of the deviance that judges a model with this goal."""
    return {"gamma": 2, "tweedie": goal.power or USUAL_POWER}.get(goal.objective or "", 1)


class RateMeasures(Measures):
    names = monitored = usual = ("deviance_explained", "actual_to_expected")
    baseline_name = "One rate for all"

    def sums(self, said: Predictions, cases: Cases, goal: Goal) -> Sums:
        parts = self.parts(said, cases, goal)
        return {name: part.total(cases.weights) for name, part in parts.items()}

    def parts(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, RowParts]:
        exposure, rates, power = cases.y["exposure"], RATES.rates(cases.y), power_of(goal)

        def deviance(mean: Any) -> np.ndarray:
            return exposure * np.where(exposure > 0, unit_deviance(rates, mean, power), 0)

        by_row = {
            "rows": np.ones(len(rates)),
            "power": np.full(len(rates), float(power)),  # a formula is given nothing but sums
            "amount": cases.y["amount"],
            "exposure": exposure,
            "expected": exposure * said.by_row,
            "deviance": deviance(said.by_row),
            "deviance_at_one": deviance(1),
        }
        return {name: RowParts(values) for name, values in by_row.items()}

    def served(self, goal: Goal, cases: Cases) -> str:
        return "deviance_explained"

    def _key(self, served: str) -> list[str]:
        return [*self.usual]

    def _constants(self, goal: Goal, cases: Cases) -> tuple[tuple[Any, ...], dict[str, Any]]:
        weights = cases.row_weights()
        return (float(ratio(weights @ cases.y["amount"], weights @ cases.y["exposure"])),), {}

    def note(self, event: int | None) -> str:
        return "Each row counts by its exposure."


class Rates(Numbers):
    """Counts are the rows, their exposure and their rate.

    Sums are of the weights, the exposures and the amounts, and then of the latter two's squares
    and products, by which `check` knows how far a rate may move by chance.
    """

    name = "rates"
    subject, see_also = "a rate", "predict"
    prediction_noun = "rate"
    trend_subject = "the rate"
    first_format = 3
    width = 6
    count_names = ("rows", "exposure", "rate")
    rate_place = 2
    has_base_levels = True  # the start is then their rate, as in a tariff

    @property
    def measures(self) -> RateMeasures:
        return RateMeasures(self.target)

    def loss(self, objective: str | None = None, quantile: float | None = None) -> Loss:
        return loss_for(objective, None, self.link)

    def observed(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return RATES.rates(y), y["exposure"]

    def units(self, passes: Passes, link: Link) -> Units:
        """No rate is wild: a claim in a short exposure is still one claim."""
        amount, exposure = passes.total(_amount_and_exposure)
        if not amount:
            raise AntrulesError("Every amount is zero, so no rates can be fitted to these rows.")
        ends = (0.0, 2 * amount / exposure)  # whose mean and spread are both the rate of all rows
        return replace(Units.of_amounts(np.array(ends), None, link, ends), limits=(0, np.inf))

    def sums(
        self, groups: np.ndarray, centres: np.ndarray, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        groups = groups.astype(np.intp)
        return np.column_stack([np.bincount(groups, p, len(centres)) for p in _parts(y, weights)])

    def masked_sums(
        self, masks: Iterable[np.ndarray], centre: float, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        return masked_totals(_parts(y, weights), masks)

    def counts(self, sums: np.ndarray, centres: np.ndarray) -> Counts:
        rows, exposures, amounts = sums.T[:3]
        # One row may have all of a line's amount. That it has one claim tells nothing.
        is_lone = np.isclose(amounts**2, sums[:, -1], 1e-9, 0) & (amounts != 0) & (amounts != 1)
        rates = np.where(are_few(rows) | is_lone, np.nan, ratio(amounts, exposures))
        return tuple(map(_rounded, rows.tolist(), exposures.tolist(), rates.tolist()))

    def pooled(self, counts: Counts) -> tuple[float, ...]:
        """The exposure and the rate are those of the lines that show theirs."""
        _, exposures, rates = np.reshape([*filter(has_mean, counts)], (-1, 3)).T
        rate = float(ratio(exposures @ rates, exposures.sum()))
        return _rounded(float(self.rows(counts).sum()), exposures.sum(), rate)


def _amount_and_exposure(cases: Cases) -> np.ndarray:
    return np.array([cases.y["amount"], cases.y["exposure"]]) @ cases.row_weights()


def _parts(y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    exposure, amount = y["exposure"], y["amount"]
    parts = np.array([np.ones(len(y)), exposure, amount, exposure**2, exposure * amount, amount**2])
    return parts if weights is None else parts * weights


def _rounded(rows: float, exposure: float, rate: float) -> tuple[float, ...]:
    if not (rows := plain_number(round(rows, COUNT_DECIMALS))):
        return (0, 0, 0)
    if np.isnan(rate):
        return rows, WITHHELD, WITHHELD
    return rows, significant(exposure, _EXPOSURE_DIGITS), significant(rate, _RATE_DIGITS)
