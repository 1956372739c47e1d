"""What further threads gain for whole fits and for each phase, beside LightGBM.

python -m benchmarks.threads DATA_DIR/large/adult.parquet ... [--learners colony,scorecard,lightgbm]

A learner may have parameters, as in `colony:max_conditions=20`. Fits are warm, on the training
rows of the first fold. The learners and the numbers of threads take turns, and each time is the
median of `--repeats`.

A phase's serial share is the one with which Amdahl's law gives its measured speed-up. So it
includes waiting for the GIL, for memory and for the last task. "Unshared" is the part that is never
offered to another thread. The times on more cores follow from the serial share. They are estimates,
which only a machine with those cores can confirm.
"""

import argparse
import sys
import time
import warnings
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from sklearn.base import clone

from antrules.binning.coarse import CoarseCases
from antrules.compiled.job import Job
from antrules.constraints.binning import bin_problem
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.estimators.finishing import finished
from antrules.refinement.refining import refined
from benchmarks.peers.protocol import Problem
from benchmarks.peers.worker import learner_for

PHASES = ("reading", "binning", "search", "refinement", "finishing")
MORE_CORES = (8, 16)
SHORTEST_SHOWN = 1e-4  # seconds


class Phases:
    """The seconds of one fit by phase. Work within a map belongs to the phase that began it."""

    def __init__(self):
        self.seconds, self.shared, self.phase = Counter(), Counter(), "reading"
        self.since, self.maps = time.perf_counter(), []  # an entry for each map under way

    def switch(self, phase):
        now = time.perf_counter()
        self.seconds[self.phase] += now - self.since
        self.phase, self.since = phase, now

    def marked(self, function, phase, afterwards=None):
        @wraps(function)
        def marked(*arguments, **keywords):
            if self.maps:
                return function(*arguments, **keywords)
            before = self.phase
            self.switch(phase)
            try:
                return function(*arguments, **keywords)
            finally:
                self.switch(afterwards or before)

        return marked

    def map(self, job, function, items, usual=Job.map):
        if len(items := [*items]) < 2:
            return usual(job, function, items)
        start, is_outermost = time.perf_counter(), not self.maps
        self.maps.append(None)
        try:
            return usual(job, function, items)
        finally:
            self.maps.pop()
            if is_outermost:
                self.shared[self.phase] += time.perf_counter() - start

    @contextmanager
    def watching(self, estimator):
        search = self.marked(type(estimator)._search, "search", "finishing")
        coarse = classmethod(self.marked(CoarseCases.of.__func__, "binning"))
        with ExitStack() as stack:
            stack.enter_context(patch.object(Job, "map", lambda *given: self.map(*given)))
            stack.enter_context(patch.object(type(estimator), "_search", search))
            stack.enter_context(patch.object(CoarseCases, "of", coarse))
            starts = {bin_problem: "binning", refined: "refinement", finished: "finishing"}
            for function, phase in starts.items():
                for module in modules_with(function):
                    marked = self.marked(function, phase)
                    stack.enter_context(patch.object(module, function.__name__, marked))
            self.since = time.perf_counter()
            yield
            self.switch(None)


def modules_with(function):
    ours = [module for name, module in sys.modules.items() if name.startswith("antrules")]
    return [module for module in ours if vars(module).get(function.__name__) is function]


def fit(learner, rows, n_threads):
    """The phases, and the model's text."""
    model, phases = clone(learner.estimator).set_params(n_jobs=n_threads), Phases()
    X, y = learner.problem.X.iloc[rows], learner.problem.y[rows]
    if not isinstance(model, ConstrainedEstimator):
        phases.since = time.perf_counter()
        learner.learn(model, X, y)
        phases.switch(None)
        return phases, None
    with phases.watching(model):
        learner.learn(model, X, y)
    return phases, str(model.rules_)


def serial_share(one, many, n_threads):
    return min(1, max(0, (n_threads * many / one - 1) / (n_threads - 1))) if one else 0


def print_phases(one, many, n_threads):
    heads = ("1 thread", f"{n_threads} threads", "serial", "unshared")
    print_row("", [*heads, *(f"{n} cores" for n in MORE_CORES)])
    totals = np.zeros(3 + len(MORE_CORES))
    for phase in PHASES:
        alone, together = (median(each.seconds[phase] for each in fits) for fits in (one, many))
        unshared = min(median(each.seconds[phase] - each.shared[phase] for each in many), alone)
        share = serial_share(alone, together, n_threads)
        times = [alone * (share + (1 - share) / cores) for cores in MORE_CORES]
        totals += [alone, together, unshared, *times]
        if alone > SHORTEST_SHOWN:
            shares = f"{share:.0%}", f"{unshared / alone:.0%}"
            print_row(phase, [ms(alone), ms(together), *shares, *map(ms, times)])
    alone, together, unshared, *times = totals
    gains = [f"{alone / seconds:.2f}" for seconds in (alone, together, *times)]
    gains[2:2] = f"{serial_share(alone, together, n_threads):.0%}", f"{unshared / alone:.0%}"
    print_row("speed-up", gains)


def print_row(name, cells):
    print(f"  {name:12}" + "".join(f"{cell:>11}" for cell in cells))


def ms(seconds):
    return f"{1000 * seconds:.1f} ms"


def measure(path, specs, n_threads, repeats, with_phases):
    problem = Problem.load(path)
    rows = problem.folds()[0][0]
    learners = {spec: learner_for(spec, path.parent.name, n_threads) for spec in specs}
    for spec, learner in learners.items():
        learner.load(problem)
        fit(learner, rows[:2000] if spec == "lightgbm" else rows, n_threads)
    fits = {(spec, n): [] for spec in specs for n in (1, n_threads)}
    for _ in range(repeats):
        for (spec, n), found in fits.items():
            found.append(fit(learners[spec], rows, n))
    times = {key: median(each.seconds.total() for each, _ in found) for key, found in fits.items()}
    for spec in specs:
        one, many = times[spec, 1], times[spec, n_threads]
        line = f"{path.stem}, {spec}: {ms(one)}, on {n_threads} threads {ms(many)}"
        line += f", a gain of {one / many:.2f}"
        texts = {text for n in (1, n_threads) for _, text in fits[spec, n]}
        if is_ours := texts != {None}:
            line += "; equal texts" if len(texts) == 1 else "; THE TEXTS DIFFER"
        if is_ours and "lightgbm" in specs:
            ratios = [times["lightgbm", n] / times[spec, n] for n in (1, n_threads)]
            line += "; LightGBM takes {:.2f} and {:.2f} times as long".format(*ratios)
        print(line)
        if is_ours and with_phases:
            print_phases(*([each for each, _ in fits[spec, n]] for n in (1, n_threads)), n_threads)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--learners", default="colony,scorecard,lightgbm")
    parser.add_argument("--threads", type=int, default=2, help="two or more, to compare with one")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-phases", action="store_true", help="print whole fits only")
    given = parser.parse_args(arguments)
    if given.threads < 2:
        parser.error("--threads must be two or more")
    with warnings.catch_warnings(action="ignore"):
        for path in given.tables:
            specs = given.learners.split(",")
            measure(path, specs, given.threads, given.repeats, not given.no_phases)


if __name__ == "__main__":
    main()
