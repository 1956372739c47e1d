"""How `check` and `diff` judge a model of amounts."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.model.base import Model
from antrules.model.inspection import shifts
from antrules.model.inspection.judges.base import FEWEST_JUDGED, Judge, RateWords
from antrules.model.kinds import Amounts
from antrules.model.kinds.amounts import has_mean
from antrules.model.kinds.measures import Predictions
from antrules.stats.intervals import wilson_interval
from antrules.stats.metrics import Sums, amount_text, ratio

if TYPE_CHECKING:
    from antrules.model.inspection.profiling import Evidence

_COVERAGE_SLACK = 0.05  # an interval was itself taken from a limited number of rows
_NOTABLE_ERROR_RATIO = 1.25


class AmountJudge(Judge):
    rate_is_share = lists_changes = False
    total_noun = "prediction"
    rate_words = RateWords("mean", "the mean", "Mean amount")
    skill = "mae"
    criteria = (
        "A line's mean matters if it moves by a quarter of its standard deviation. "
        "The model predicts worse if its error grows by a quarter."
    )

    def decline(self, sums: Sums, then: "Evidence", now: "Evidence", z: float) -> str | None:
        figures = self.figures(sums)
        error, before, fitted = figures["mae"], self.earlier_skill(), 2 * self.model.n_conditions
        if before is None or then.all_cases <= fitted or now.all_cases < 2 * FEWEST_JUDGED:
            return None
        # Akaike's final prediction error, with each condition's place and number as two choices.
        expected = before * math.sqrt((then.all_cases + fitted) / (then.all_cases - fitted))
        spread = math.sqrt(max(figures["rmse"] ** 2 - error**2, 0))
        reach = z * spread * math.sqrt(1 / then.all_cases + 1 / now.all_cases)
        if error <= max(_NOTABLE_ERROR_RATIO * expected, expected + reach) or not error:
            return None
        figure = f"{amount_text(error)}, and was {amount_text(before)}"
        return f"The model's errors have grown: the mean absolute error is {figure}."

    def counts(self, by_group: np.ndarray) -> np.ndarray:
        moments = Amounts(self.model.target).moments(by_group, self.model.centres)
        # Amounts that are all 0 leave the rounding noise of the centre that they were summed from.
        moments[np.abs(moments[:, 1]) < 1e-9 * np.abs(self.model.centres), 1] = 0
        return moments

    def rates(self, group: int, then: Any, now: Any, z: float) -> dict[str, Any]:
        then = then if then is not None and has_mean(then) else None
        found: dict[str, Any] = {} if then is None else {"expected_rate": float(then[1])}
        if now is not None:
            found["rate"] = float(now[1])
            found["rate_interval"] = shifts.mean_interval(*now.tolist())
            has_moved = then is not None and abs(now[1] - then[1]) > 1e-9 * self.model.overall[2]
            found["rate_shifted"] = bool(has_moved and shifts.mean_shifted(then, now, z))
        return found

    def overall_rate(self, sums: Sums) -> float:
        return float(ratio(sums["actual"], sums["rows"]))

    def missed(self, sums: Sums, n_periods: int) -> Iterator[str]:
        if self.model.interval:
            level, inside, rows = self.model.interval.level, sums["inside"], sums["rows"]
            _, high = wilson_interval(inside, rows, shifts.critical_z(n_periods))
            if high < level - _COVERAGE_SLACK:
                yield f"The {level:.0%} interval holds only {inside / rows:.1%} of the rows."

    def moves(self, before: Predictions, after: Predictions, other: Model) -> np.ndarray:
        return after.by_row - before.by_row

    @staticmethod
    def move_text(mean: float, largest: float) -> str:
        return f"It moves by {amount_text(mean)} on average, and by {amount_text(largest)} at most."
