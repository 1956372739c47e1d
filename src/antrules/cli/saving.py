"""Models on their way from a learner to rule files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from antrules.cli.console import counted, note
from antrules.cli.labelled import Labelling
from antrules.cli.outputs import write_text
from antrules.errors import AntrulesError
from antrules.frames.columns import Target
from antrules.model.base import Model

M = TypeVar("M", bound=Model)


def as_in_file(model: M, target: Target, labelling: Labelling) -> M:
    """With the file's names for the outcome and the weights, which a learner is not told."""
    return replace(
        model,
        target=replace(target.with_settings_of(model.target), classes=model.target.classes),
        goal=replace(model.goal, weight=labelling.weighting.weight),
    )


def require_no_rules(folder: Path | None, prefix: str) -> None:
    if folder and any(folder.glob(f"{prefix}-*.rules")):
        raise AntrulesError(f"{folder} already holds rules. Name a new folder.")


def save_numbered(models: Mapping[int, Model], folder: Path, prefix: str) -> None:
    folder.mkdir(exist_ok=True)
    for number, model in models.items():
        write_text(str(model), folder / f"{prefix}-{number}.rules")
    note(f"Saved {counted(len(models), 'rule file')} in {folder}.")
