"""Telling whether a kernel would still compile to the same machine code.

Numba copies into a kernel every function that it calls and every constant that it reads, from any
module. So its fingerprint follows those names, and an edit anywhere else leaves it as it was.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import llvmlite
import numba
import numpy as np

# These register types and operators with Numba, which kernels then use without naming them.
EXTENSIONS = [Path(__file__).with_name(name) for name in ("lanes.py", "packed.py")]
_EXTENSION_CODE = hashlib.sha256(b"".join(map(Path.read_bytes, EXTENSIONS))).hexdigest()
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}  # known by their versions


def fingerprint(*values: Any) -> str:
    """A digest of functions, Numba's types and constants, and of the compiler that takes them."""
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    options = tuple(vars(numba.config)[name] for name in ("BOUNDSCHECK", "OPT"))
    facts = _facts((_EXTENSION_CODE, versions, options, values), set())
    return hashlib.sha256(repr(list(facts)).encode()).hexdigest()[:32]


def _facts(value: Any, seen: set[FunctionType]) -> Iterator[object]:
    """All that the compiler can learn from a value."""
    if isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, numba.types.BaseTuple):  # its name leaves out its fields
        yield value.name, getattr(value, "fields", None)
        yield from _facts(cast(Any, value).types, seen)
    elif isinstance(value, type):
        yield (
            value,
            [getattr(value, n, None) for n in ("_fields", "_field_defaults", "__members__")],
        )
    elif isinstance(value, ModuleType):
        # Which of a library's modules has a name can depend on the order of imports.
        yield value.__name__.partition(".")[0] if _is_library(value.__name__) else value.__name__
    elif callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
        yield function.__module__, function.__qualname__, getattr(value, "targetoptions", None)
        if function not in seen and not _is_library(function.__module__):
            seen.add(function)
            cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
            yield from _facts((function.__defaults__, cells), seen)
            yield from _code_facts(function.__code__, function, seen)
    else:
        yield re.sub(r" at 0x\w+", "", repr(value))


def _code_facts(
    code: CodeType, function: FunctionType, seen: set[FunctionType]
) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames[: code.co_argcount]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_facts(constant, function, seen)
        elif constant is None or constant is not function.__doc__:
            yield constant
    scopes = [function.__globals__]
    for scope in scopes:  # it grows by each module whose attributes are read, as in `tuning.RATE`
        for value in (scope[name] for name in code.co_names if name in scope):
            yield from _facts(value, seen)
            is_ours = isinstance(value, ModuleType) and not _is_library(value.__name__)
            if is_ours and vars(value) not in scopes:
                scopes.append(vars(value))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES
