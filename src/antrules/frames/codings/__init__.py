"""How a target's column becomes one number for each row, and which rows sampling keeps apart."""

from typing import Literal

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.codings.amounts import AMOUNTS
from antrules.frames.codings.base import Coded, Coding
from antrules.frames.codings.classes import CLASSES
from antrules.frames.codings.compound import Compound
from antrules.frames.codings.rates import RATES
from antrules.frames.codings.survival import SURVIVAL
from antrules.frames.columns import Target

__all__ = [
    "AMOUNTS",
    "CLASSES",
    "CODINGS",
    "RATES",
    "SURVIVAL",
    "Coded",
    "Coding",
    "CodingName",
    "Compound",
    "coding_given",
    "coding_of",
    "coding_of_outcomes",
    "read_as",
]

CodingName = Literal["classes", "amounts", "rates", "survival"]
COMPOUNDS: tuple[Compound, ...] = (RATES, SURVIVAL)
CODINGS: dict[str, Coding] = {each.name: each for each in (CLASSES, AMOUNTS, *COMPOUNDS)}


def coding_of(target: Target) -> Coding:
    return CLASSES if target.classes else coding_given(target.parts, AMOUNTS)


def coding_given(y: object, otherwise: Coding) -> Coding:
    """That of an outcome of several parts, if `y` is one."""
    return next((coding for coding in COMPOUNDS if coding.takes(y)), otherwise)


def coding_of_outcomes(y: np.ndarray) -> Coding:
    """For where there is no target, or no row has a label that would give it a class."""
    return coding_given(y, AMOUNTS if y.dtype.kind == "f" else CLASSES)


def read_as(target: Target, y: object) -> Coded:
    """Outcomes of a known target, which gains any classes that only `y` has."""
    coding = coding_of(target)
    if (given := coding_given(y, coding)) is not coding:
        raise AntrulesError(f"This model is for {coding.noun}, but each row has {given.noun}.")
    return coding.aligned(target, *coding.read(y))
