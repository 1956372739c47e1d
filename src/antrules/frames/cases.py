"""Rows with their roles: what every learner, pass and measure is given."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.codings import AMOUNTS, CLASSES, Coding, coding_of
from antrules.frames.columns import Label, Target
from antrules.frames.labels import find_class
from antrules.frames.table import Table
from antrules.frames.weights import WeightSums, read_weights

# The columns that are neither inputs, outcomes nor weights. They travel with their rows by name.
Role = Literal["groups", "times"]
ROLES: tuple[Role, ...] = get_args(Role)
T = TypeVar("T")
ClassWeight = dict[Label, float] | str | None

UNLABELLED = Target("", ("any",))  # rows without outcomes count as if all were of one class
NO_ROLES = Table.unread(())


def _checked_table(X: object) -> Table:
    table = Table.of(X)
    table.require_distinct_names()
    shape = (table.n_rows, len(table.names))
    for size, what in zip(shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise AntrulesError(
                f"Found 0 {what}(s) (shape={shape}) while a minimum of 1 is required."
            )
    return table


@dataclass(frozen=True)
class Cases:
    """Rows, of which each has inputs, an outcome, a weight and perhaps further roles."""

    table: Table  # the columns that rules may test
    target: Target
    y: np.ndarray  # each row's outcome: its class's index, its amount, or a record of several parts
    strata: np.ndarray  # what samples, folds and bins keep apart: classes, or bands of amounts
    n_strata: int
    weights: np.ndarray | None = None  # None if all are 1
    roles: Table = NO_ROLES  # a column for each `Role` that these rows have
    is_sample: bool = False  # the weights say what a row stands for, and count no further cases

    @classmethod
    def of(
        cls,
        X: object,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        coding: Coding = CLASSES,
        **roles: ArrayLike,
    ) -> "Cases":
        """Rows to learn from, as a user gives them."""
        table, (target, outcomes) = _checked_table(X), coding.read(y)
        further = Table.of_columns(roles, table.n_rows)
        cases = cls.coded(table, coding.learnable(target), outcomes, roles=further)
        return cases.weighted(read_weights(sample_weight, table.n_rows))

    @classmethod
    def of_amounts(cls, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "Cases":
        return cls.of(X, y, sample_weight, AMOUNTS)

    @classmethod
    def coded(
        cls,
        table: Table,
        target: Target,
        y: np.ndarray,
        weights: np.ndarray | None = None,
        roles: Table = NO_ROLES,
    ) -> "Cases":
        """From outcomes and weights that have been read already."""
        if len(y) != table.n_rows:
            raise AntrulesError(f"There are {table.n_rows} rows but {len(y)} labels.")
        coding = coding_of(target)
        n_strata = len(coding.stratum_names(target))
        return cls(table, target, y, coding.strata(y), n_strata, weights, roles)

    @classmethod
    def unlabelled(
        cls, table: Table, weights: np.ndarray | None = None, roles: Table = NO_ROLES
    ) -> "Cases":
        return cls.coded(table, UNLABELLED, np.zeros(table.n_rows, np.int8), weights, roles)

    @property
    def coding(self) -> Coding:
        return coding_of(self.target)

    @property
    def is_labelled(self) -> bool:
        return self.target != UNLABELLED

    @property
    def n_classes(self) -> int:
        """Any other kind of target counts as one class."""
        return len(self.target.classes) or 1

    def labels(self) -> np.ndarray:
        """The outcomes as a user would give them."""
        return self.coding.labels(self.target, self.y)

    def role(self, name: Role) -> np.ndarray | None:
        position = self.roles.positions.get(name)
        return None if position is None else self.roles.cells(position).plain()

    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def squares(self) -> np.ndarray | None:
        """Each row's part in a variance. Some rows are worth weight² / squares cases (Kish)."""
        return self.weights**2 if self.is_sample and self.weights is not None else self.weights

    def row_squares(self) -> np.ndarray:
        return self.row_weights() if self.squares is None else self.squares

    def quantiles(self, levels: list[float]) -> np.ndarray:
        return np.quantile(self.y, levels, weights=self.weights, method="inverted_cdf")

    def aligned(self, target: Target) -> "Cases":
        """In the terms of a known target, which gains any classes that only these rows have."""
        if not self.is_labelled or self.target == target:
            return self
        target, y = self.coding.aligned(target, self.target, self.y)
        cases = Cases.coded(self.table, target, y, self.weights, self.roles)
        return replace(cases, is_sample=self.is_sample)

    def in_bands(self, n: int = 8) -> "Cases":
        """With at most `n` bands of the amounts, about equally full, as the strata."""
        if (edges := self.coding.band_edges(self.y, n)) is None:
            return self
        bands = edges.searchsorted(self.y).astype(np.int32)
        return replace(self, strata=bands, n_strata=len(edges) + 1)

    def class_totals(self) -> np.ndarray:
        if self.weights is None:
            return self._rows_by_class.astype(np.float64)
        return np.bincount(self.strata, self.weights, self.n_strata).astype(np.float64)

    def rows_by_class(self) -> np.ndarray:
        return self._rows_by_class.copy()

    @cached_property
    def _rows_by_class(self) -> np.ndarray:
        # In blocks, because bincount would copy all the strata to 64 bits.
        blocks = (self.strata[at : at + 2**18] for at in range(0, len(self.strata), 2**18))
        counts = (np.bincount(block, minlength=self.n_strata) for block in blocks)
        return sum(counts, np.zeros(self.n_strata, np.int64))

    def remembered(self, derive: Callable[..., T], *arguments: Hashable) -> T:
        """`derive(self, *arguments)`, worked out once, as the rows never change."""
        derived = vars(self).setdefault("_derived", {})
        if (key := (derive, *arguments)) not in derived:
            derived[key] = derive(self, *arguments)
        return derived[key]

    def take(self, rows: np.ndarray | slice) -> "Cases":
        """By positions, a mask or a rising slice."""
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = np.arange(len(self.y))[rows]
        return replace(
            self,
            table=self.table.take(rows),
            y=self.y[rows],
            strata=self.strata[rows],
            weights=None if self.weights is None else self.weights[rows],
            roles=self.roles.take(rows),
        )

    def weighted(self, weights: np.ndarray | None) -> "Cases":
        """The same rows under other weights. Rows of weight zero are gone, as if never given."""
        if weights is None or (weights == 1).all():
            return self if self.weights is None else replace(self, weights=None)
        if weights.all():
            return replace(self, weights=weights)
        kept = np.flatnonzero(weights)
        return self.take(kept).weighted(weights[kept])

    def class_index(self, label: Label) -> int:
        """Find a class by its label, or by the label's text as typed on a command line."""
        return find_class(label, self.target)

    def class_factors(self, class_weight: ClassWeight, totals: np.ndarray) -> np.ndarray:
        """How much a row of each class counts. `class_weight` is as in scikit-learn."""
        factors = np.ones(self.n_classes)
        if class_weight == "balanced":
            np.divide(totals.mean(), totals, out=factors, where=totals > 0)
        elif isinstance(class_weight, dict):
            for label, factor in class_weight.items():
                factors[self.class_index(label)] = factor
        if not (np.isfinite(factors).all() and factors.min() >= 0 and factors @ totals > 0):
            raise AntrulesError("Class weights must be zero or more, and not all zero.")
        return factors

    def with_class_weights(self, class_weight: ClassWeight) -> "Cases":
        """Class weights add no evidence, so the result sums to the effective sample size."""
        if class_weight is None:
            return self
        factors = self.class_factors(class_weight, self.class_totals())[self.y]
        if self.weights is None:
            return self.weighted(WeightSums.of(factors).scaled(factors, relative=True))
        scale = (self.weights @ factors) / (self.weights @ np.square(factors))
        return self.weighted(self.weights * factors * scale)
