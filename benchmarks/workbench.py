"""How long the workbench takes to answer, in seconds of processor time.

    python -m benchmarks.workbench [--rows 100000,1000000] [--columns 20] [--kinds classes,rates]
                                   [--forms list] [--all] [--memory] [TABLE.parquet ...]

Edits are timed on a generated table, up to the reply's JSON, with each panel open in turn. `--all`
adds the searches and the outputs, and `--memory` gives the peak allocation instead. On each given
table, whose labels are in `class`, one part is locked and the rest is fitted again.
"""

import argparse
import json
import tempfile
import time
import warnings
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import antrules
from antrules.errors import AntrulesWarning
from antrules.experiments import Dataset
from benchmarks.report import megabytes
from benchmarks.targets import FORMS, generated, learner

PANELS = ("cutoff", "calibration", "subgroups", "changes", "case", "history")
OUTPUTS = {"rules": ".rules", "xlsx": ".xlsx", "report": ".html"}


def opened(learner, data, folder):
    """A function that times one request, the first view, and the seconds up to that."""
    history, started = Path(tempfile.mkdtemp(dir=folder), "history"), time.process_time()
    workbench = antrules.edit(learner, data, history=history).workbench

    def timed(action, panel="cutoff", **details):
        started = time.process_time()
        reply = workbench.answer({"action": action, "details": details, "panel": {"name": panel}})
        json.dumps(reply)
        seconds = time.process_time() - started
        assert "error" not in reply, reply["error"]
        return seconds

    return timed, workbench.answer({})["view"], time.process_time() - started


def edits_of(model):
    if model["form"] == "list":
        yield "line", {"place": 1, "edit": "move", "to": 0}
        yield "line", {"place": 0, "edit": "add_condition", "name": "x9"}
        yield "line", {"place": 2, "edit": "drop"}
        return
    place = [column["name"] for column in model["columns"]].index("x0")
    is_line = len(model["columns"][place]["bins"]) <= 3  # which has no knot to spare
    change = {"edit": "split", "bin": 0} if is_line else {"edit": "merge", "bin": 2}
    yield "column", {"place": place, **change}
    yield "column", {"place": place, "edit": "points", "bin": 1, "text": "1"}
    yield "column", {"place": place, "edit": "drop"}


def time_edits(kind, form, data, folder, everything):
    (timed, view, start), seconds = opened(learner(kind, form), data, folder), defaultdict(list)
    seconds["start"].append(start)
    for panel in PANELS:
        timed("look", panel)
        for action, details in edits_of(view["model"]):
            seconds["figures"].append(timed(action, panel, **details))
            if panel == PANELS[0] and view["hasNumbers"] and details["edit"] != "points":
                seconds["then its points"].append(timed("settle", panel))
            timed("undo", "history")
    for action in ("next_best", "alternatives", "fit_rest") * everything:
        seconds[action].append(timed(action, "ideas"))
    for output, suffix in OUTPUTS.items() if everything else ():
        path = Path(tempfile.mkdtemp(dir=folder), f"model{suffix}")
        seconds[output].append(timed("write", "finish", form=output, name=str(path)))
    figures = (
        f"{what} {np.median(times):.3f}" + f" (at most {max(times):.3f})" * (len(times) > 1)
        for what, times in seconds.items()
    )
    return ", ".join(figures)


def time_searches(path, folder):
    X = pd.read_parquet(path)
    y, seconds = X.pop("class"), {}
    for form in FORMS:
        timed, view, _ = opened(learner("classes", form), Dataset(X, y), folder)
        if part := next((p for p in ("column", "line") if view["model"].get(f"{p}s")), None):
            timed(part, place=0, edit="lock", lock="all")
        seconds[form] = min(timed("fit_rest") for _ in range(2))  # the first may load kernels
    print(f"{path.stem}, fitting the rest:", *(f"{form} {s:.2f}" for form, s in seconds.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--rows", default="100000,1000000")
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--kinds", default="classes")
    parser.add_argument("--forms", default=",".join(FORMS))
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--memory", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore", AntrulesWarning)
    with tempfile.TemporaryDirectory() as folder:
        for kind, form in product(given.kinds.split(","), given.forms.split(",")):
            opened(learner(kind, form), generated(kind, 2000), folder)  # which loads the kernels
            for n_rows in filter(None, given.rows.split(",")):
                data = generated(kind, int(n_rows), given.columns)
                work = partial(time_edits, kind, form, data, folder, given.all)
                figures = megabytes(work)[1] if given.memory else work()
                print(f"{len(data):,} rows, {kind}, {form}: {figures}", flush=True)
        for path in given.tables:
            time_searches(path, folder)


if __name__ == "__main__":
    main()
