"""Every measure by which a model is judged, as a formula over named sums.

The sums of several parts of a table add up, so one formula serves rows in memory, in files and in
Dask. A measure applies wherever the sums that it names were taken.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

import numpy as np

from antrules.stats.deviance import share_explained
from antrules.stats.ranking import RankingCurve

Sums = dict[str, Any]  # each is a number, or an array with an entry for each class
Key = TypeVar("Key")


def ratio(part: Any, whole: Any) -> np.ndarray:
    """NaN where the whole is zero."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)


def mean_of_known(values: np.ndarray, axis: int = 0) -> np.ndarray:
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))


def amount_text(value: float) -> str:
    """Four significant digits, but a large amount in full."""
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e15 else f"{value:z.4g}"


@dataclass(frozen=True)
class Metric:
    name: str  # in a sentence
    sums: tuple[str, ...] = ()  # the formula's arguments; none if it is read off a fit
    formula: Callable[..., Any] = ratio
    _: KW_ONLY
    meaning: str = ""  # for a reader who does not know the name
    is_share: bool = False  # shown as a percentage
    digits: int | None = None  # after the point; None for a figure in the user's units
    higher_is_better: bool = False
    of_event: bool = False  # if there is an event; otherwise it is a mean over the classes
    of_rows: bool = False  # it is the same whatever a model predicts
    limit: str | None = None  # the parameter that sets a floor or a cap on it

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def title(self) -> str:
        return self.heading + " (%)" * self.is_share

    def fraction(self, sums: Sums, event: int | None = None) -> list[float]:
        """The part and the whole of a share: for one class, or else for all together."""
        values = (np.asarray(sums[name]) for name in self.sums)
        return [float(v[event] if v.ndim and event is not None else v.sum()) for v in values]

    def text(self, value: float) -> str:
        """For a table under `title`."""
        if np.isnan(value):
            return ""
        if self.is_share:
            return f"{100 * value:z.2f}"
        return amount_text(value) if self.digits is None else f"{value:z.{self.digits}f}"

    def phrase(self, value: float, decimals: int = 1) -> str:
        """For a sentence."""
        if np.isnan(value):
            return "–"
        return f"{value:z.{decimals}%}" if self.is_share else self.text(value)


def _share_saved(loss: float, reference: float) -> np.ndarray:
    return 1 - ratio(loss, reference)


def _roc_aucs(curves: Sequence[RankingCurve]) -> list[float]:
    return [curve.roc_auc for curve in curves]


def _average_precisions(curves: Sequence[RankingCurve]) -> list[float]:
    return [curve.average_precision for curve in curves]


def _deviance_explained(
    deviance: float, at_one: float, amount: float, exposure: float, powers: float, rows: float
) -> float:
    return share_explained(deviance, at_one, amount, exposure, round(float(ratio(powers, rows)), 3))


_SUCCESS_RATE: dict[str, Any] = {"is_share": True, "higher_is_better": True}
_SCORE: dict[str, Any] = {"digits": 3, "higher_is_better": True}

