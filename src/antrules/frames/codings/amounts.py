"""A target of amounts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from antrules.frames.amounts import UNNAMED_AMOUNT, read_amounts
from antrules.frames.codings.base import Coded, Coding
from antrules.frames.columns import Label, Target


class _Amounts(Coding):
    """An outcome is a float, or NaN where a file has none. All rows are of one stratum."""

    name, noun, unnamed = "amounts", "an amount", UNNAMED_AMOUNT
    title = "Amounts"

    def read(self, y: ArrayLike) -> Coded:
        return read_amounts(y)

    def labels(self, target: Target, y: np.ndarray) -> np.ndarray:
        return y

    def missing(self, y: np.ndarray) -> np.ndarray:
        return np.isnan(y)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), np.int32)

    def stratum_names(self, target: Target) -> tuple[Label, ...]:
        return ("all",)

    def overview(self, target: Target, y: np.ndarray, spell: Callable[[Label], str]) -> list[str]:
        low, mean, high = (f"{float(f'{x:.6g}'):,.15g}" for x in (y.min(), y.mean(), y.max()))
        return [f"amounts from {low} to {high}", f"mean {mean}"]

    def band_edges(self, y: np.ndarray, n: int) -> np.ndarray:
        edges = np.unique(np.quantile(y, np.arange(1, n) / n, method="lower"))
        return edges[edges < y.max()]


AMOUNTS = _Amounts()
