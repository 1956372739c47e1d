"""Arithmetic on a cache line of numbers at once: 16 of float32, or 8 of float64.

The rows of a histogram are too short for the loops that LLVM vectorises by itself. Within a kernel,
`load` and `spread` give values that can be added, subtracted and multiplied lane by lane.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import datamodel

from antrules.compiled.bits import intrinsic

LINE = 64  # bytes
LANES = LINE // 4
_numba: Any = extending  # untyped


def padded(size: int, lanes: int = LANES) -> int:
    return -(-size // lanes) * lanes


def aligned(n_rows: int, width: int, dtype: Any = np.float32) -> np.ndarray:
    """An uninitialised matrix that starts on a cache line."""
    room = np.empty(n_rows * width + LANES, dtype)
    return np.ndarray((n_rows, width), dtype, room, -room.__array_interface__["data"][0] % LINE)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * LINE // dtype.bitwidth
        super().__init__(f"lanes({dtype})")


@_numba.register_model(_Lanes)
class _LanesModel(datamodel.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.count))


def _define(operation: Any, instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Lanes) and left == right else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])

    _numba.type_callable(operation)(lambda context: typer)
    _numba.lower_builtin(operation, _Lanes, _Lanes)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(_Lanes(kind.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _shuffled(builder: Any, lanes: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(lanes, lanes, mask)


@intrinsic
def load(typing_context: Any, array: Any, at: Any) -> Any:
    """The lanes from `array.flat[at]` on, for a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return _Lanes(array.dtype)(array, types.int64), generate


@intrinsic
def store(typing_context: Any, array: Any, at: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, _Lanes(array.dtype)), generate


@intrinsic
def spread(typing_context: Any, number: Any) -> Any:
    """The number in every lane."""
    kind = _Lanes(number)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(kind), ir.Undefined)
        first = builder.insert_element(empty, args[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * kind.count)

    return kind(number), generate


@intrinsic
def summed(typing_context: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, half = args[0], lanes.count
        while half := half // 2:
            halves = (_shuffled(builder, left, [*range(at, at + half)]) for at in (0, half))
            left = builder.fadd(*halves)
        return builder.extract_element(left, ir.IntType(32)(0))

    return lanes.dtype(lanes), generate


@intrinsic
def where(typing_context: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """The `chosen` lanes where the lowest bits of a word are set, and else the `other` ones."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        low = builder.trunc(args[0], ir.IntType(chosen.count))
        flags = builder.bitcast(low, ir.VectorType(ir.IntType(1), chosen.count))
        return builder.select(flags, args[1], args[2])

    return chosen(types.uint64, chosen, chosen), generate
