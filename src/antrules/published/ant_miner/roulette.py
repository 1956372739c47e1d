"""Roulette wheel selection, eight weights at a time and without a branch on any of them.

A wheel holds the running sums of the weights. It is padded to whole lanes with their total.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from antrules.compiled.bits import intrinsic, popcount
from antrules.compiled.jit import as_index, inlined
from antrules.compiled.lanes import LINE, load, spread, store, where

WIDTH = LINE // 8  # numbers in the lanes
_LANE = ir.IntType(32)
_LANES = np.arange(float(WIDTH))


@intrinsic
def _running_sums(typing_context: Any, lanes: Any) -> Any:
    """Each lane plus all those before it, and in every lane the sum of them all."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (sums,), order = args, ir.VectorType(_LANE, WIDTH)
        zeros = sums.type(0.0)
        for step in (1, 2, 4):
            earlier = order([WIDTH - step + lane for lane in range(WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(zeros, sums, earlier))
        total = builder.shuffle_vector(sums, sums, order([WIDTH - 1] * WIDTH))
        return context.make_tuple(builder, signature.return_type, (sums, total))

    return types.UniTuple(lanes, 2)(lanes), generate


@intrinsic
def at_most(typing_context: Any, lanes: Any, limits: Any) -> Any:
    """A word with a bit for each lane that does not exceed its limit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(WIDTH))
        return builder.zext(flags, ir.IntType(64))

    return types.uint64(lanes, limits), generate


@inlined
def count_at_most(numbers: np.ndarray, start: int, size: int, limit: float) -> int:
    """Among `size` numbers from `start` on, and their padding."""
    found, limits = 0, spread(limit)
    for at in range(start, start + size, WIDTH):
        found += popcount(at_most(load(numbers, at), limits))
    return found


@inlined
def fill_wheel(weights: np.ndarray, factors: np.ndarray, wheel: np.ndarray) -> None:
    """From the products of two arrays that are as long as the wheel, and padded with zeros."""
    before = spread(0.0)
    for at in range(0, len(wheel), WIDTH):
        sums, total = _running_sums(load(weights, at) * load(factors, at))
        store(wheel, at, before + sums)
        before = before + total


@inlined
def adjust_wheel(wheel: np.ndarray, index: int, change: float) -> float:
    """Add to one of its weights, and return the new total."""
    total, place = wheel[as_index(len(wheel) - 1)] + change, spread(float(index))
    for at in range(0, len(wheel), WIDTH):
        sums, later = load(wheel, at), at_most(place, load(_LANES, 0))
        store(wheel, at, where(later, sums + spread(change), sums))
        place = place - spread(float(WIDTH))
    return total


@inlined
def make_wheel(weights: np.ndarray, size: int) -> None:
    """Turn the first `size` weights into a wheel, in place."""
    total = 0.0
    for index in range(as_index(size + -size % WIDTH)):
        weights[index] = total = total + (weights[index] if index < as_index(size) else 0.0)


@inlined
def spin(wheel: np.ndarray, size: int, random: float) -> int:
    """The index of one of `size` weights, for a random number from 0 to 1."""
    return min(count_at_most(wheel, 0, size, random * wheel[as_index(size - 1)]), size - 1)
