"""What further threads gain for whole fits and for each phase, beside LightGBM.

python -m benchmarks.threads DATA_DIR/large/adult.parquet ... [--learners colony,scorecard,lightgbm]

A learner may have parameters, as in `colony:max_conditions=20`. Fits are warm, on the training
rows of the first fold. The learners and the numbers of threads take turns, and each time is the
median of `--repeats`.

A phase's serial share is the one with which Amdahl's law gives its measured speed-up. It therefore
includes waiting for the GIL, for memory and for the last task. Its time on more cores is the longer
of two: by that law, and that of sharing out the tasks into which it splits for so many threads,
each timed alone. Both are estimates. Only a machine with those cores can measure it.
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


class Phases:
    """The seconds of one fit by phase. Work within a map belongs to the phase that began it."""

    def __init__(self):
        self.seconds, self.phase = Counter(), "reading"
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
        self.maps.append(None)
        try:
            return usual(job, function, items)
        finally:
            self.maps.pop()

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


class SharedOut(Phases):
    """Runs every task alone, and takes off the time that so many cores would save."""

    def __init__(self, n_cores):
        super().__init__()
        self.n_cores, self.saved = n_cores, 0.0

    def map(self, job, function, items):
        self.maps.append(None)
        results, work, longest, saved_before = [], 0.0, 0.0, self.saved
        for item in items:
            start, saved = time.perf_counter(), self.saved
            results.append(function(item))
            seconds = time.perf_counter() - start
            work, longest = work + seconds, max(longest, seconds - (self.saved - saved))
        self.saved = saved_before + work - max(longest, work / self.n_cores)
        self.maps.pop()
        if not self.maps:
            self.seconds[self.phase] -= self.saved - saved_before
        return results


def modules_with(function):
    ours = [module for name, module in sys.modules.items() if name.startswith("antrules")]
    return [module for module in ours if vars(module).get(function.__name__) is function]


def fit(learner, rows, n_threads, phases=None):
    """The seconds by phase, and the model's text."""
    model, phases = clone(learner.estimator).set_params(n_jobs=n_threads), phases or Phases()
    X, y = learner.problem.X.iloc[rows], learner.problem.y[rows]
    if not isinstance(model, ConstrainedEstimator):
        start = time.perf_counter()
        learner.learn(model, X, y)
        return Counter(search=time.perf_counter() - start), None
    with phases.watching(model):
        learner.learn(model, X, y)
    return phases.seconds, str(model.rules_)


def serial_share(one, many, n_threads):
    return min(1, max(0, (n_threads * many / one - 1) / (n_threads - 1))) if one else 0


def print_phases(learner, rows, one, many, n_threads):
    shared = [fit(learner, rows, cores, SharedOut(cores))[0] for cores in MORE_CORES]
    heads = ("1 thread", f"{n_threads} threads", "serial", *(f"{n} cores" for n in MORE_CORES))
    print(" " * 14 + "".join(f"{head:>11}" for head in heads))
    totals = Counter()
    for phase in PHASES:
        alone, together = (median(each[phase] for each in fits) for fits in (one, many))
        share = serial_share(alone, together, n_threads)
        times = [
            max(alone * (share + (1 - share) / cores), seconds[phase])
            for cores, seconds in zip(MORE_CORES, shared, strict=True)
        ]
        totals.update(dict(enumerate([alone, together, *times])))
        cells = [*map(ms, (alone, together)), f"{share:.0%}", *map(ms, times)]
        print(f"  {phase:12}" + "".join(f"{cell:>11}" for cell in cells))
    alone, together, *times = totals.values()
    gains = [f"{alone / seconds:.2f}" for seconds in (alone, together, *times)]
    gains.insert(2, f"{serial_share(alone, together, n_threads):.0%}")
    print(f"  {'speed-up':12}" + "".join(f"{cell:>11}" for cell in gains))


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
    times = {key: median(seconds.total() for seconds, _ in found) for key, found in fits.items()}
    for spec, learner in learners.items():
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
            by_phase = ([seconds for seconds, _ in fits[spec, n]] for n in (1, n_threads))
            print_phases(learner, rows, *by_phase, n_threads)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--learners", default="colony,scorecard,lightgbm")
    parser.add_argument("--threads", type=int, default=2, help="two or more, to compare with one")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-phases", action="store_true", help="spares two fits of each learner")
    given = parser.parse_args(arguments)
    if given.threads < 2:
        parser.error("--threads must be two or more")
    with warnings.catch_warnings(action="ignore"):
        for path in given.tables:
            specs = given.learners.split(",")
            measure(path, specs, given.threads, given.repeats, not given.no_phases)


if __name__ == "__main__":
    main()
