"""Compiling kernels.

Numba documents neither the options `_nrt`, `no_cpython_wrapper` and `no_cfunc_wrapper`, nor the
classes that `pipeline` and `disk_cache` extend. Our tests fail if a release changes any of them.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numba as numba_module

from antrules.compiled.disk_cache import KernelCache
from antrules.compiled.pipeline import KernelCompiler, SubkernelCompiler

numba: Any = numba_module  # its annotations leave out the options used here
Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function, **options: bool) -> Function:
    """Compile on first call, without the GIL, and keep the machine code for later processes."""
    compiled = numba.njit(function, pipeline_class=KernelCompiler, **_OPTIONS | options)
    compiled._cache = KernelCache(function)
    compiled.compile = _without_collection()(compiled.compile)
    return compiled


def subkernel(function: Function, **options: bool) -> Function:
    """For functions that only kernels call. They compile faster, having no Python entry point.

    Tests reach the same source through `.py_func` or a small kernel of their own.
    """
    return numba.njit(
        function, pipeline_class=SubkernelCompiler, no_cpython_wrapper=True, **_OPTIONS | options
    )


@contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and Python would search them for garbage often."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
