"""Summing rows column by column, and recording those sums as a model's profile."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self, TypeVar

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.columns import FEWEST_ROWS_NAMED, Kind
from antrules.frames.passes import InMemory, Passes
from antrules.model.base import Model
from antrules.model.inspection.column_bins import Conformed, column_bins, conformed
from antrules.model.inspection.judges import judge_of
from antrules.model.matching.conforming import Quantities
from antrules.model.profiles import ColumnProfile, Profile
from antrules.stats.metrics import Sums, added
from antrules.stats.ranking import share_of
from antrules.stats.rounding import significant

M = TypeVar("M", bound=Model)
_MOST_ROWS_AT_A_FIT = 2**14  # of each class; more would slow a fit, and move no share by 1%


class Evidence(NamedTuple):
    """What some weighted rows are worth in a test. Both have an entry for each class, or one."""

    rows: np.ndarray
    squares: np.ndarray  # of the weights of independent cases

    @classmethod
    def of_counts(cls, model: Model) -> Self:
        """Of the rows that a model has counted. Without a profile, each is taken for a case."""
        rows = np.array(model.overall if model.target.classes else [model.n_rows], np.float64)
        cases = model.profile.cases if model.profile else ()
        return cls(rows, share_of(rows**2, np.array(cases)) if len(cases) == len(rows) else rows)

    @property
    def cases(self) -> np.ndarray:
        """By Kish's formula."""
        return share_of(self.rows**2, self.squares)

    @property
    def all_cases(self) -> float:
        return float(self.rows.sum() ** 2 / self.squares.sum())

    @property
    def worth(self) -> float:
        """How much of a case one row is, on average."""
        return float(self.rows.sum() / self.squares.sum())

    @property
    def weights(self) -> np.ndarray:
        """How many rows one case stands for."""
        return np.divide(self.squares, self.rows, out=np.ones(len(self.rows)), where=self.rows > 0)


def _classes(model: Model, cases: Cases) -> np.ndarray:
    """Rows without one of the model's classes count as the first."""
    if not (model.target.classes and cases.is_labelled):
        return np.zeros(len(cases.y), np.intp)
    return np.multiply(cases.y, cases.y < len(model.target.classes), dtype=np.intp)


def are_sampling_weights(model: Model, cases: Cases) -> bool:
    """Whole weights count rows, unless there is just one to a class, as after undersampling."""
    if cases.weights is None or cases.is_sample:
        return cases.is_sample
    distinct = np.unique(cases.weights[cases.weights > 0])
    return bool((distinct % 1).any()) or 1 < len(distinct) <= len(model.target.classes)


def weight_sums(model: Model, cases: Cases) -> np.ndarray:
    """The fields of an `Evidence`."""
    weights = cases.row_weights()
    squares = weights**2 if cases.is_sample else weights
    classes, n_classes = _classes(model, cases), len(model.target.classes) or 1
    return np.array([np.bincount(classes, each, n_classes) for each in (weights, squares)])


def column_sums(model: Model, cases: Cases, columns: dict[str, Conformed]) -> Sums:
    """For each column: its rows by bin, those with unseen values, and the sizes of its numbers."""
    sums, weights = {}, cases.row_weights()
    for bins in model.remembered(column_bins):
        name, cells = bins.column.name, columns[bins.column.name]
        sums[f"bins {name}"] = np.bincount(bins.places(cells), weights, bins.n_bins)
        if bins.unseen_region is not None:
            is_unseen = cells == bins.unseen_region
            sums[f"unseen {name}"] = weights[is_unseen].sum()
        if isinstance(cells, Quantities) and bins.column.kind == Kind.NUMBER:
            sums[f"sizes {name}"] = _size_sums(cells, weights)
    return sums


def _size_sums(cells: Quantities, weights: np.ndarray) -> np.ndarray:
    """Of the numbers that have a logarithm: the rows, their weight, its sum and its squares."""
    sizes = np.abs(cells.values.astype(np.float64, copy=False))
    is_known = (sizes > 0) & (sizes < np.inf) & ~cells.missing()
    if np.count_nonzero(is_known) < len(sizes):
        known = is_known.nonzero()[0]
        sizes, weights = sizes.take(known), weights.take(known)
    logs = np.log(sizes, sizes)
    weighted = weights * logs
    return np.array([np.count_nonzero(weights > 0), weights.sum(), weighted.sum(), weighted @ logs])


def typical_size(sums: Sums, name: str) -> tuple[float, float] | None:
    """The `typical` and `spread` of a column. Those of a few rows would give their values away."""
    listed, rows, logs, squares = sums.get(f"sizes {name}", (0, 0, 0, 0))
    if listed < FEWEST_ROWS_NAMED:
        return None
    return float(np.exp(logs / rows)), float(max(squares / rows - (logs / rows) ** 2, 0) ** 0.5)


def profiled(model: M, passes: Passes) -> M:
    """A counted model, with the profile of the rows that it counted."""
    names = [column.name for column in model.columns]
    if not names or model.version < 2:
        return model
    sums = added(passes.map(partial(_sums, model), names))
    columns = []
    for name in names:
        rows = sums[f"bins {name}"]
        shares = tuple(round(share, 4) for share in (rows / rows.sum()).tolist())
        size = typical_size(sums, name)
        figures = () if size is None else (significant(size[0], 3), round(size[1], 2))
        columns.append(ColumnProfile(name, shares, *figures))
    cases = Evidence(*sums["weights"]).cases
    measures = _skill(model, sums) if cases.sum() >= FEWEST_ROWS_NAMED else ()
    whole = tuple(max(1, round(n)) for n in cases.tolist())
    return replace(model, profile=Profile(whole, measures, tuple(columns)))


def _skill(model: Model, sums: Sums) -> tuple[tuple[str, float], ...]:
    judge = judge_of(model)
    skill = judge.figures(sums).get(judge.skill)
    return () if skill is None else ((judge.skill, significant(skill, 4)),)


def profiled_on_sample(model: M, sample: Cases, weights: np.ndarray) -> M:
    """Each row of the `sample` is an independent case, and stands for its `weights` of a table."""
    rates = np.minimum(1, _MOST_ROWS_AT_A_FIT / np.maximum(sample.rows_by_class(), 1))
    sample = replace(sample, weights=weights, is_sample=True)
    if rates.min() < 1:
        draws = np.random.default_rng(0).random(len(weights))
        kept = (draws < rates.take(sample.strata)).nonzero()[0]
        sample = sample.take(kept)
        sample = replace(sample, weights=weights.take(kept) / rates.take(sample.strata))
    return profiled(model, InMemory(sample))


def _sums(model: Model, cases: Cases) -> Sums:
    cases = replace(cases.aligned(model.target), is_sample=are_sampling_weights(model, cases))
    sums = column_sums(model, cases, conformed(model, cases.table))
    bare = replace(model, interval=None) if model.interval else model  # skill needs no bounds
    return sums | judge_of(bare).row_sums(cases) | {"weights": weight_sums(model, cases)}
