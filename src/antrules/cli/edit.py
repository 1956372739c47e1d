"""Opening the workbench."""

import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import Annotated, Any

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.inspect import choices, profile
from antrules.cli.labelled import Labelling, Parts
from antrules.cli.learner import Learner
from antrules.cli.outputs import STANDARD, output_option
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath
from antrules.cli.report import for_rules
from antrules.cli.studies import Splitting
from antrules.errors import AntrulesError
from antrules.estimators.base import RuleEstimator
from antrules.frames.codings import coding_of
from antrules.frames.columns import OUTCOME_PARTS, Target
from antrules.model.loading import load
from antrules.tables.reader import load as load_batch
from antrules.workbench.figures import View
from antrules.workbench.rows import Rows
from antrules.workbench.server import Server
from antrules.workbench.session import Session
from antrules.workbench.workbench import Workbench

Learners = Mapping[str, RuleEstimator]


@dataclass(frozen=True)
class _File:
    path: Path
    labelling: Labelling
    learner: Learner
    splitting: Splitting
    history: Path | None

    def view(self) -> View:
        return self._profile

    @cached_property
    def _profile(self) -> View:
        with self.labelling.reading.open(self.path) as typer:
            source, kinds = typer.source, self.labelling.kinds(typer.source)
            batch, columns = load_batch(source, kinds), []
            for position, chosen in kinds.items():
                (_, kind, missing, different, values), *more = profile(
                    typer, batch, position, chosen
                )
                columns.append(
                    {
                        "name": source.names[position],
                        "kind": kind,
                        "missing": missing,
                        "different": different,
                        "values": values,
                        "details": [line[-1] for line in more],
                    }
                )
            return {
                "size": f"{counted(len(batch), 'row')}, {counted(len(columns), 'column')}",
                "plan": [f"{what}: {how}" for what, how, _ in choices(source)],
                "columns": columns,
                "target": None if source.target is None else source.names[source.target],
            }

    def opened(self, **chosen: Any) -> tuple[Session, Learners]:
        """The page's choices come on top of the command's options."""
        old = self.labelling
        names = ("ignore", "categorical", "numeric", "ordered")
        kinds: dict[str, Any] = {
            name: [*(getattr(old, name) or []), *chosen.get(name, [])] for name in names
        }
        parts = old.parts.named() | {n: chosen[n] for n in OUTCOME_PARTS if chosen.get(n)}
        task = chosen.get("task") or old.task
        return self.read(
            replace(old, target=chosen["target"], task=task, parts=Parts(**parts), **kinds)
        )

    def read(self, labelling: Labelling, known: Target | None = None) -> tuple[Session, Learners]:
        data, target = self.splitting.read(labelling, self.path, whole=True)
        kind, learner = data.coding.name, self.learner
        session = Session(Rows.of(data, known or target), self.history, labelling.weighting.weight)
        if learner.algorithm and not learner.is_auto:
            return session, {learner.algorithm: learner.build(kind)}
        return session, learner.forms(kind)


def edit(
    data: DataPath,
    labelling: Labelling,
    learner: Learner,
    rules: Annotated[
        Path | None, Option(metavar="MODEL", help="Start from this rule file.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="New rows, half to be live and half sealed.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Set aside whole groups, such as patients.")
    ] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="Set aside the latest rows.")] = None,
    history: Annotated[
        Path | None,
        output_option("--history", help="Keep the edits here, not in your user's state folder."),
    ] = None,
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="N", help="Default: any free one.", show_default=False),
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Change a model on a page that only this machine can open, and see at once what it costs.

    Without --target or --rules, the page shows how DATA is read and asks for the target.
    """
    if data == STANDARD:
        raise AntrulesError(
            "The workbench may read DATA again, so it must be a file. Save it first."
        )
    file = _File(data, labelling, learner, Splitting(group=group, time=time, test=test), history)
    workbench = Workbench(data.name, file, [path for path in (data, test) if path])
    if rules:
        model = load(rules)
        if model.target.name == coding_of(model.target).unnamed and labelling.target:
            model = replace(model, target=replace(model.target, name=labelling.target))
        if (positive := learner.tuning.goal.positive) is not None:
            model = model.with_positive(positive)
        workbench.begin(*file.read(for_rules(labelling, model), model.target), model)
    elif labelling.target:
        opened = file.read(labelling)
        with progress_bar("Fitting"):
            workbench.begin(*opened)
    else:
        file.view()  # so that a file which cannot be read is refused here
    server = Server(workbench, port)
    print(server.url, flush=True)
    note("The workbench is at that address. Every edit is kept as you make it. Ctrl+C stops it.")
    if not no_browser:  # a text browser would block until it is closed
        Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
