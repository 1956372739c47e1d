"""How `check` and `diff` judge the time to an event: by the first horizon, and by ranks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.columns import Target
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection import shifts
from antrules.model.inspection.judges.base import Judge, RateWords
from antrules.model.inspection.judges.classes import ClassJudge
from antrules.model.kinds.measures import Predictions
from antrules.stats.concordance import concordance
from antrules.stats.intervals import wilson_interval
from antrules.stats.metrics import Sums
from antrules.stats.survival import LifeTable

if TYPE_CHECKING:
    from antrules.model.inspection.profiling import Evidence

_MOST_RANKED = 2**20  # rows of a table in parts, beyond which concordance is of a sample
_NOTABLE_ODDS_RATIO = 1.25  # between the predicted and the observed risk of all rows
_RANKED = np.dtype(
    [(name, np.float64) for name in ("time", "entry", "score", "weight")] + [("event", bool)]
)


@dataclass(frozen=True)
class _Ranked:
    """Every `stride`th row with its score. Pairs span all parts, so no sum can stand for them."""

    rows: np.ndarray
    stride: int = 1

    def __add__(self, other: "_Ranked") -> "_Ranked":
        stride = max(self.stride, other.stride)
        rows = np.concatenate([each.rows[:: stride // each.stride] for each in (self, other)])
        return _Ranked(rows[::2], 2 * stride) if len(rows) > _MOST_RANKED else _Ranked(rows, stride)


class SurvivalJudge(Judge):
    rate_is_share, lists_changes = True, False
    total_noun = "total"
    criteria = (
        "A line's risk matters if its odds change by a factor of 1.5. The model predicts worse if "
        "it loses a quarter of its Gini, which is twice the concordance, less 1."
    )
    move_text = staticmethod(ClassJudge.move_text)

    @property
    def horizon(self) -> float:
        """NaN for written rules that have none yet. No risk is known by then."""
        return next(iter(self.model.target.horizons), math.nan)

    @property
    def rate_words(self) -> RateWords:
        by = f" by {self.horizon}" * bool(self.model.target.horizons)
        return RateWords(f"risk{by}", f"the risk{by}", f"Risk{by}")

    def predictions(self, table: Table, target: Target, warn: bool = False) -> Predictions:
        """With the risk by the `target`'s first horizon, which may be another model's."""
        model, first = self.model, target.horizons[:1]
        if first and model.curves and first[0] <= model.curves.times[-1]:
            stating = model if first == model.target.horizons else model.with_horizons(first)
            return stating.answers(table, warn)
        return replace(model.answers(table, warn), confidence=None)

    def counts(self, by_group: np.ndarray) -> np.ndarray:
        """After the risk come its interval, and the uncensored rows that would tell as much."""
        counts = np.full((len(by_group), 6), np.nan)
        counts[:, :2] = by_group[:, :2]
        for row, (rows, _, table) in zip(counts, by_group, strict=True):
            if rows and (risk := self._risk(table)) is not None:
                worth = table.at_risk_by(self.horizon) / (1 - risk) if risk < 1 else rows  # Peto's
                row[2:] = risk, *table.interval(self.horizon), min(worth, rows)
        return counts

    def _risk(self, table: LifeTable) -> float | None:
        is_known = self.model.target.horizons and table.is_known(self.horizon)
        return float(table.risk(self.horizon)) if is_known else None

    def rates(self, group: int, then: Any, now: Any, z: float) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if was_known := then is not None and not math.isnan(then[2]):
            found["expected_rate"] = float(then[2])
        if now is None or math.isnan(now[2]):
            return found
        rows, _, risk, low, high, worth = now.tolist()
        # Greenwood's interval has no width where no row, or every row, had the event.
        ends = (low, high) if low < high else wilson_interval(risk * worth, worth)
        found |= {"rate": risk, "rate_interval": ends}
        if was_known and worth:  # the counted rows are taken to have been censored as these are
            before = np.array([then[2], 1 - then[2]]) * then[0] * worth / rows
            after = np.array([risk, 1 - risk]) * worth
            found["rate_shifted"] = bool(shifts.rate_shifted(before, after, z))
        return found

    def sums(self, said: Predictions, cases: Cases) -> Sums:
        y, weights = cases.y, cases.row_weights()
        columns = [y["time"], y["entry"], said.by_row, weights, y["event"]]
        sums = {
            "rows": weights.sum(),
            "ranked": _Ranked(np.rec.fromarrays(columns, _RANKED).view(np.ndarray)),
            "life_table": LifeTable.of(y, cases.weights),
        }
        if said.confidence is not None:
            sums["predicted_risk"] = weights @ said.confidence[said.answer, 0]
        return sums

    def figures(self, sums: Sums) -> dict[str, float]:
        rows = sums["ranked"].rows
        more = {"concordant": concordance(rows, rows["score"], rows["weight"]), "comparable": 1}
        if (risk := self.overall_rate(sums)) is not None:
            more["observed_risk"] = risk * sums["rows"]
        return super().figures(sums | more)

    def decline(self, sums: Sums, then: "Evidence", now: "Evidence", z: float) -> str | None:
        """Gini is here twice the concordance, less 1."""
        figure, before = self.figures(sums).get(self.skill), self.earlier_skill()
        shares = (
            self.model.overall[1] / self.model.n_rows,
            sums["life_table"].events.sum() / sums["rows"],
        )
        if figure is None or before is None or not all(share > 0 for share in shares):
            return None
        first, second = (
            shifts.gini_error(share * each.all_cases, each.all_cases)
            for share, each in zip(shares, (then, now), strict=True)
        )
        return self._lost_ranking(2 * figure - 1, 2 * before - 1, (first, second), z)

    def _title(self, name: str) -> str:
        return super()._title(name) + f" by {self.horizon}" * name.endswith("_risk")

    def overall_rate(self, sums: Sums) -> float | None:
        return self._risk(sums["life_table"])

    def missed(self, sums: Sums, n_periods: int) -> Iterator[str]:
        if "predicted_risk" not in sums or not (observed := self.overall_rate(sums)):
            return
        predicted = sums["predicted_risk"] / sums["rows"]
        low, high = sums["life_table"].interval(self.horizon, z=self.overall_z(sums, n_periods))
        lower, higher = sorted([predicted * (1 - observed), observed * (1 - predicted)])
        if higher >= _NOTABLE_ODDS_RATIO * lower and low < high and not low <= predicted <= high:
            risk = f"The risk by {self.horizon} is {observed:.1%}"
            yield f"{risk}, where {predicted:.1%} is predicted."

    def moves(self, before: Predictions, after: Predictions, other: Model) -> np.ndarray | None:
        if before.confidence is None or after.confidence is None:
            return None
        return after.confidence[after.answer, 0] - before.confidence[before.answer, 0]
