"""Every feature, through the library and the command line, as its input grows.

    python -m benchmarks.width [--rows 5000] [--only PATTERN] [--through library|commands]

Each runs on a small table, on a base table, and on ten times its rows and ten times its columns.
The models have two rules for each column, so they grow with the width. Times are processor time.
Memory is what Python and NumPy allocate at the peak, or for a command the process's whole peak.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import antrules
from antrules import RuleList, Scorecard, read_table
from antrules.experiments import Dataset, evaluate, size_curve
from antrules.export.calculator import to_calculator
from antrules.export.workbook import to_workbook
from antrules.report import make_report
from antrules.report.monitoring import monitoring_page
from benchmarks.command_line import with_bytecode
from benchmarks.reading import FORMATS

SMALL_ROWS, COLUMNS = 500, 12
OUTCOMES = {  # each model's columns, by the name of their argument
    "list": {"y": "outcome"},
    "card": {"y": "outcome"},
    "amounts": {"y": "loss"},
    "tariff": {"y": "claims", "exposure": "years"},
    "survival": {"y": "days", "event": "closed"},
}
HEADS = {
    "list": "target outcome: bad, good",
    "card": "target outcome: bad, good\n"
    "points for bad: 0 is even odds, and 5 more double them\nSTART -8",
    "amounts": "target loss (amount)\nSTART 900\nADD -9 PER age0 FROM 18 TO 90",
    "tariff": "target claims (rate per years)\nSTART 0.2",
    "survival": "target days (time to closed, risk by 365)\n"
    "points for closed: 0 is the baseline, and 5 more double the hazard\nSTART 0",
}
QUICK_REPORT = {"resamples": 0, "bootstraps": 0, "curve": False, "peers": False}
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
        ratio, years = np.exp(score / 2), random.uniform(0.1, 1, n_rows).round(2)
        ends, lives = random.uniform(100, 2000, n_rows), random.exponential(1500 / ratio)
        self.table = X.assign(opened=opened, outcome=self.y, loss=loss).assign(
            claims=random.poisson(0.3 * ratio * years),
            years=years,
            days=np.ceil(np.minimum(ends, lives)),
            closed=1 * (lives <= ends),
        )
        self.groups = pd.Series(random.choice(["f", "m"], n_rows), name="sex")
        self.row = X.iloc[:1].to_dict("records")[0]
        self.models = {form: self._model(form, 0) for form in OUTCOMES}
        self.edited = {form: self._model(form, 1) for form in OUTCOMES}
        for form in OUTCOMES:
            self.models[form].save(folder / f"{form}.rules")
            self.edited[form].save(folder / f"{form}2.rules")

    def outcome(self, form):
        return {part: self.table[name] for part, name in OUTCOMES[form].items()}

    def dataset(self, form):
        return Dataset(self.X, **self.outcome(form))

    def _model(self, form, n_dropped):
        """A scorecard is a table, with a third of its lines as interactions."""
        random, lines = np.random.default_rng(2), []
        for k, test in enumerate(self._tests):
            points = k % 7 - 3 or 4
            effect = {
                "list": f"THEN {('bad', 'good')[k % 2]}",
                "tariff": f"MULTIPLY BY {1 + points / 20}",
            }.get(form, f"ADD {points}")
            also = f" AND {random.choice(self._tests)}" * (form == "list" or k % 3 == 0)
            lines.append(f"IF {test}{also} {effect}")
        text = "\n".join([HEADS[form], *lines[n_dropped:]])
        if form == "list":
            model = RuleList.parse(f"{text}\nELSE good")
        else:
            model = Scorecard.parse(text).as_table()
        return model.refit(self.X, **self.outcome(form))

    def file(self, kind):
        path = self.folder / f"table.{kind}"
        if not path.exists():
            texts = dict.fromkeys(self.X.select_dtypes("category"), object)
            FORMATS[kind][0](self.table.astype(texts), path)
        return path


OF_A_MODEL = {  # each takes the model, the inputs and the model's form
    "parse": lambda m, d, f: partial(m.parse, str(m)),
    "predict": lambda m, d, f: partial(m.predict, d.X),
    "points": lambda m, d, f: lambda: (m.points(d.X), m.table(), m.importances()),
    "reasons": lambda m, d, f: partial(m.reasons, d.X),
    "explain": lambda m, d, f: lambda: str(m.explain(d.row)),
    "refit": lambda m, d, f: partial(m.refit, d.X, **d.outcome(f), points=f != "list"),
    "check": lambda m, d, f: lambda: str(m.check(d.X, **d.outcome(f))),
    "monitor": lambda m, d, f: (
        lambda: monitoring_page(m.check(d.table, **d.outcome(f), time="opened"), m)
    ),
    "diff": lambda m, d, f: lambda: str(m.diff(d.edited[f], d.X, **d.outcome(f))),
    "sql": lambda m, d, f: partial(m.to_sql, "postgres", table="t", details=True, reasons=3),
    "export": lambda m, d, f: lambda: (m.to_python(), m.to_json(), m.to_frame()),
    "pmml": lambda m, d, f: m.to_pmml,
    "workbook": lambda m, d, f: partial(to_workbook, m),
    "calculator": lambda m, d, f: partial(to_calculator, m),
    "page": lambda m, d, f: lambda: make_report(m, d.dataset(f), **QUICK_REPORT).html(),
}
LEARNERS = {
    "list": antrules.ColonyClassifier,
    "card": antrules.ScorecardClassifier,
    "amounts": antrules.ScorecardRegressor,
    "tariff": antrules.ScorecardRegressor,
    "survival": antrules.ScorecardSurvival,
}
CONTROLS = {
    "max_columns": 3,
    "max_points": 9,
    "bins": {"age0": [25, 40, 65]},
    "special": {"age1": [18]},
    "monotone": {"sum0": "peak"},
}
FLOOR, CLASSES = {"min_recall": {"bad": 0.8}}, ["list", "card"]
OF_A_LEARNER = {  # each with the forms that it is timed for
    "fit": (lambda m, d, f: m.fit(d.X, **d.outcome(f)), LEARNERS),
    "controls": (lambda m, d, f: m.set_params(**CONTROLS).fit(d.X, d.y), ["card"]),
    "floor": (lambda m, d, f: m.set_params(**FLOOR).fit(d.X, d.y), CLASSES),
    "segments": (lambda m, d, f: antrules.segments(d.X, **d.outcome(f)), ["list", "amounts"]),
    "alternatives": (lambda m, d, f: str(antrules.alternatives(m, d.X, d.y)), CLASSES),
    "fairer": (lambda m, d, f: antrules.alternatives(m, d.X, d.y, by=d.groups), ["card"]),
    "evaluate": (lambda m, d, f: str(evaluate(m, d.dataset(f), n_jobs=1)), LEARNERS),
    "curve": (lambda m, d, f: str(size_curve(d.X, d.y, estimator=m, n_jobs=1)), ["card"]),
    "report": (lambda m, d, f: make_report(m, d.X, d.y, n_jobs=1).html(), ["card"]),
}
TARGETS = {
    "card": "table.csv -t outcome --ignore loss,claims,years,days,closed,opened",
    "tariff": "table.csv -t claims --exposure years --ignore outcome,loss,days,closed,opened",
    "survival": "table.csv -t days --event closed --ignore outcome,loss,claims,years,opened",
}
LEARNING = f"{TARGETS['card']} --jobs 1"
COMMANDS = {
    "inspect": "inspect table.csv",
    "predict": "predict card.rules table.csv",
    "reasons": "predict card.rules table.csv --reasons 3 --points",
    "risks": "predict survival.rules table.csv --horizon 200 --horizon 900",
    "explain": "explain card.rules table.csv --row 7",
    "refit": "refit card.rules table.csv --points",
    "check": "check card.rules table.csv",
    "monitor": "check card.rules table.csv --time opened --format html",
    "diff": "diff card.rules card2.rules --data table.csv",
    "sql": "export card.rules --table t --details --reasons 3",
    "workbook": "export card.rules --format xlsx",
    "page": "report table.csv --rules card.rules --no-curve --resamples 0 "
    "--no-peers --bootstraps 0",
    **{f"fit, {kind}": f"fit {target} -a scorecard --jobs 1" for kind, target in TARGETS.items()},
    "auto": f"fit {LEARNING} -a auto",
    "segments": f"segments {TARGETS['card']}",
    "alternatives": f"alternatives {LEARNING} -a scorecard",
    "evaluate": f"evaluate {LEARNING} -a scorecard",
}


def library_features():
    """Each name, with what makes its work from the inputs."""
    for (name, make), form in product(OF_A_MODEL.items(), OUTCOMES):
        if (name, form) != ("points", "list") and (name != "workbook" or form == "card"):
            yield f"{name}, {form}", lambda d, make=make, form=form: make(d.models[form], d, form)
    for kind in FORMATS:
        yield f"read, {kind}", lambda d, kind=kind: partial(read_table, d.file(kind))
    for name, (work, forms) in OF_A_LEARNER.items():
        for form in forms:
            yield f"{name}, {form}", lambda d, w=work, f=form: lambda: w(LEARNERS[f](), d, f)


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
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    parser.add_argument("--through", choices=["library", "commands"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = options.rows
    ways = {
        "library": {name: partial(in_library, make) for name, make in library_features()},
        "commands": {name: partial(as_command, line) for name, line in COMMANDS.items()},
    }
    shapes = (SMALL_ROWS, COLUMNS), (rows, COLUMNS), (10 * rows, COLUMNS), (rows, 10 * COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        tables = [Inputs(*shape, Path(tempfile.mkdtemp(dir=folder))) for shape in shapes]
        for way in [options.through] if options.through else ways:
            print(f"\n| {way} | small, ms | base, ms | base, MB | 10x rows | 10x columns |")
            for name, measure in ways[way].items():
                if re.match(options.only, name):
                    print_row(name, measure, tables)


if __name__ == "__main__":
    main()
