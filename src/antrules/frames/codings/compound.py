"""Outcomes of several parts, held as one structured array, so that they travel as one value."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.amounts import LARGEST_AMOUNT
from antrules.frames.codings.base import Coded, Coding
from antrules.frames.columns import Target
from antrules.frames.scalars import is_missing

MAIN = "y"  # among parts that are given by name, the one that the target is named after
Fault = tuple[np.ndarray, str, str]  # the rows that have it, the part, and what to tell the user
Where = Callable[[int, str], str]  # what a message calls a row's part


class Compound(Coding):
    """Rows with an event are one stratum, as they are often few, and the others another."""

    dtype: ClassVar[np.dtype]  # its first field is the main part
    strata_words: ClassVar[tuple[str, str]]
    usage: ClassVar[str]  # how to give the parts

    @abstractmethod
    def faults(self, parts: Mapping[str, np.ndarray]) -> Iterator[Fault]:
        """What may be wrong with these numbers, which are NaN where they are missing."""

    @property
    def fields(self) -> tuple[str, ...]:
        return self.dtype.names or ()

    def takes(self, y: Any) -> bool:
        return self.marker in (self._named(y) or ())

    def read(self, y: Any) -> Coded:
        if not self.takes(y):
            raise AntrulesError(f"Each row needs {self.noun}. {self.usage}")
        given = {self.fields[0] if k == MAIN else k: v for k, v in (self._named(y) or {}).items()}
        if self.fields[0] not in given or given.keys() - {*self.fields}:
            raise AntrulesError(f"An outcome cannot be made of {', '.join(given)}. {self.usage}")
        names = {part: _name_of(values) or part for part, values in given.items()}
        numbers = {part: self.numbers(part, values) for part, values in given.items()}
        if len({len(values) for values in numbers.values()}) > 1:
            sizes = (f"{part} has {len(values):,}" for part, values in numbers.items())
            raise AntrulesError(f"Each row needs {self.noun}, but {' and '.join(sizes)} rows.")
        for part, values in numbers.items():
            if len(rows := np.flatnonzero(np.isnan(values))):
                raise AntrulesError(
                    f"Input y contains NaN: {len(rows):,} row(s) have no {part}, the first at "
                    f"position {rows[0]}. Leave those rows out, or correct them."
                )
        return self.coded(names, numbers, lambda row, part: f"Position {row} of {names[part]!r}")

    def coded(
        self, names: Mapping[str, str], numbers: Mapping[str, np.ndarray], where: Where
    ) -> Coded:
        """From each part's name and numbers. A row that lacks any part has no outcome."""
        main = self.fields[0]
        infinite = (
            (np.abs(values) > LARGEST_AMOUNT, part, f"the {part} is infinite. Correct it.")
            for part, values in numbers.items()
        )
        for rows, part, problem in (*infinite, *self.faults(numbers)):
            if rows.any():
                more = f" {rows.sum():,} rows are so." * bool(rows.sum() > 1)
                raise AntrulesError(f"{where(int(rows.argmax()), part)}: {problem}{more}")
        y = np.zeros(len(numbers[main]), self.dtype)
        for part, values in numbers.items():
            y[part] = values
        y[main][np.isnan([*numbers.values()]).any(axis=0)] = np.nan
        further: dict[str, Any] = {part: name for part, name in names.items() if part != main}
        return Target(names[main], (), **further), y

    def numbers(self, part: str, values: Any) -> np.ndarray:
        """One part as floats, which are NaN where it is missing."""
        values = np.asarray(values)
        values = values[:, 0] if values.shape[1:] == (1,) else values
        if values.ndim != 1:
            raise AntrulesError(f"Give one {part} for each row, not the shape {values.shape}.")
        if values.dtype.kind in "mMc":
            raise AntrulesError(f"Give the {part} as a plain number, such as of days or years.")
        if values.dtype.kind in "biuf":
            return values.astype(np.float64)
        return np.array(
            [np.nan if is_missing(x) else self.number(part, x) for x in values.tolist()]
        )

    def number(self, part: str, value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            raise AntrulesError(f"The {part} has {value!r}, which is not a number.") from None

    def labels(self, target: Target, y: np.ndarray) -> np.ndarray:
        return y

    def missing(self, y: np.ndarray) -> np.ndarray:
        return np.isnan(y[self.fields[0]])

    def stratum_names(self, target: Target) -> tuple[str, str]:
        return self.strata_words

    def _named(self, y: Any) -> Mapping[str, Any] | None:
        """The parts of a mapping, or of an array that this class made."""
        if isinstance(y, np.ndarray) and y.dtype.names:
            return {name: y[name] for name in y.dtype.names}
        return y if isinstance(y, Mapping) else None


def _name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return str(name) if isinstance(name, str | int) else ""
