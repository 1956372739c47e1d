"""Validated quality against the size of the model, with the model itself at each size."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, TypeVar, Unpack

import numpy as np
from sklearn.base import clone

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.base import RuleEstimator
from antrules.estimators.colony import ColonyClassifier
from antrules.experiments.data import Dataset
from antrules.experiments.evaluation import Evaluation, evaluate_all
from antrules.experiments.fits import FitTask, fits_of
from antrules.experiments.metrics import metric_named
from antrules.experiments.result_tables import Results, ResultTable
from antrules.experiments.runner import Running, run
from antrules.experiments.splits import Split, splits_of
from antrules.model.base import Model
from antrules.model.inspection.cautions import Caution
from antrules.model.text.parsing import parse_rules, parse_terms
from antrules.progress import stage
from antrules.stats.metrics import METRICS

Found = TypeVar("Found")
Capped = dict[int, RuleEstimator]  # by `max_conditions`
GENEROUS_DETAIL = 8.0  # so that the cap, and not the size penalty, is what ends a model
MOST_SIZES = 10
_ROUND_SIZES = np.array([1, *np.outer(10 ** np.arange(6), [2, 3, 5, 8, 12]).flat])


@dataclass(frozen=True)
class CurvePoint:
    """`rules` is learned from all the training rows. `evaluation` is of the same settings, on
    rows that each split's own model has not seen.
    """

    max_conditions: int
    rules: Model
    evaluation: Evaluation

    @property
    def accuracy(self) -> float:
        return self.evaluation.mean("accuracy")


@dataclass(frozen=True, repr=False)
class SizeCurve(Results):
    """Validated quality under several caps on size, as `size_curve` returns it.

    Parameters
    ----------
    points : tuple of CurvePoint
        Smallest first. Each has its `max_conditions`, its `rules` and its `evaluation`.
    left_out : tuple of int
        The caps under which some fit could not meet a floor.
    measure : str
        By which the sizes are judged.

    Attributes
    ----------
    suggested : CurvePoint
        The smallest that is within one standard error of the best.

    Examples
    --------
    >>> from antrules.experiments.datasets import wisconsin
    >>> curve = size_curve(*wisconsin(), sizes=[1, 3], cv=3)
    >>> curve.points[0].rules.n_conditions
    1
    """

    points: tuple[CurvePoint, ...]
    left_out: tuple[int, ...] = ()
    measure: str = "accuracy"

    @property
    def suggested(self) -> CurvePoint:
        name, sign = self.measure, METRICS[self.measure].sign
        values = np.array([sign * point.evaluation.mean(name) for point in self.points])
        values[np.isnan(values)] = -np.inf
        best = self.points[values.argmax()].evaluation
        least = values.max() - np.nan_to_num(best.std(name)) / np.sqrt(len(best.outcomes))
        return self.points[(values >= least).argmax()]

    @property
    def _measures(self) -> list[str]:
        return [*dict.fromkeys([self.measure, *self.points[0].evaluation.key_measures])]

    def result_tables(self) -> list[ResultTable]:
        rows = [
            [
                str(point.max_conditions),
                *map(point.evaluation.text, self._measures),
                str(len(point.rules)),
                str(point.rules.n_conditions),
            ]
            for point in self.points
        ]
        titles, metric = [METRICS[name].title for name in self._measures], METRICS[self.measure]
        note = (
            "Quality is on test rows; rules and conditions are of the model learned from all the "
            f"training rows. By {metric.name}, the smallest cap within a standard error of the "
            f"best is {self.suggested.max_conditions}."
        )
        if baseline := self.points[0].evaluation.baseline.text(self.measure):
            note += f" The baseline scores {baseline}."
        if self.left_out:
            caps = ", ".join(map(str, self.left_out))
            note += f" Left out, as some fit could not meet the floor: {caps}."
        header = ["Max conditions", *titles, "Rules", "Conditions"]
        title = f"{metric.heading} against size"
        return [ResultTable(title, header, rows, note, n_labels=0)]

    def records(self) -> list[dict[str, Any]]:
        """One for each size, with the text of its rule file."""
        first = self.points[0].evaluation
        usual = first.usual_measure
        others = [*self._measures, *first.measures.usual]
        return [
            {
                "max_conditions": point.max_conditions,
                usual: point.evaluation.mean(usual),
                f"{usual}_std": point.evaluation.std(usual),
                **{name: point.evaluation.mean(name) for name in others},
                "rules": len(point.rules),
                "conditions": point.rules.n_conditions,
                "model": str(point.rules),
            }
            for point in self.points
        ]


def size_curve(
    X: Any,
    y: Any = None,
    *,
    estimator: RuleEstimator | None = None,
    sizes: Iterable[int] | None = None,
    cv: Any = 10,
    measure: str | None = None,
    **running: Unpack[Running],
) -> SizeCurve:
    """Validate a learner under each of `sizes` as its `max_conditions`.

    The `estimator` is a colony or a scorecard, for any kind of target; by default a
    ColonyClassifier. Its other settings hold, but its `detail`, if left at the default, becomes 8.
    By default the sizes are up to ten round numbers that reach the longest model it would learn,
    and `measure` is the one that it was asked to serve.
    """
    learner = _generous(estimator)
    data = Dataset.of(X, y, learner)
    if measure is not None:
        metric_named(measure, data)
    splits = splits_of(data, cv)
    if sizes is None:
        with stage(0, 0):
            [longest] = _fitted_on_all([learner], data, **running)
        sizes = round_sizes(_pinned_size(longest), longest.rules_.n_conditions, MOST_SIZES)
    points, left_out = _by_cap(learner, sizes, partial(_points, data, splits, **running))
    first, *_ = found = tuple(points.values())
    return SizeCurve(found, left_out, measure or first.evaluation.measure)


def validated_sizes(
    estimator: RuleEstimator,
    data: Dataset,
    sizes: Iterable[int],
    cv: int,
    **running: Unpack[Running],
) -> dict[int, Evaluation]:
    """Those of a `size_curve`, without its models of all the rows."""
    study = partial(_evaluations, data, splits_of(data, cv), **running)
    return _by_cap(_generous(estimator), sizes, study)[0]


def _by_cap(
    learner: RuleEstimator, sizes: Iterable[int], study: Callable[[Capped], dict[int, Found]]
) -> tuple[dict[int, Found], tuple[int, ...]]:
    """What `study` finds, and the caps under which it failed."""
    caps = _checked(sizes)
    # Under a floor the caps go one by one, as a small model may be unable to meet it.
    has_floor = any(getattr(learner, name, None) for name in ("min_precision", "min_recall"))
    batches = [[cap] for cap in caps] if has_floor else [caps]
    found, failures = dict[int, Found](), {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*No rule beats", AntrulesWarning)  # the curve shows it
        for done, batch in enumerate(batches):
            learners = {cap: clone(learner).set_params(max_conditions=cap) for cap in batch}
            try:
                with stage(done / len(batches), (done + 1) / len(batches)):
                    found |= study(learners)
            except AntrulesError as error:
                failures[batch[-1]] = error
    if not found:
        raise failures[caps[-1]]
    return found, tuple(failures)


def _evaluations(
    data: Dataset, splits: list[Split], learners: Capped, **running: Unpack[Running]
) -> dict[int, Evaluation]:
    plan = {cap: fits_of(learner, data, splits) for cap, learner in learners.items()}
    return evaluate_all(plan, **running)


def _points(
    data: Dataset, splits: list[Split], learners: Capped, **running: Unpack[Running]
) -> dict[int, CurvePoint]:
    share = len(splits) / (len(splits) + 1)
    with stage(0, share):
        evaluations = _evaluations(data, splits, learners, **running)
    with stage(share, 1):
        models = _fitted_on_all(learners.values(), data, **running)
    return {
        cap: CurvePoint(cap, model.rules_, evaluations[cap])
        for cap, model in zip(learners, models, strict=True)
    }


def _fitted_on_all(
    learners: Iterable[RuleEstimator], data: Dataset, **running: Unpack[Running]
) -> list[RuleEstimator]:
    whole = Split(np.arange(len(data)), np.arange(1))  # its score is not used
    with warnings.catch_warnings(action="ignore", category=Caution):  # the validation says them
        results = run([FitTask(learner, data, whole) for learner in learners], keep=True, **running)
    return [result.model for result in results]


def can_cap(estimator: Any) -> bool:
    return isinstance(estimator, RuleEstimator) and "max_conditions" in estimator.get_params()


def _generous(estimator: Any) -> RuleEstimator:
    learner = ColonyClassifier() if estimator is None else estimator
    if not can_cap(learner):
        raise AntrulesError(
            f"Only colonies and scorecards have a cap on their size, not {type(learner).__name__}. "
            "Use sweep to vary another learner's parameters."
        )
    if "detail" in learner.get_params() and learner.detail == type(learner)().detail:
        return clone(learner).set_params(detail=GENEROUS_DETAIL)
    return learner


def _pinned_size(fitted: RuleEstimator) -> int:
    if fitted.pinned is None:
        return 0
    model = fitted.rules_
    parse = parse_rules if model.form == "list" else parse_terms
    return sum(rule.size for rule in parse(str(fitted.pinned), model.columns, model.target))


def round_sizes(least: int, most: int, count: int) -> list[int]:
    """`count` sizes that grow by about equal factors. They repeat if the span is narrow."""
    first, last = np.searchsorted(_ROUND_SIZES, [least, max(least, most)])
    return _ROUND_SIZES[np.linspace(first, last, count).round().astype(int)].tolist()


def _checked(sizes: Iterable[int]) -> list[int]:
    given = list(sizes)
    if not given or not all(isinstance(size, Integral) and size >= 1 for size in given):
        raise AntrulesError(f"Sizes must be whole numbers of conditions from 1 up, not {given}.")
    return sorted(set(map(int, given)))
