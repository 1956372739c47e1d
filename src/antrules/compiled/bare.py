"""Bare kernels, which allocate nothing: their caller hands them all the memory that they use.

They are compiled without Numba's runtime, so they count no references to arrays. On small tables
that counting would cost more than the search itself.
"""

from typing import Any

import numpy as np

from antrules.compiled.jit import Function, kernel, subkernel

# Numba compiles a function again for each literal argument, such as 0 or True. `as_int(0)` is a
# plain integer to it, so one compiled version serves every call.
as_int: Any = np.int64
as_bool: Any = np.bool_
as_index: Any = np.uint64  # an unsigned index needs no check for being negative
as_single: Any = np.float32
as_double: Any = np.float64
_PADDING = 32  # items; at least two cache lines of 4-byte numbers


def scratch(size: int, dtype: Any = np.float64) -> np.ndarray:
    """Zeros for one thread. Small arrays side by side would make cores fight over a cache line."""
    return np.zeros(size + 2 * _PADDING, dtype)[_PADDING:-_PADDING]


def bare_kernel(function: Function) -> Function:
    """A function that Python calls."""
    return kernel(function)


def bare_subkernel(function: Function) -> Function:
    """A function that only kernels call.

    Numba would pass an inlined caller's `forceinline` down to it, and so compile far more code.
    """
    return subkernel(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A bare subkernel whose code is copied into each caller.

    Use it for small, hot functions with many arrays: a call passes seven numbers for each array.
    """
    return subkernel(function, forceinline=True)