METRICS = {
    "accuracy": Metric(
        "accuracy",
        ("right", "rows"),
        lambda right, rows: ratio(right.sum(), rows),
        meaning="of the answers are right",
        **_SUCCESS_RATE,
    ),
    "balanced_accuracy": Metric(
        "balanced accuracy",
        ("right", "actual"),
        meaning="right, if each class counts alike",
        **_SUCCESS_RATE,
    ),
    "weighted_accuracy": Metric(
        "class-weighted accuracy",
        ("cost", "worst_cost"),
        _share_saved,
        meaning="right, with the classes weighted",
        **_SUCCESS_RATE,
    ),
    "cost": Metric("cost per row", ("cost", "rows"), meaning="at the costs that were given"),
    "recall": Metric(
        "recall",
        ("right", "actual"),
        meaning="of the true cases are found",
        of_event=True,
        limit="min_recall",
        **_SUCCESS_RATE,
    ),
    "precision": Metric(
        "precision",
        ("right", "predicted"),
        meaning="of those flagged are true cases",
        of_event=True,
        limit="min_precision",
        **_SUCCESS_RATE,
    ),
    "flagged": Metric(
        "share flagged",
        ("predicted", "rows"),
        meaning="of all rows are flagged",
        of_event=True,
        limit="max_share",
        is_share=True,
    ),
    "roc_auc": Metric(
        "ROC-AUC",
        ("curves",),
        _roc_aucs,
        meaning="0.5 is chance, 1 is perfect",
        of_event=True,
        **_SCORE,
    ),
    "pr_auc": Metric("PR-AUC", ("curves",), _average_precisions, of_event=True, **_SCORE),
    "log_loss": Metric(
        "log loss", ("log_loss", "rows"), meaning="the error of the stated risks", digits=3
    ),
    "r2": Metric(
        "R²",
        ("squared_error", "squared_deviation"),
        _share_saved,
        meaning="the share of the variance explained",
        **_SCORE,
    ),
    "rmse": Metric(
        "RMSE",
        ("squared_error", "rows"),
        lambda squares, rows: ratio(squares, rows) ** 0.5,
        meaning="root mean squared error",
    ),
    "mae": Metric(
        "mean absolute error",
        ("absolute_error", "rows"),
        meaning="how far off a row is, on average",
    ),
    "bias": Metric("mean excess over the prediction", ("error", "rows")),
    "pinball_loss": Metric(
        "pinball loss", ("pinball_loss", "rows"), meaning="the error of the predicted quantile"
    ),
    "below": Metric(
        "share at or below",
        ("below", "rows"),
        meaning="of the amounts are at most the prediction",
        is_share=True,
    ),
    "poisson_deviance": Metric(
        "Poisson deviance",
        ("poisson_deviance", "rows"),
        meaning="the error of the predicted counts",
    ),
    "coverage": Metric("interval coverage", ("inside", "rows"), **_SUCCESS_RATE),
    "deviance_explained": Metric(
        "deviance explained",
        ("deviance", "deviance_at_one", "amount", "exposure", "power", "rows"),
        _deviance_explained,
        meaning="of the deviance of one rate for all",
        digits=2,  # of rare events, a good model explains only a few percent
        **_SUCCESS_RATE,
    ),
    "actual_to_expected": Metric(
        "actual to expected", ("amount", "expected"), meaning="1 is just right", digits=3
    ),
    "concordance": Metric(
        "concordance",
        ("concordant", "comparable"),
        meaning="Harrell's C: 0.5 is chance, 1 is perfect",
        **_SCORE,
    ),
    "predicted_risk": Metric(
        "predicted risk",
        ("predicted_risk", "rows"),
        meaning="by the horizon, on average",
        is_share=True,
    ),
    "observed_risk": Metric(
        "observed risk",
        ("observed_risk", "rows"),
        meaning="by the horizon, after Kaplan and Meier",
        of_rows=True,
        is_share=True,
    ),
    "rules": Metric("rules", digits=1),
    "conditions": Metric("conditions", digits=1),
    "conditions_read": Metric("conditions read", digits=1),
    "ants": Metric("ants run", digits=0),
    "seconds": Metric("median seconds", digits=3),
}


def added(parts: Iterable[Mapping[Key, Any]]) -> dict[Key, Any]:
    total: dict[Key, Any] = {}
    for sums in parts:
        total |= {
            name: total[name] + part if name in total else part for name, part in sums.items()
        }
    return total


@dataclass(frozen=True, eq=False)
class Scores:
    """The measures that apply to some rows. What the rows cannot give is NaN."""

    values: dict[str, np.ndarray]  # by measure: one number, or one for each class
    confusion: Counter[tuple[int, int]] = field(default_factory=Counter)  # true, then predicted

    @classmethod
    def from_sums(cls, sums: Sums, names: Iterable[str]) -> "Scores":
        values = {
            name: np.atleast_1d(metric.formula(*map(sums.get, metric.sums)))
            for name in names
            if sums.keys() >= {*(metric := METRICS[name]).sums}
        }
        return cls(values, sums.get("confusion", Counter()))

    def of(self, measure: str, event: int | None = None) -> np.ndarray:
        """The measure for each class that it is averaged over, or else as one number."""
        if (values := self.values.get(measure)) is None:
            return np.full(1, np.nan)
        return values[[event]] if METRICS[measure].of_event and event is not None else values

    def summary(self, event: int | None = None) -> dict[str, float]:
        return {name: float(mean_of_known(self.of(name, event))) for name in self.values}
