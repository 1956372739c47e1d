"""The options that studies share: how rows are split, where fits run, and how results are shown."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from platformdirs import user_cache_dir

from antrules.cli.console import note
from antrules.cli.labelled import Labelling
from antrules.cli.learner import Tuning
from antrules.cli.outputs import STANDARD, Out, output_option, write_text
from antrules.cli.parameters import Option
from antrules.cli.workers import connected
from antrules.errors import AntrulesError
from antrules.frames.cases import Role
from antrules.frames.columns import Target
from antrules.tables.labelled import Labelled

if TYPE_CHECKING:
    from antrules.estimators.base import RuleEstimator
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
    heading: ClassVar[str] = "Validation"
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

    @property
    def roles(self) -> dict[Role, str]:
        """The columns that decide the splits, and are no inputs to the learner."""
        named: dict[Role, str | None] = {"groups": self.group, "times": self.time}
        return {role: name for role, name in named.items() if name}

    def read(
        self, labelling: Labelling, path: Path, whole: bool = False
    ) -> "tuple[Dataset, Target]":
        """A folder is sampled, unless it is wanted `whole`. Test rows never are."""
        from antrules.experiments.data import Dataset
        from antrules.experiments.long_tables import sampled_fields

        if path.is_dir() and not whole:
            from antrules.cli.folder import sample_folder

            sample = sample_folder(path, labelling, self.roles)
            data, cases = Dataset(**sampled_fields(sample, bool(self.test))), sample.cases
        else:
            rows = labelling.read(path, further=self.roles)
            data, cases = _dataset(rows), rows.cases
        if self.test:
            data = replace(data, test=_dataset(labelling.read(self.test, like=cases)))
        return data.with_coding(cases.coding), cases.target

    def build(self, tuning: Tuning, algorithm: str | None, data: "Dataset") -> "RuleEstimator":
        """The cores go to fits side by side, so a run can be resumed with other --jobs."""
        alone = self.test and not self.repeats
        return (tuning if alone else replace(tuning, jobs=1)).build(algorithm, data.coding.name)


def _dataset(rows: Labelled) -> "Dataset":
    from antrules.experiments.data import Dataset

    return Dataset(rows.X, rows.y, sample_weight=rows.weights, **rows.roles)


@dataclass(frozen=True, kw_only=True)
class Spreading:
    heading: ClassVar[str] = "Running the fits"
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


@dataclass(frozen=True, kw_only=True)
class Showing:
    heading: ClassVar[str] = "Results"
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
