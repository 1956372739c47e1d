"""Every feature, through the library and the command line, as its input grows.

    python -m benchmarks.width [--rows 5000] [--only NAME ...] [--through library|commands]

Each runs on a small table, on a base table, and on ten times its rows and ten times its columns.
The models have two rules for each column, so they grow with the width. Times are processor time.
Memory is what Python and NumPy allocate at the peak, or for a command the process's whole peak.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from antrules import ColonyClassifier, RuleList, Scorecard, ScorecardClassifier, read_table
from antrules.experiments import evaluate, size_curve
from antrules.report import make_report
from antrules.report.monitoring import monitoring_page
from benchmarks.command_line import with_bytecode
from benchmarks.reading import FORMATS

SMALL_ROWS, COLUMNS = 500, 12
FORMS = {"list": "outcome", "card": "outcome", "amounts": "loss"}  # and each one's target
QUICK_REPORT = {"resamples": 0, "curve": False, "peers": False}
# Started by a small process of its own, as a child's peak memory begins at its parent's.
MEASURED = """
import os, subprocess, sys
with subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
    said = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(said.decode() if status else 0)
"""


class Inputs:
    """Loans with gaps, categories and a date, and a model of each form. Files go into `folder`."""

    def __init__(self, n_rows, n_columns, folder):
        random, self.folder = np.random.default_rng(1), folder
        columns, self._tests = {}, []
        for j in range(n_columns // 3):
            amounts = random.lognormal(6, 1, n_rows).round(2)
            columns[f"sum{j}"] = np.where(random.random(n_rows) < 0.05, np.nan, amounts)
            columns[f"age{j}"] = random.integers(18, 90, n_rows)
            columns[f"job{j}"] = pd.Categorical(random.choice([*"abcdefghijkl"], n_rows))
            self._tests += [
                *(f"sum{j} > {limit}" for limit in (700, 1500)),
                *(f"age{j} <= {limit}" for limit in (25, 40)),
                *(f"job{j} in {{{values}}}" for values in ("a, b", "c, d, e")),
            ]
        self.X = X = pd.DataFrame(columns)
        score = (X.sum0 > 700) * 1.5 - X.age0 / 30 + X.job0.isin(["a", "b"]) + X.age1 / 90
        self.y = pd.Series(np.where(score + random.logistic(size=n_rows) > 1, "bad", "good"))
        opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(
            random.integers(730, size=n_rows), "D"
        )
        loss = (1000 * np.exp(score / 2 + random.normal(size=n_rows) / 3)).round()
        self.table = X.assign(opened=opened, outcome=self.y, loss=loss)
        self.row = X.iloc[:1].to_dict("records")[0]
        self.models = {form: self._model(form, 0) for form in FORMS}
        self.edited = {form: self._model(form, 1) for form in FORMS}
        for form in FORMS:
            self.models[form].save(folder / f"{form}.rules")
            self.edited[form].save(folder / f"{form}2.rules")

    def _model(self, form, n_dropped):
        random = np.random.default_rng(2)
        lines = [
            f"IF {test}"
            + f" AND {random.choice(self._tests)}" * (form == "list" or k % 3 == 0)
            + (f" THEN {('bad', 'good')[k % 2]}" if form == "list" else f" ADD {k % 7 - 3 or 4}")
            for k, test in enumerate(self._tests)
        ][n_dropped:]
        text = {
            "list": ["target outcome: bad, good", *lines, "ELSE good"],
            "card": ["target outcome: bad, good", POINTS, "START -8", *lines],
            "amounts": [
                "target loss (amount)",
                "START 900",
                "ADD -9 PER age0 FROM 18 TO 90",
                *lines,
            ],
        }[form]
        model = (RuleList if form == "list" else Scorecard).parse("\n".join(text))
        return model.refit(self.table, self.table[FORMS[form]])

    def file(self, kind):
        path = self.folder / f"table.{kind}"
        if not path.exists():
            FORMATS[kind][0](self.plain, path)
        return path

    @cached_property
    def plain(self):
        return self.table.astype(dict.fromkeys(self.X.select_dtypes("category"), object))


POINTS = "points for bad: 0 is even odds, and 5 more double them"
OF_A_MODEL = {  # each takes the model, the inputs and the model's form
    "parse": lambda m, d, f: partial(m.parse, str(m)),
    "predict": lambda m, d, f: partial(m.predict, d.X),
    "reasons": lambda m, d, f: partial(m.reasons, d.X),
    "explain": lambda m, d, f: lambda: str(m.explain(d.row)),
    "refit": lambda m, d, f: partial(m.refit, d.X, d.table[FORMS[f]], points=f != "list"),
    "check": lambda m, d, f: lambda: str(m.check(d.X, d.table[FORMS[f]])),
    "monitor": lambda m, d, f: (
        lambda: monitoring_page(m.check(d.table, d.table[FORMS[f]], time="opened"), m)
    ),
    "diff": lambda m, d, f: lambda: str(m.diff(d.edited[f], d.X, d.table[FORMS[f]])),
    "sql": lambda m, d, f: partial(m.to_sql, "postgres", table="t", details=True, reasons=3),
    "export": lambda m, d, f: lambda: (m.to_python(), m.to_json(), m.to_frame()),
    "page": lambda m, d, f: lambda: make_report(m, d.X, d.table[FORMS[f]], **QUICK_REPORT).html(),
}
LEARNERS = {"list": ColonyClassifier, "card": ScorecardClassifier}
OF_A_LEARNER = {
    "fit": lambda m, d: m.fit(d.X, d.y),
    "floor": lambda m, d: m.set_params(min_recall={"bad": 0.8}).fit(d.X, d.y),
    "evaluate": lambda m, d: str(evaluate(m, d.X, d.y, n_jobs=1)),
    "curve": lambda m, d: str(size_curve(d.X, d.y, estimator=m, n_jobs=1)),
    "report": lambda m, d: make_report(m, d.X, d.y, n_jobs=1).html(),
}
LEARNING = "table.csv -t outcome --ignore loss,opened --jobs 1 --algorithm scorecard"
COMMANDS = {
    "predict": "predict card.rules table.csv",
    "reasons": "predict card.rules table.csv --reasons 3",
    "explain": "explain card.rules table.csv --row 7",
    "refit": "refit card.rules table.csv --points",
    "check": "check card.rules table.csv",
    "monitor": "check card.rules table.csv --time opened --format html",
    "diff": "diff card.rules card2.rules --data table.csv",
    "sql": "export card.rules --table t --details --reasons 3",
    "page": "report table.csv --rules card.rules --no-curve --resamples 0 --no-peers",
    "floor": f"fit {LEARNING} --min-recall bad=0.8",
    "evaluate": f"evaluate {LEARNING}",
    "curve": f"curve {LEARNING}",
    "report": f"report {LEARNING}",
}


def library_features():
    """Each name, with what makes its work from the inputs."""
    for name, make in OF_A_MODEL.items():
        for form in FORMS:
            yield f"{name}, {form}", lambda d, make=make, form=form: make(d.models[form], d, form)
    for kind in FORMATS:
        yield f"read, {kind}", lambda d, kind=kind: partial(read_table, d.file(kind))
    for (name, work), (form, learner) in product(OF_A_LEARNER.items(), LEARNERS.items()):
        yield f"{name}, {form}", lambda d, w=work, m=learner: lambda: w(m(n_jobs=1), d)


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def in_library(make, inputs):
    work, times = make(inputs), []
    while len(times) < 5 and sum(times) < 0.3:
        times.append(cpu_seconds(work))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return min(times), peak


def as_command(line, inputs):
    inputs.file("csv")
    command = [sys.executable, "-c", MEASURED, sys.executable, "-m", "antrules", *line.split()]
    environment = with_bytecode(inputs.folder.parent)
    said = subprocess.check_output(command, cwd=inputs.folder, env=environment)
    return tuple(map(float, said.split()))


def print_row(name, measure, tables):
    measure(tables[0])  # loads the code
    (small, _), (base, memory), *larger = map(measure, tables)
    growth = [f"{seconds / base:.1f} / {peak / memory:.1f}" for seconds, peak in larger]
    cells = [name, *(f"{1000 * each:,.1f}" for each in (small, base)), f"{memory:,.1f}", *growth]
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000, help="of the base table")
    parser.add_argument("--only", nargs="+", default=[""], help="starts of the features' names")
    parser.add_argument("--through", choices=["library", "commands"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows, ways = (
        options.rows,
        {
            "library": {name: partial(in_library, make) for name, make in library_features()},
            "commands": {name: partial(as_command, line) for name, line in COMMANDS.items()},
        },
    )
    shapes = (SMALL_ROWS, COLUMNS), (rows, COLUMNS), (10 * rows, COLUMNS), (rows, 10 * COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        tables = [Inputs(*shape, Path(tempfile.mkdtemp(dir=folder))) for shape in shapes]
        for way in [options.through] if options.through else ways:
            print(f"\n| {way} | small, ms | base, ms | base, MB | 10x rows | 10x columns |")
            for name, measure in ways[way].items():
                if name.startswith(tuple(options.only)):
                    print_row(name, measure, tables)


if __name__ == "__main__":
    main()
