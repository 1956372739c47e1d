"""Choosing a part of an algorithm by name, or compiling the user's own function for it."""

import inspect
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numba
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from antrules.compiled.calls import address_of, compile_at
from antrules.errors import AntrulesError

Part = str | Callable[..., Any]


class PartError(AntrulesError):
    """A kernel found that the user's function broke its contract."""


@dataclass(frozen=True)
class Chosen:
    """Keep this for as long as a kernel uses `code`: it owns the machine code."""

    code: int  # an address, or a small number for a part that the kernels have inside them
    name: str
    owner: Any = None


@dataclass(frozen=True)
class Slot:
    """A parameter that takes the name of a built-in part, or a function."""

    parameter: str
    usage: str  # what a function must take and do, for the error message
    signature: Any
    named: Mapping[str, Any]  # each a `part`, or its small number

    def choose(self, choice: Part | None) -> Chosen:
        if choice is None:
            return Chosen(0, "")
        if isinstance(choice, str):
            known = self.named[choice]
            code = known if isinstance(known, int) else address_of(known, self.signature)
            return Chosen(code, choice)
        function = getattr(choice, "py_func", choice)
        if not inspect.isfunction(function):
            raise AntrulesError(
                f"{self.parameter} must be a name or a plain function, not {choice!r}."
            )
        try:
            return _compile(function, self.signature, _constants_of(function))
        except (NumbaError, UnsupportedBytecodeError, TypeError) as error:
            raise AntrulesError(
                f"The {self.parameter} function {function.__name__} cannot be compiled. It must "
                f"{self.usage}. It may use arithmetic, loops, `math`, NumPy, and functions that "
                f"have @numba.njit. Numba says: {_reason(error)}"
            ) from error


def _reason(error: Exception) -> str:
    lines = [line for line in str(error).splitlines() if line and "Failed in" not in line]
    return lines[0] if lines else type(error).__name__


def _constants_of(function: Callable[..., Any]) -> object:
    """Numba freezes the outer values that a function reads, so a change must compile it again."""
    found = inspect.getclosurevars(function)
    values = [*found.nonlocals.values(), *found.globals.values()]
    try:
        return pickle.dumps([repr(v) if inspect.ismodule(v) or callable(v) else v for v in values])
    except (pickle.PicklingError, TypeError, AttributeError):
        return object()  # equal to no other key


@lru_cache(maxsize=32)
def _compile(function: Callable[..., Any], signature: Any, constants: object) -> Chosen:
    # With bounds checks, a wrong index raises IndexError instead of damaging the colony's memory.
    jitted = numba.njit(function, error_model="numpy", boundscheck=True)
    return Chosen(compile_at(jitted, signature), function.__name__, jitted)
