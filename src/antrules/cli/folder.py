"""Reading and fitting where the table is a folder of Parquet files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.labelled import Labelling
from antrules.cli.summary import listed, summary_of
from antrules.cli.workers import file_workers
from antrules.errors import AntrulesError
from antrules.frames.cases import Role
from antrules.model.text.values import label_text
from antrules.partitioned.folder import Folder
from antrules.partitioned.labelled_folder import LabelledFolder
from antrules.partitioned.sample import Sample
from antrules.tables.labelled import Roles

if TYPE_CHECKING:
    from antrules.estimators.base import RuleEstimator


def fit_folder(
    build: "Callable[[str], RuleEstimator]",
    path: Path,
    labelling: Labelling,
    scheduler: str | None,
    n_jobs: int,
) -> "RuleEstimator":
    """The fitted estimator. `build` makes it, given what the target holds."""
    from antrules.estimators.base import thread_count
    from antrules.estimators.constrained import ConstrainedEstimator

    folder, roles = Folder(path, labelling.reading.options()), labelling.roles()
    with _opened(folder, labelling, roles, scheduler, thread_count(n_jobs)) as rows:
        estimator = build(rows.coding.name)
        if not isinstance(estimator, ConstrainedEstimator):
            raise AntrulesError(
                f"{path} is a folder, which only --algorithm colony and scorecard learn from. The "
                "published algorithms need all their rows in memory: give them one file."
            )
        sample = _drawn(folder, rows, roles)
        if (sample.rates < 1).any():
            note(
                f"{_size(folder, sample)}. Rules are counted on all of them, and searched for "
                "in this sample:"
            )
        note("\n".join(summary_of(sample.cases, labelling.ignore or [])))
        with progress_bar("Fitting"):
            return estimator._fit_partitions(sample)


def sample_folder(path: Path, labelling: Labelling, further: dict[Role, str]) -> Sample:
    """Only the sample: no further pass can be made."""
    folder, roles = Folder(path, labelling.reading.options()), labelling.roles(further)
    with _opened(folder, labelling, roles, None, os.cpu_count() or 1) as rows:
        return _drawn(folder, rows, roles)


@contextmanager
def _opened(
    folder: Folder, labelling: Labelling, roles: Roles, scheduler: str | None, n_threads: int
) -> Iterator[LabelledFolder]:
    with file_workers(scheduler, n_threads) as workers:
        yield LabelledFolder(folder, roles, labelling.kinds(folder.source), *workers)


def _drawn(folder: Folder, rows: LabelledFolder, roles: Roles) -> Sample:
    with progress_bar("Reading"):
        sample = Sample.drawn_from(rows, roles.is_relative)
    source, census = folder.source, sample.census
    if census.n_unlabelled:
        source.notes.append(f"Left out {census.n_unlabelled:,} row(s) without a label.")
    if roles.weight:
        roles.note_weights(source, roles.weight, census.weights)
    for remark in source.remarks():
        note(remark)
    return sample


def _size(folder: Folder, sample: Sample) -> str:
    rows = sample.census.rows
    whole = f"{rows.total():,} rows in {counted(len(folder.files), 'file')}"
    sizes = [f"{label_text(label)} {rows[label]:,}" for label in sample.cases.target.classes]
    return f"{whole}: {listed(sizes, 10)}" if sizes else whole
