"""How `check` and `diff` judge a model of classes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.columns import Label, Target
from antrules.frames.labels import as_classes
from antrules.model.base import Model
from antrules.model.inspection import shifts
from antrules.model.inspection.judges.base import FEWEST_JUDGED, Judge, RateWords
from antrules.model.kinds.measures import ClassMeasures, Predictions, limits_of, tally
from antrules.model.text.counts import class_text
from antrules.stats.intervals import wilson_interval
from antrules.stats.metrics import METRICS, Sums, mean_of_known
from antrules.stats.ranking import RankingCurve

if TYPE_CHECKING:
    from antrules.model.inspection.profiling import Evidence

_N_LIMITS = sum(metric.limit is not None for metric in METRICS.values())


class ClassJudge(Judge):
    rate_is_share = lists_changes = True
    total_noun = "total"
    skill = "roc_auc"
    criteria = (
        "A line's rate matters if its odds change by a factor of 1.5. "
        "The model predicts worse if it loses a quarter of its Gini."
    )

    @property
    def rate_words(self) -> RateWords:
        if self.model.positive is None:
            return RateWords("own class", "the rate of own class", "Rate of the rule's class")
        name = class_text(self.model.positive)
        return RateWords(name, f"the rate of {name}", f"Rate of {name}")

    def classes_in(self, target: Target) -> list[Label]:
        return as_classes(self.model.target.classes, target)

    def labels(self, target: Target, outcomes: np.ndarray) -> list[Label]:
        """As objects, since two models' classes may be of different types."""
        return np.array(target.classes, object)[outcomes].tolist()

    def sums(self, said: Predictions, cases: Cases) -> Sums:
        sums = super().sums(replace(said, confidence=None), cases)
        # The classes that the model lacks differ from part to part, so they count as one.
        known = len(self.model.target.classes)
        for name in ("actual", "predicted", "right"):
            sums[name] = np.append(sums[name][:known], sums[name][known:].sum())
        return sums

    def row_sums(self, cases: Cases) -> Sums:
        said = self.model.answers(cases.table, warn=False)
        if said.confidence is None:
            return {}
        shape = len(said.predicted), cases.n_classes
        return self._curves(said.confidence, tally(said.answer, cases.y, cases.weights, shape))

    def _curves(self, risks: np.ndarray, rows: np.ndarray) -> Sums:
        """From groups' risks and rows by class. Of two classes, either's curve tells all."""
        all_rows, curves = rows @ np.ones(rows.shape[1]), []
        for k in range(1 if risks.shape[1] == 2 else risks.shape[1]):
            risk, events = risks[:, k].copy(), rows[:, k].copy()
            with np.errstate(divide="ignore"):  # rounded, so that a curve of many rows stays short
                scores = np.round(np.log(risk) - np.log1p(-risk), 4)
            curves.append(RankingCurve.of(scores, np.array([events, all_rows - events]).T))
        return {"rankings": np.array(curves, object)}

    @staticmethod
    def _area(sums: Sums) -> float | None:
        areas = np.array([curve.roc_auc for curve in sums.get("rankings", ())])
        return None if np.isnan(areas).all() else float(mean_of_known(areas))

    def figures(self, sums: Sums) -> dict[str, float]:
        area = self._area(sums)
        return super().figures(sums) | ({} if area is None else {self.skill: area})

    def earlier_skill(self) -> float | None:
        """Without a profile, from the counts. A scorecard's bands rank a little worse than it."""
        if self.model.profile or not self.model.counts:
            return super().earlier_skill()
        rows = np.array(self.model.counts[self.model.partition], np.float64)
        rows = rows[rows.any(axis=1)]
        return self._area(self._curves(rows / rows.sum(axis=1, keepdims=True), rows))

    def decline(self, sums: Sums, then: "Evidence", now: "Evidence", z: float) -> str | None:
        area, earlier = self._area(sums), self.earlier_skill()
        met = (then.cases >= FEWEST_JUDGED) & (now.cases >= FEWEST_JUDGED)
        if area is None or earlier is None or met.sum() < 2:
            return None

        def error(cases: np.ndarray) -> float:
            return float(np.mean([shifts.gini_error(n, cases.sum() - n) for n in cases[cases > 0]]))

        errors = error(then.cases), error(now.cases)
        return self._lost_ranking(2 * area - 1, 2 * earlier - 1, errors, z)

    def group_sums(self, target: Target, by_group: np.ndarray) -> Sums:
        rows, predicted = by_group[self.model.partition], self.model.partition_classes
        return ClassMeasures(target).decision_sums(rows, predicted, self.model.goal)

    def rates(self, group: int, then: Any, now: Any, z: float) -> dict[str, Any]:
        event = self._group_class(group) if self.event is None else self.event
        found: dict[str, Any] = {}
        if then is not None:
            then = np.array([then[event], then.sum() - then[event]])
            found["expected_rate"] = float(then[0] / then.sum())
        if now is not None:
            now = np.array([now[event], now.sum() - now[event]])
            found["rate"] = float(now[0] / now.sum())
            found["rate_interval"] = wilson_interval(float(now[0]), float(now.sum()))
            found["rate_shifted"] = then is not None and bool(shifts.rate_shifted(then, now, z))
        return found

    def rows_right(self, group: int, counts: np.ndarray) -> float | None:
        return counts[self._group_class(group)].item() if self.model.form == "list" else None

    def _group_class(self, group: int) -> int:
        return self.model.target.classes.index(self.model.group_labels[group])

    def overall_rate(self, sums: Sums) -> float | None:
        return None if self.event is None else float(sums["actual"][self.event] / sums["rows"])

    def missed(self, sums: Sums, n_periods: int) -> Iterator[str]:
        if self.event is None:
            return
        for name, limit in limits_of(self.model.goal).items():
            metric = METRICS[name]
            part, whole = metric.fraction(sums, self.event)
            low, high = wilson_interval(part, whole, shifts.critical_z(_N_LIMITS * n_periods))
            if high < limit if metric.higher_is_better else low > limit:
                asked = f"{metric.limit} is {limit:.1%}"
                yield f"{self._title(name)} is {part / whole:.1%}, where {asked}."

    def moves(self, before: Predictions, after: Predictions, other: Model) -> np.ndarray | None:
        if before.confidence is None or after.confidence is None:
            return None
        if self.model.positive not in as_classes(other.target.classes, self.model.target):
            return None
        return (
            after.confidence[after.answer, self.event]
            - before.confidence[before.answer, self.event]
        )

    @staticmethod
    def move_text(mean: float, largest: float) -> str:
        points = f"{100 * mean:.1f} percentage points"
        return f"The risk moves by {points} on average, and by {100 * largest:.1f} at most."
