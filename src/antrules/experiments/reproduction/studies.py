"""All the studies in one run, and their files."""

import os
import warnings
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from jinja2 import Environment

from antrules.errors import AntrulesError
from antrules.experiments.data import Dataset
from antrules.experiments.datasets import tic_tac_toe
from antrules.experiments.evaluation import Evaluation, evaluate_all
from antrules.experiments.plots.figures import save_figure
from antrules.experiments.reproduction import ant_miner_paper, checks, gbap_paper, sources
from antrules.experiments.reproduction.sections import Section
from antrules.experiments.result_tables import Results, ResultTable
from antrules.experiments.runner import Running
from antrules.files import replacing
from antrules.tables import csv_text


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Results):
    sections: list[Section]
    evaluations: dict[tuple[Any, ...], Evaluation]  # by study, table and learner

    def result_tables(self) -> list[ResultTable]:
        return [grid for section in self.sections for grid in section.grids.values()]

    def records(self) -> list[dict[str, Any]]:
        """One for each study, table and learner."""
        return [
            {"study": study, "table": table, "learner": str(learner), **each.summary()}
            for (study, table, learner), each in self.evaluations.items()
        ]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write tables/, figures/, results.csv and index.html, whose path is returned."""
        folder = Path(folder)
        texts = {"results.csv": self.format("csv")}
        for name in ("tables", "figures"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for section in self.sections:
            for name, grid in section.grids.items():
                texts[f"tables/{name}.csv"] = csv_text(grid.header, grid.rows)
                texts[f"tables/{name}.md"] = grid.markdown()
                texts[f"tables/{name}.tex"] = grid.latex()
            for name, figure in section.figures.items():
                save_figure(figure, folder / "figures" / f"{name}.png")
                figure.set_layout_engine("none")  # working it out again takes as long as drawing
                save_figure(figure, folder / "figures" / f"{name}.pdf")
        texts["index.html"] = self._page(folder / "figures")
        for name, text in texts.items():
            with replacing(folder / name) as stream:
                stream.write(text.encode())
        return folder / "index.html"

    def _page(self, figures: Path) -> str:
        """The figures are inside it, so that it can be passed on alone."""

        def picture(name: str) -> str:
            return b64encode((figures / f"{name}.png").read_bytes()).decode()

        source = resources.files(__package__).joinpath("page.html").read_text("utf-8")
        template = Environment(autoescape=True, trim_blocks=True).from_string(source)
        return template.render(sections=self.sections, picture=picture, version=version("antrules"))


def reproduce(
    data: str | os.PathLike[str] | None = None,
    *,
    tables: Sequence[str] = (),
    seeds: int = 10,
    **running: Unpack[Running],
) -> Reproduction:
    """Rerun the papers' studies on the UCI tables in the folder `data`, or else from OpenML.

    Fewer `seeds`, or only some of the GBAP paper's `tables`, give a quicker look.
    """
    if seeds < 1:
        raise AntrulesError(f"seeds must be at least 1, not {seeds}.")
    uci, board = sources.load(None if data is None else Path(data), tables), Dataset(*tic_tac_toe())
    cancers = {"Ljubljana": "breast-c", "Wisconsin": "breast-w"}
    classic = {"tic-tac-toe": board} | {a: uci[b] for a, b in cancers.items() if b in uci}
    studies = {
        "data": gbap_paper.describe(uci | {"tic-tac-toe": board}),
        "gbap": gbap_paper.against_ant_miner(uci, seeds),
        "derivations": gbap_paper.derivation_limit(uci),
        "cn2": ant_miner_paper.against_cn2(classic, seeds),
        "colony-size": ant_miner_paper.colony_size(classic, 2 * seeds),
        "shuffled": checks.shuffled_labels(classic, seeds),
        "traces": checks.colonies_at_work(board),
    }
    plan = {(name, *key): fits for name, s in studies.items() for key, fits in s.plan.items()}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No rule beats")  # as it should be, on shuffled labels
        found = evaluate_all(plan, **running)
    sections = [
        study.write_up({key: found[name, *key] for key in study.plan})
        for name, study in studies.items()
    ]
    return Reproduction(sections, found)
