"""How `check` and `diff` judge a rate per unit of exposure."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.inspection import shifts
from antrules.model.inspection.judges.amounts import AmountJudge
from antrules.model.inspection.judges.base import RateWords
from antrules.model.kinds.measures import Predictions, RowParts
from antrules.model.kinds.rates import power_of
from antrules.stats.intervals import count_interval
from antrules.stats.metrics import Sums, ratio

if TYPE_CHECKING:
    from antrules.model.inspection.profiling import Evidence

_NOTABLE_RATIO = 1.25  # between a line's rate then and now
_NOTABLE_IN_ALL = 1.05  # between the actual and the expected total
_MANY = 1e9  # trials for each event, which makes a test of shares one of Poisson counts


class RateJudge(AmountJudge):
    """A total varies as Poisson's count does, in units of the dispersion: about one claim."""

    rate_words = RateWords("rate", "the rate", "Rate")
    skill = "deviance_explained"
    criteria = (
        "A line's rate matters if it changes by a factor of 1.25. "
        "The model predicts worse if it explains half as much of the deviance."
    )

    def decline(self, sums: Sums, then: "Evidence", now: "Evidence", z: float) -> str | None:
        share, before = self.figures(sums).get(self.skill), self.earlier_skill()
        if share is None or not before or before < 0 or share >= 1 or not sums["amount"]:
            return None
        # In units of the dispersion, the deviance saved varies as a noncentral chi-square.
        dispersion = float(self._at_least_poisson(ratio(sums["squares"], sums["amount"])))
        dispersion *= self.overall_rate(sums) ** (1 - power_of(self.model.goal))
        unit_now = dispersion * (1 - share) / (sums["deviance"] * now.worth)
        unit_then = unit_now * now.all_cases / then.all_cases
        expected = before - 2 * self.model.n_conditions * unit_then
        if share > min(expected / 2, expected - 2 * z * math.sqrt(before * (unit_now + unit_then))):
            return None
        explains = f"it explains {share:.1%} of the deviance, and explained {before:.1%}"
        return f"The model's errors have grown: {explains}."

    def counts(self, by_group: np.ndarray) -> np.ndarray:
        """Last comes the dispersion. A line with few claims understates its own."""
        rows, exposures, amounts = by_group.T[:3]
        of_all = self._dispersion(self.model.of_all_rows(by_group))
        dispersions = np.fmax(self._dispersion(by_group), of_all)
        return np.column_stack([rows, exposures, ratio(amounts, exposures), dispersions])

    def _dispersion(self, sums: np.ndarray) -> np.ndarray:
        _, exposure, amount, exposure_squares, products, squares = sums.T
        rate = ratio(amount, exposure)
        return self._at_least_poisson(
            ratio(squares - 2 * rate * products + rate**2 * exposure_squares, amount)
        )

    def _at_least_poisson(self, dispersion: np.ndarray) -> np.ndarray:
        return np.fmax(dispersion, 1 if power_of(self.model.goal) == 1 else np.nan)

    def rates(self, group: int, then: Any, now: Any, z: float) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if was_known := then is not None and not math.isnan(then[2]):
            found["expected_rate"] = float(then[2])
        if now is None or not now[1]:
            return found
        _, exposure, found["rate"], dispersion = now.tolist()
        if dispersion > 0:
            ends = count_interval(found["rate"] * exposure / dispersion)
            found["rate_interval"] = tuple(end * dispersion / exposure for end in ends)
        if dispersion > 0 and was_known:
            events = np.array([then[1] * then[2], exposure * found["rate"]]) / dispersion
            trials = _MANY * (1 + events.sum()) * np.array([then[1] / exposure, 1])
            low, high = sorted([then[2], found["rate"]])
            before, after = np.column_stack([events, trials])
            is_clear = shifts.is_beyond_chance(before, after, z)
            found["rate_shifted"] = bool(high >= _NOTABLE_RATIO * low and is_clear)
        return found

    def sums(self, said: Predictions, cases: Cases) -> Sums:
        errors = cases.y["amount"] - cases.y["exposure"] * said.by_row
        return super().sums(said, cases) | {"squares": RowParts(errors**2).total(cases.weights)}

    def overall_rate(self, sums: Sums) -> float:
        return float(ratio(sums["amount"], sums["exposure"]))

    def missed(self, sums: Sums, n_periods: int) -> Iterator[str]:
        actual, expected = sums["amount"], sums["expected"]
        dispersion = float(self._at_least_poisson(ratio(sums["squares"], actual)))
        low, high = count_interval(actual / dispersion, self.overall_z(sums, n_periods))
        is_notable = max(actual, expected) >= _NOTABLE_IN_ALL * min(actual, expected)
        if is_notable and (expected < low * dispersion or expected > high * dispersion):
            yield f"The actual total is {ratio(actual, expected):.2f} times the expected one."
