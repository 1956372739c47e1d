"""A table in three parts: rows to fit on, rows for the live figures, and rows that are sealed."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from antrules.errors import AntrulesError
from antrules.experiments.copies import keeping_copies_together, new_test_rows
from antrules.experiments.data import Dataset
from antrules.experiments.splits import Holdout, splits_of
from antrules.frames.cases import Cases
from antrules.frames.columns import Target
from antrules.report.weighing import weighed

HELD_OUT = 0.4  # of the rows, half of them live and half sealed
_FEWEST_ROWS = 20


@dataclass(frozen=True, eq=False)
class Part:
    data: Dataset
    target: Target
    positions: np.ndarray  # in the table that the rows came from

    @classmethod
    def of(cls, whole: Dataset, target: Target, positions: np.ndarray) -> Self:
        data = whole.subset(positions)
        # Unlike a subset, a selection keeps each column once it is read, however long.
        return cls(replace(data, X=data.table.select(data.table.names)), target, positions)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def cases(self) -> Cases:
        cases = self.data.cases.aligned(self.target)
        if new := cases.target.classes[len(self.target.classes) :]:
            raise AntrulesError(
                f"The data has labels that the model does not know: {[*new[:10]]}. Correct them, "
                "leave their rows out, or start without the model."
            )
        return weighed(cases)


@dataclass(frozen=True, eq=False)
class Rows:
    fitting: Part
    live: Part
    sealed: Part
    has_test: bool  # whether the live and the sealed rows come from a table of their own

    @classmethod
    def of(cls, data: Dataset, target: Target) -> Self:
        """The same table is always parted in the same way, so that its sealed rows stay so."""
        if len(data.tested) < _FEWEST_ROWS:
            raise AntrulesError(
                f"The workbench sets rows aside, so it needs at least {_FEWEST_ROWS}. There are "
                f"{len(data.tested)}."
            )
        if data.test is None:
            source = data = keeping_copies_together(data)
            fitting, held = _parted(data, HELD_OUT)
            if target.classes:  # a model must know each of them, however rare
                is_known = np.isin(data.cases.y[held], data.cases.y[fitting])
                fitting, held = np.sort(np.append(fitting, held[~is_known])), held[is_known]
        else:
            source, fitting, held = data.test, np.arange(len(data)), new_test_rows(data)
        live, sealed = (held[part] for part in _parted(source.subset(held), 0.5))
        parts = (data, fitting), (source, live), (source, sealed)
        first, second, third = (Part.of(whole, target, rows) for whole, rows in parts)
        return cls(first, second, third, data.test is not None)

    @property
    def parts(self) -> tuple[Part, Part, Part]:
        return self.fitting, self.live, self.sealed

    @cached_property
    def digest(self) -> str:
        """Of the columns' names, the outcomes and the parting; not of how a column is typed."""
        target, names = self.fitting.target, self.fitting.data.table.names
        digest = hashlib.sha256(repr((target.name, target.classes, sorted(names))).encode())
        for part in self.parts:
            digest.update(part.positions.astype("<i8").tobytes() + part.cases.y.tobytes())
        return digest.hexdigest()[:24]


def _parted(data: Dataset, share: float) -> tuple[np.ndarray, np.ndarray]:
    [split] = splits_of(data, Holdout(share, repeats=1, separate_copies=True))
    return split.train.astype(np.intp), split.test.astype(np.intp)
