"""A labelled table, with what decides how it may be split."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, is_regressor

from antrules.errors import AntrulesError
from antrules.frames.amounts import read_amounts
from antrules.frames.columns import Label, Target
from antrules.frames.labels import as_classes, read_labels, read_weights
from antrules.frames.scalars import category_text
from antrules.frames.table import Table
from antrules.model.matching.lazy import is_dask_frame


@dataclass(frozen=True, eq=False)
class Truth:
    """The right answers for some rows."""

    classes: tuple[Label, ...]  # empty for amounts
    values: np.ndarray  # indices into them, or amounts
    weights: np.ndarray | None
    is_sample: bool = False  # the weights say what a row stands for, and count no further cases

    @property
    def squares(self) -> np.ndarray | None:
        """Each row's part in a variance. Some rows are worth weight² / squares cases (Kish)."""
        return self.weights**2 if self.is_sample and self.weights is not None else self.weights

    @property
    def totals(self) -> np.ndarray:
        """The (weighted) rows of each class."""
        return np.bincount(self.values, self.weights, len(self.classes))

    def quantiles(self, levels: list[float]) -> np.ndarray:
        return np.quantile(self.values, levels, weights=self.weights, method="inverted_cdf")

    def take(self, rows: np.ndarray | slice) -> "Truth":
        weights = None if self.weights is None else self.weights[rows]
        return Truth(self.classes, self.values[rows], weights, self.is_sample)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A labelled table, with what decides how it may be split.

    Every study takes one in the place of `X, y`. Give at most one of `groups`, `times` and `test`.

    Parameters
    ----------
    X : table
        A pandas, polars or Arrow table, or a two-dimensional array. Of a Dask frame, a study
        takes a bounded sample to learn from; the columns below are then Dask series.
    y : column
        Each row's target.
    sample_weight : column, optional
        Each row's weight. Weights reach the learner, the measures and the baseline.
    groups : column, optional
        Rows that share a value stay on one side of every split.
    times : column, optional
        Dates, timestamps or numbers. Test rows always come after their training rows.
    test : Dataset, optional
        The test rows, which are never sampled. There is then no split.
    is_amount : bool, default=False
        Whether `y` holds amounts. A study sets this itself when its learner is a regressor.
    is_sampled : bool, default=False
        Whether these are only some of a longer table's rows. A study sets this itself.

    Attributes
    ----------
    classes : tuple
        The labels in order, followed by any that only the given test rows have.

    Examples
    --------
    >>> data = Dataset([[1], [2], [3], [4]], ["no", "yes", "no", "yes"], groups=[7, 7, 8, 8])
    >>> len(data), data.classes
    (4, ('no', 'yes'))
    """

    X: Any
    y: Any
    sample_weight: Any = field(default=None, kw_only=True)
    groups: Any = field(default=None, kw_only=True)
    times: Any = field(default=None, kw_only=True)
    test: "Dataset | None" = field(default=None, kw_only=True)
    is_amount: bool = field(default=False, kw_only=True)
    is_sampled: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        ways = [name for name in ("groups", "times", "test") if getattr(self, name) is not None]
        if len(ways) > 1:
            raise AntrulesError(f"Rows can be split by {ways[0]} or by {ways[1]}, but not by both.")
        if is_dask_frame(self.X):  # its lengths are checked when it is read
            return
        n_rows = self.X.n_rows if isinstance(self.X, Table) else _length(self.X)
        for name, column in (("labels", self.y), ("groups", self.groups), ("times", self.times)):
            if column is not None and len(column) != n_rows:
                raise AntrulesError(f"There are {n_rows} rows but {len(column)} {name}.")
        if not n_rows:
            raise AntrulesError("The table has no rows.")

    @classmethod
    def of(cls, X: Any, y: Any = None, learner: Any = None, whole: bool = False) -> "Dataset":
        """From a Dataset, a pair (X, y), or X and y. For a regressor, the targets are amounts.

        A Dask frame is sampled, unless it is wanted `whole`.
        """
        if y is not None:
            data = cls(X, y)
        elif isinstance(X, tuple) and len(X) == 2:
            data = cls(*X)
        elif isinstance(X, Dataset):
            data = X
        else:
            raise AntrulesError("The labels are missing. Give X and y, or a Dataset.")
        data = data.as_amounts() if predicts_amounts(learner) else data
        if is_dask_frame(data.X) or is_dask_frame(data.tested.X):
            from antrules.experiments.long_tables import in_memory

            return in_memory(data, whole)
        return data

    def as_amounts(self) -> "Dataset":
        if self.is_amount and self.tested.is_amount:
            return self
        return replace(
            self, is_amount=True, test=None if self.test is None else self.test.as_amounts()
        )

    def __len__(self) -> int:
        return len(self.y)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "table"}

    @cached_property
    def table(self) -> Table:
        return Table.of(self.X)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Checked, but on the caller's scale: each learner reads its share in its own way."""
        if read_weights(self.sample_weight, len(self)) is None:
            return None
        return np.asarray(self.sample_weight, np.float64)

    @cached_property
    def _labels(self) -> tuple[Target, np.ndarray]:
        return (read_amounts if self.is_amount else read_labels)(self.y)

    @property
    def targets(self) -> np.ndarray:
        """Each row's index into `classes`, or its amount."""
        return self._labels[1]

    @property
    def codes(self) -> np.ndarray:
        """Each row's index into `classes`; 0 for amounts."""
        return np.zeros(len(self), np.int8) if self.is_amount else self.targets

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """The labels in order, followed by any that only the given test rows have."""
        own = self._labels[0].classes
        if self.test is None or self.is_amount:
            return own
        known = set(map(category_text, own))
        new = tuple(label for label in self._test_labels if category_text(label) not in known)
        if len(new) == len(self.test.classes):
            raise AntrulesError(
                f"The test rows share no class with the training rows: they have {new[0]!r}, "
                f"and the training rows have {own[0]!r}. Spell the labels alike in both."
            )
        return own + new

    @cached_property
    def _test_labels(self) -> list[Label]:
        return as_classes(self.tested._labels[0].classes, self._labels[0])

    @property
    def tested(self) -> "Dataset":
        """The table that holds the test rows."""
        return self if self.test is None else self.test

    @property
    def truth(self) -> Truth:
        return Truth(self.classes, self.targets, self.weights)

    @cached_property
    def test_truth(self) -> Truth:
        """Of the rows of `tested`, with indices into this table's `classes`."""
        values = self.tested.targets
        if self.test is not None and not self.is_amount:
            values = codes_of(self._test_labels, self.classes)[values]
        return Truth(self.classes, values, self.tested.weights)

    def take(self, rows: np.ndarray, as_table: bool) -> Any:
        """Some rows: as a view for our own learners, or else in the caller's kind of frame."""
        if isinstance(self.X, Table) and not as_table:
            raise AntrulesError("Only antrules' learners take a Dask frame. Compute it first.")
        return self.table.take(rows) if as_table else take_rows(self.X, rows)

    def labels(self, rows: np.ndarray) -> Any:
        return take_rows(self.y, rows)


def codes_of(labels: Any, classes: tuple[Label, ...]) -> np.ndarray:
    """Indices into `classes`. A label is found by its text, so 1 and "1" are the same."""
    index = {category_text(label): code for code, label in enumerate(classes)}
    try:
        return np.array([index[category_text(label)] for label in labels], np.intp)
    except KeyError as unknown:
        raise AntrulesError(f"{unknown} is not a class. Is the learner a classifier?") from None


def predicts_amounts(learner: Any) -> bool:
    if isinstance(learner, BaseEstimator):
        return bool(is_regressor(learner))
    return getattr(learner, "is_amount", False) is True


def selected(table: Table, names: list[str]) -> Table:
    positions = [table.positions[name] for name in names]
    return Table(names, table.n_rows, lambda place: table.cells(positions[place]), table.named)


def take_rows(values: Any, rows: np.ndarray) -> Any:
    """Some rows of a frame, array, column or list, in the same kind of container."""
    if isinstance(values, list | tuple | range):
        return [values[row] for row in rows]
    if isinstance(values, pa.Table | pa.RecordBatch | pa.Array | pa.ChunkedArray):
        return values.take(rows)
    return getattr(values, "iloc", values)[rows]


def _length(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)
