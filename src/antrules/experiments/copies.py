"""Telling rows that are copies of each other from rows that are alike by chance.

In a table of a few yes-or-no columns, different cases often have the same values, and a fair test
includes them. In a table of measurements, the same values mean the same case.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.stats import binom

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.experiments.data import Dataset
from antrules.frames.cells import Cells
from antrules.frames.identifiers import is_identifier
from antrules.frames.repeats import digests
from antrules.frames.table import Table
from antrules.model.text.words import rows_text

CHANCE_COPIES = 0.01  # a row is distinctive if chance would give fewer copies of it than this
LEAST_AGREEMENT = 0.9  # copies share their label, while cases that are merely alike often do not
SIGNIFICANCE = 1e-4
LEAST_OVERLAP = 0.1  # the share of test rows that must equal training rows to show an overlap
FEWEST_PATTERNS = 12  # that must all recur a multiple of k times to show k-fold copying


def keeping_copies_together(data: Dataset) -> Dataset:
    """The same rows, grouped so that no split parts a row from its copy, if not grouped already."""
    if data.groups is not None or data.times is not None or data.test is not None:
        return data
    try:
        rows = _Rows([data.table], [n for n in data.table.names if not _names_rows(data, n)])
    except (AntrulesError, TypeError):  # input that only another library's learner can read
        return data
    if rows.sizes.max() == 1:
        return data
    labels = _numbered(data.cases.y)
    originals = _originals_of_multiples(rows.pattern, labels, data.cases.strata)
    groups = np.where(rows.copied(labels), -1 - rows.pattern, originals)
    return data if (groups == np.arange(len(data))).all() else replace(data, groups=groups)


def _originals_of_multiples(
    pattern: np.ndarray, labels: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """For each row, the row that it is a copy of, or itself.

    Where every row of a class occurs a multiple of k times, the class was copied k-fold, however
    common its values are.
    """
    key = pattern * (labels.max() + 1) + labels
    order = np.argsort(key, kind="stable")
    _, starts, sizes = np.unique(key[order], return_index=True, return_counts=True)
    pattern_classes = classes[order[starts]]
    factors = np.zeros(classes.max() + 1, np.intp)
    np.gcd.at(factors, pattern_classes, sizes)
    factors[np.bincount(pattern_classes, minlength=len(factors)) < FEWEST_PATTERNS] = 1
    place = np.arange(len(key))
    originals = np.empty_like(place)
    originals[order] = order[place - (place - np.repeat(starts, sizes)) % factors[classes[order]]]
    return originals


@dataclass(frozen=True, eq=False)
class Overlap:
    """Masks over the test rows, of which at most one holds for a row."""

    copies: np.ndarray  # surely the same case as a training row
    suspects: np.ndarray  # equal to one, identifiers aside, in values too rare for chance
    alike: np.ndarray  # equal to one, as chance explains

    @classmethod
    def of(cls, training: Dataset, test: Dataset, may_overlap: bool = True) -> "Overlap":
        """Two parts of one table cannot overlap, so their equal rows are merely alike."""
        tables, n = [training.table, test.table], len(training)
        shared = [name for name in training.table.names if name in test.table.positions]
        identifiers = [name for name in shared if _names_rows(training, name)]
        outcomes = replace(training, groups=None, times=None, test=test).test_cases.y
        rows = _Rows(tables, [name for name in shared if name not in identifiers])
        equal = rows.in_first(n)[n:] > 0
        copies = suspects = np.zeros(len(test), bool)
        if may_overlap and equal.any():
            labels = _numbered(np.concatenate([training.cases.y, outcomes]))
            whole = _Rows(tables, shared, labels)
            same = whole.in_first(n)[n:] > 0
            if identifiers:  # two files may both count from 1, but then their other values differ
                named = np.count_nonzero(_Rows(tables, identifiers).in_first(n)[n:])
                copies = same & ((same.sum() >= LEAST_AGREEMENT * named) | rows.copied(labels)[n:])
            elif whole.overlaps(n):
                copies = same
            # Among thousands of rows, a few rare ones are equal by chance too.
            chance = CHANCE_COPIES / (1 if rows.shares_too_many(n) else len(test))
            suspects = equal & ~copies & rows.copied(labels, chance)[n:]
        return cls(copies, suspects, equal & ~copies & ~suspects)

    def new_rows(self) -> np.ndarray:
        if self.copies.all():
            raise AntrulesError(
                "Every test row is also a training row, so none is held out. Test on rows that "
                "the rules were not learned from."
            )
        return np.flatnonzero(~self.copies)

    def warn(self) -> None:
        if count := int(self.copies.sum()):
            message = f"Left out of the test, as also in the training table: {rows_text(count)}."
            warnings.warn(message, AntrulesWarning, stacklevel=5)
        if count := int(self.suspects.sum()):
            message = (
                f"Kept in the test, though their values equal a training row's: {rows_text(count)}."
                " If those are the same cases, remove them, or the figures will flatter."
            )
            warnings.warn(message, AntrulesWarning, stacklevel=5)


def new_test_rows(data: Dataset) -> np.ndarray:
    """The rows of the given test table, but for those that are surely training rows."""
    try:
        overlap = Overlap.of(data, data.tested)
    except TypeError:  # input that only another library's learner can read
        return np.arange(len(data.tested))
    rows = overlap.new_rows()
    overlap.warn()
    return rows


def _numbered(y: np.ndarray) -> np.ndarray:
    """From 0, alike for equal outcomes. Sorting whole records of several parts would be slow."""
    numbers = np.zeros(len(y), np.intp)
    for part in [y[name] for name in y.dtype.names] if y.dtype.names else [y]:
        values, places = np.unique(part, return_inverse=True)
        numbers = np.unique(numbers * len(values) + places, return_inverse=True)[1]
    return numbers


def _names_rows(data: Dataset, name: str) -> bool:
    cells = data.table.cells(data.table.positions[name])
    all_differ = cells.is_coded and len(data) > 1 and np.bincount(cells.values + 1).max() == 1
    return bool(all_differ or is_identifier(name, cells))


class _Rows:
    """The rows of several tables, one after another. Equal rows have the same `pattern`."""

    def __init__(
        self, tables: list[Table], names: list[str], labels: np.ndarray | None = None
    ) -> None:
        self._tables, self._names = tables, names
        targets = [] if labels is None else [labels.astype(np.uint64)]
        digest = digests(chain(self._columns(), targets), sum(table.n_rows for table in tables))
        _, self.pattern, self.sizes = np.unique(digest, return_inverse=True, return_counts=True)

    def _columns(self) -> Iterator[np.ndarray]:
        for name in self._names:
            parts = [table.cells(table.positions[name]) for table in self._tables]
            if len({(part.is_coded, part.values.dtype.kind == "M") for part in parts}) == 1:
                yield _as_words(parts)

    def in_first(self, n: int) -> np.ndarray:
        """For each row, how many of the first n rows equal it."""
        return np.bincount(self.pattern[:n], minlength=len(self.sizes))[self.pattern]

    def shares_too_many(self, n: int) -> bool:
        """Whether more of the rest equal one of the first n rows than chance explains."""
        in_first = self.in_first(n)
        # By chance, a new row equals a training row about as often as one of those equals another.
        chance = (np.count_nonzero(in_first[:n] > 1) + 3) / (n + 3)
        n_equal = np.count_nonzero(in_first[n:])
        return bool(binom.sf(n_equal - 1, len(in_first) - n, chance) < SIGNIFICANCE)

    def overlaps(self, n: int) -> bool:
        """Whether the rest repeats a good part of the first n rows."""
        in_first = self.in_first(n)
        same_table = n >= FEWEST_PATTERNS and np.array_equal(2 * in_first, self.sizes[self.pattern])
        return same_table or (
            float(np.mean(in_first[n:] > 0)) >= LEAST_OVERLAP and self.shares_too_many(n)
        )

    def copied(self, labels: np.ndarray, chance: float = CHANCE_COPIES) -> np.ndarray:
        """The rows that equal another although their values are too rare for that to be chance."""
        copied = self.sizes[self.pattern] > 1
        if not copied.any():
            return copied
        expected = np.full(np.count_nonzero(copied), float(len(labels)))
        for words in self._columns():
            _, value, counts = np.unique(words, return_inverse=True, return_counts=True)
            # The row's own copies are no evidence that its values are common.
            others = counts[value[copied]] - self.sizes[self.pattern[copied]]
            expected *= (others + 1) / len(labels)
        copied[copied] = expected < chance
        patterns = np.unique(self.pattern[copied])
        pairs = np.unique(self.pattern[copied] * (int(labels.max()) + 1) + labels[copied])
        return copied & (len(patterns) >= LEAST_AGREEMENT * len(pairs))


def _as_words(parts: list[Cells]) -> np.ndarray:
    """One column of several tables, in 64 bits that are equal wherever the values are."""
    if parts[0].is_coded:
        index: dict[object, int] = {}
        lookups = [[index.setdefault(c, len(index)) for c in part.categories] for part in parts]
        codes = [
            np.array([*lookup, -1])[p.values] for lookup, p in zip(lookups, parts, strict=True)
        ]
        return np.concatenate(codes).astype(np.uint64)
    if parts[0].values.dtype.kind == "M":
        return np.concatenate([part.values.astype("M8[us]") for part in parts]).view(np.uint64)
    numbers = np.concatenate([np.where(part.missing(), np.nan, part.values) for part in parts])
    with np.errstate(over="ignore"):  # fractions are compared as float32: saving may round them
        numbers = np.where(numbers == np.floor(numbers), numbers, numbers.astype(np.float32))
    return np.where(np.isnan(numbers), np.nan, numbers + 0.0).astype(np.float64).view(np.uint64)
