"""A target of classes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from antrules.errors import AntrulesError
from antrules.frames.codings.base import Coded, Coding
from antrules.frames.columns import MAX_CLASSES, UNNAMED_TARGET, Label, Target
from antrules.frames.labels import align_classes, label_array, read_labels


class _Classes(Coding):
    """An outcome is an index into the target's classes, or -1 where a file has none."""

    name, noun, unnamed = "classes", "a label", UNNAMED_TARGET
    title = "Classes"

    def read(self, y: ArrayLike) -> Coded:
        return read_labels(y)

    def labels(self, target: Target, y: np.ndarray) -> np.ndarray:
        return label_array(target.classes).take(y)

    def missing(self, y: np.ndarray) -> np.ndarray:
        return y < 0

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def stratum_names(self, target: Target) -> tuple[Label, ...]:
        return target.classes

    def overview(self, target: Target, y: np.ndarray, spell: Callable[[Label], str]) -> list[str]:
        sizes = np.bincount(y, minlength=len(target.classes)).tolist()
        return [
            f"{spell(label)} {size:,}" for label, size in zip(target.classes, sizes, strict=True)
        ]

    def joined(self, target: Target, stratum_names: Sequence[Label]) -> Target:
        return replace(target, classes=read_labels([*stratum_names])[0].classes)

    def aligned(self, target: Target, found: Target, y: np.ndarray) -> Coded:
        target, places = align_classes(target, found.classes)
        return target, places[y]

    def learnable(self, target: Target) -> Target:
        if any(isinstance(label, float) and not label.is_integer() for label in target.classes):
            raise AntrulesError(
                "Unknown label type: continuous. For amounts use ScorecardRegressor or "
                "ColonyRegressor. If the values are the names of classes, make them text."
            )
        if len(target.classes) > MAX_CLASSES:
            raise AntrulesError(
                f"The target has {len(target.classes):,} classes, and the limit is "
                f"{MAX_CLASSES:,}. Check that it is the right column, or group its rare values."
            )
        return target


CLASSES = _Classes()
