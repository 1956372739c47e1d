"""The options that studies share: how rows are split, where fits run, and how results are shown."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from platformdirs import user_cache_dir

from antrules.cli.console import note, progress_bar
from antrules.cli.labelled import Labelling
from antrules.cli.learner import Tuning
from antrules.cli.outputs import STANDARD, Out, output_option, write_text
from antrules.cli.parameters import Option
from antrules.errors import AntrulesError
from antrules.tables.labelled import Labelled

if TYPE_CHECKING:
    from antrules.experiments.data import Dataset
    from antrules.experiments.result_tables import Format, Results
    from antrules.experiments.runner import Running
    from antrules.experiments.splits import Folds, Holdout

MeasureName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Such as accuracy, roc_auc, log_loss, r2, mae or conditions. Default: the one that "
        "the learner was asked to serve.",
    ),
]
_FORMATS: "dict[str, Format]" = {".csv": "csv", ".md": "markdown", ".tex": "latex"}


@dataclass(frozen=True, kw_only=True)
class Splitting:
    folds: Annotated[
        int | None, Option(min=2, metavar="N", help="Stratified folds. Default: 10.")
    ] = None
    holdout: Annotated[
        float | None, Option(metavar="SHARE", help="Hold out a share, such as 0.2, not folds.")
    ] = None
    repeats: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Repeat with new seeds. Default: 1; 10 with --holdout."),
    ] = None
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Keep rows that share this value together.")
    ] = None
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="Always test on later rows than were learned.")
    ] = None
    test: Annotated[Path | None, Option(metavar="FILE", help="Test on this table instead.")] = None

    def __post_init__(self) -> None:
        for rivals in ("folds", "holdout", "test"), ("group", "time", "test"):
            given = [name for name in rivals if getattr(self, name) is not None]
            if len(given) > 1:
                raise AntrulesError(f"Give --{given[0]} or --{given[1]}, but not both.")

    def cv(self, seed: int) -> "Folds | Holdout":
        from antrules.experiments.splits import Folds, Holdout

        if self.holdout is None:
            return Folds(self.folds or 10, self.repeats or 1, seed)
        return Holdout(self.holdout, self.repeats or (1 if self.time else 10), seed)

    def read(
        self, labelling: Labelling, path: Path, whole: bool = False
    ) -> "tuple[Dataset, Labelled]":
        """The column of groups or times is no input to the learner.

        A folder is sampled, unless it is wanted `whole`. Test rows never are.
        """
        from antrules.experiments.data import Dataset

        if path.is_dir() and not whole:
            data, rows = self._sample_folder(labelling, path)
        else:
            rows = labelling.read(path, aside=[*filter(None, [self.group, self.time])])
            groups, times = (rows.aside[name] if name else None for name in (self.group, self.time))
            data = Dataset(rows.X, rows.y, sample_weight=rows.weights, groups=groups, times=times)
        if self.test:
            tested = labelling.read(self.test, like=rows)
            data = replace(data, test=Dataset(tested.X, tested.y, sample_weight=tested.weights))
        return data.as_amounts() if rows.is_amount else data, rows

    def _sample_folder(self, labelling: Labelling, path: Path) -> "tuple[Dataset, Labelled]":
        import numpy as np

        from antrules.cli.folder import file_workers
        from antrules.experiments.long_tables import dataset_of
        from antrules.partitioned.folder import Folder
        from antrules.partitioned.labelled_folder import LabelledFolder
        from antrules.partitioned.sample import PartitionedSample

        folder, roles = Folder(path), labelling.roles()
        source, options = folder.source, labelling.reading.options()
        named = {"groups": self.group, "times": self.time}
        aside = {role: source.find(name) for role, name in named.items() if name}
        kinds = dict.fromkeys(aside.values()) | labelling.kinds(source)
        with file_workers(None, os.cpu_count() or 1) as workers, progress_bar("Reading"):
            partitions = LabelledFolder(folder, roles, kinds, options, *workers)
            sampled = PartitionedSample(partitions, roles.weight_kind)
        if left_out := sampled.label_counts.n_unlabelled:
            source.notes.append(f"Left out {left_out:,} row(s) without a label.")
        for remark in source.remarks():
            note(remark)
        data = dataset_of(
            sampled, {role: source.names[at] for role, at in aside.items()}, bool(self.test)
        )
        return data, Labelled(data.X, data.y, None, sampled.sample.target, {}, np.arange(len(data)))

    def build(self, tuning: Tuning, algorithm: str | None, data: "Dataset") -> Any:
        """The cores go to fits side by side, unless there is only one."""
        alone = self.test and not self.repeats
        return (tuning if alone else replace(tuning, jobs=1)).build(algorithm, data.is_amount)


@dataclass(frozen=True, kw_only=True)
class Spreading:
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")
    ] = None
    journal: Annotated[
        Path | None,
        output_option("--journal", help="Keep finished fits here, for later runs to reuse."),
    ] = None

    @contextmanager
    def running(self, jobs: int, *study: object) -> "Iterator[Running]":
        """Where the enclosed fits run. Until the block ends well, they are kept for a second try
        at the same `study`, which is told from others by its repr.
        """
        journal = self.journal or _journal_for(study)
        with ExitStack() as stack:
            client = stack.enter_context(connected(self.scheduler)) if self.scheduler else None
            yield {"n_jobs": jobs, "client": client, "journal": journal}
        if journal and not self.journal:
            with suppress(OSError):
                journal.unlink()


def _journal_for(study: object) -> Path | None:
    folder = Path(user_cache_dir("antrules"), "unfinished")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        note(f"Cannot write to {folder}. To be able to resume this run, give --journal FILE.")
        return None
    journal = folder / hashlib.sha256(ascii((Path.cwd(), study)).encode()).hexdigest()[:16]
    if journal.exists():
        note("Taking up an unfinished run.")
    return journal


def connected(address: str) -> Any:
    """A Dask client, to be closed by the caller."""
    try:
        from distributed import Client
    except ImportError:
        message = "--scheduler needs Dask: pip install 'dask[dataframe,distributed]'."
        raise AntrulesError(message) from None
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AntrulesError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


@dataclass(frozen=True, kw_only=True)
class Showing:
    format: Annotated[
        Literal["text", "markdown", "latex", "csv"] | None,
        Option(help="Default: by the ending of --out (.md, .tex, .csv), or else text."),
    ] = None
    out: Out = None

    def write(self, results: "Results") -> None:
        by_ending = _FORMATS.get((self.out or STANDARD).suffix.lower(), "text")
        write_text(results.format(self.format or by_ending), self.out)


def split_list(text: str) -> list[str]:
    """At the commas outside brackets."""
    items, depth = [""], 0
    for sign in text:
        depth += (sign in "([{") - (sign in ")]}")
        if sign == "," and not depth:
            items.append("")
        else:
            items[-1] += sign
    return [item.strip() for item in items if item.strip()]
