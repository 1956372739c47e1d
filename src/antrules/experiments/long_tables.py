"""Studies of a Dask frame or a folder, on the bounded sample that a learner would search.

Rare classes are sampled more densely, and weights undo that, so every figure estimates the whole
table's. A table that fits into the sample is taken whole. So are rows that are given as the test,
and those that a finished model is scored on.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesWarning
from antrules.experiments.data import Dataset, selected
from antrules.frames.labels import label_array
from antrules.frames.table import Table
from antrules.model.matching.lazy import aligned_series, is_dask_frame, map_aligned
from antrules.partitioned.sample import PartitionedSample


def in_memory(data: Dataset, whole: bool) -> Dataset:
    """Of any Dask frames: all the test rows, and of the others a sample unless `whole`."""
    test = None if data.test is None else in_memory(data.test, whole=True)
    if is_dask_frame(data.X):
        data = _gathered(data) if whole else _sampled(data)
    return replace(data, test=test)


def _gathered(data: Dataset) -> Dataset:
    from dask.dataframe.dispatch import concat

    roles = [r for r in ("y", "sample_weight", "groups", "times") if getattr(data, r) is not None]
    series = {role: aligned_series(data.X, getattr(data, role), role) for role in roles}
    parts = map_aligned(_by_role, data.X, series)
    columns = {role: concat([part[role] for part in parts]) for role in ("X", *roles)}
    return replace(data, **columns)


def _by_role(_: int, X: Any, **series: Any) -> dict[str, Any]:
    return {"X": X, **series}


def _sampled(data: Dataset) -> Dataset:
    from antrules.partitioned.dask_frame import DaskFrame

    X, aside = data.X, {}
    for role in ("groups", "times"):
        if (series := getattr(data, role)) is not None:
            aside[role] = f"({role})"
            X = X.assign(**{aside[role]: aligned_series(X, series, role)})
    frame = DaskFrame(X, data.y, data.sample_weight, data.is_amount)
    return dataset_of(PartitionedSample(frame), aside, data.test is not None)


def dataset_of(sampled: PartitionedSample, aside: dict[str, str], has_test: bool) -> Dataset:
    """`aside` names the column that holds the "groups" or the "times", which is no input."""
    sample, weights = sampled.sample, sampled.sample.weights
    if is_sampled := bool((sampled.rates < 1).any()):
        what = "models" if has_test else "figures"
        warnings.warn(
            f"The {what} come from a sample of {len(sample.y):,} of the "
            f"{sampled.label_counts.rows.total():,} rows, weighted to stand for them all.",
            AntrulesWarning,
            stacklevel=6,
        )
        if np.ptp(sampled.rates):
            weights = (1 if weights is None else weights) / sampled.rates[sample.classes]
    classes, table = sample.target.classes, sample.table
    y = label_array(classes)[sample.classes] if classes else sample.y
    X = selected(table, [name for name in table.names if name not in aside.values()])
    groups, times = (_values(table, aside[r]) if r in aside else None for r in ("groups", "times"))
    data = Dataset(X, y, sample_weight=weights, groups=groups, times=times)
    return replace(data, is_amount=not classes, is_sampled=is_sampled)


def _values(table: Table, name: str) -> np.ndarray:
    cells = table.cells(table.positions[name])
    if cells.is_coded:
        return np.array([*cells.categories, None], object)[cells.values]
    return cells.values if cells.holes is None else np.where(cells.holes, np.nan, cells.values)
