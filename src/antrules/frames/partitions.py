"""The one way to run a task over rows, whether they are in memory, in files or in Dask."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from operator import add
from typing import Any, TypeVar

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.table import Table
from antrules.frames.weights import WeightSums

Result = TypeVar("Result")
# Takes a partition's number and its batches, each as many rows as are in memory at once.
PartitionTask = Callable[[int, Iterable[Cases]], Result]
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # as `map`, perhaps on threads
_PART_ROWS = 2**18


class Passes(ABC):
    """Rows that can be gone over many times. A source supplies only `map_partitions`.

    No batch is empty. A pass that gives `names` needs only those inputs, and others may be left
    unread. Tasks may run in other processes, so they and their results must pickle.
    """

    header: Table  # has the inputs' names, and perhaps none of their rows

    @abstractmethod
    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        """One result for each partition, in the table's order."""

    def describe(self, number: int) -> str:
        """What messages call a partition."""
        return f"partition {number}"

    def map(
        self, task: Callable[[Cases], Result], names: Sequence[str] | None = None
    ) -> list[Result]:
        """One result for each batch, in the table's order."""
        return [*chain.from_iterable(self.map_partitions(partial(_each, task), names))]

    def total(self, task: Callable[[Cases], Result], names: Sequence[str] | None = None) -> Result:
        """The sum of the batches' results."""
        found = _added(chain.from_iterable(self.map_partitions(partial(_total, task), names)))
        if not found:
            raise AntrulesError("There are no rows to go over.")
        return found[0]

    def converted(self, convert: Callable[[Cases], Cases]) -> "Passes":
        """The same rows, with each batch changed as it is read."""
        return _Converted(self, convert)

    def shared_out(self, each: Map) -> "Passes":
        """The same rows. If they are in memory and many, `each` maps over parts of them."""
        return self

    def weight_sums(self) -> WeightSums:
        """Only all the weights show whether they are frequencies, so this takes a pass."""
        return sum(self.map(_weight_sums, []), WeightSums())

    def scaled(self, sums: WeightSums, relative: bool = False) -> "Passes":
        return self.converted(partial(_scaled, sums, relative))


class InMemory(Passes):
    def __init__(self, cases: Cases) -> None:
        self.header, self.cases = cases.table, cases

    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        return [task(0, [self.cases] if self.header.n_rows else [])]

    def shared_out(self, each: Map) -> Passes:
        return _InParts(self.cases, each) if self.header.n_rows > 2 * _PART_ROWS else self


class _InParts(Passes):
    def __init__(self, cases: Cases, each: Map) -> None:
        self.header, self._cases, self._each = cases.table, cases, each

    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        def on_part(number: int) -> Result:
            start = number * _PART_ROWS
            return task(number, [self._cases.take(slice(start, start + _PART_ROWS))])

        return [*self._each(on_part, range(-(-self.header.n_rows // _PART_ROWS)))]


class Batches(Passes):
    """One partition, which `read` gives anew for each pass."""

    def __init__(self, read: Callable[[], Iterable[Cases]]) -> None:
        if (first := next(iter(read()), None)) is None:
            raise AntrulesError("There are no rows to go over, or none with a label.")
        self.header, self._read = first.table, read

    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        return [task(0, self._read())]


class _Converted(Passes):
    def __init__(self, source: Passes, convert: Callable[[Cases], Cases]) -> None:
        self.header, self._source, self._convert = source.header, source, convert

    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        return self._source.map_partitions(partial(_on_converted, self._convert, task), names)


def _on_converted(
    convert: Callable[[Cases], Cases],
    task: PartitionTask[Result],
    number: int,
    batches: Iterable[Cases],
) -> Result:
    return task(number, (cases for cases in map(convert, batches) if cases.table.n_rows))


def _each(task: Callable[[Cases], Result], _: int, batches: Iterable[Cases]) -> list[Result]:
    return [*map(task, batches)]


def _total(task: Callable[[Cases], Result], _: int, batches: Iterable[Cases]) -> list[Result]:
    return _added(map(task, batches))


def _added(results: Iterator[Result]) -> list[Result]:
    """The sum in a list, which is empty if there was nothing to add."""
    return [reduce(add, results, first) for first in results]


def _weight_sums(cases: Cases) -> WeightSums:
    return WeightSums.of(cases.row_weights())


def _scaled(sums: WeightSums, relative: bool, cases: Cases) -> Cases:
    return replace(cases, weights=sums.scaled(cases.row_weights(), relative))


@contextmanager
def losses_reported() -> Iterator[None]:
    """A clear error for when a cluster stops redoing the work of workers that die."""
    try:
        yield
    except CancelledError as error:
        raise AntrulesError(f"The Dask cluster gave up: {error}") from error
    except Exception as error:
        if type(error).__name__ != "KilledWorker":  # `distributed` may not be installed
            raise
        raise AntrulesError(
            "The same partition killed several Dask workers, perhaps for lack of memory. "
            "Use smaller partitions, or larger workers."
        ) from error
