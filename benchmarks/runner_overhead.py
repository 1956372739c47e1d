"""What a study costs besides its fits, and what it gains from a second core.

    python -m benchmarks.runner_overhead [TABLE.parquet]

`evaluate` is timed against scikit-learn's `cross_validate`, with the same learner, folds and
measures. A given table, whose labels are in `class`, is instead studied on one core and on two.
"""

import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.model_selection import cross_validate

from antrules import AntMinerClassifier, ColonyClassifier, ScorecardClassifier
from antrules.experiments import Dataset, Folds, evaluate, size_curve
from antrules.experiments.datasets import tic_tac_toe
from antrules.experiments.splits import splits_of
from antrules.experiments.workers import Workers

MEASURES = ["accuracy", "balanced_accuracy", "roc_auc", "average_precision"]


def overhead():
    boards, wins = tic_tac_toe()
    X, y, learner = boards.to_pandas(), wins == "positive", AntMinerClassifier()
    pairs = [(split.train, split.test) for split in splits_of(Dataset(X, y), Folds(10, 30))]
    evaluate(learner, X, y, n_jobs=1)
    with tempfile.TemporaryDirectory() as scratch:
        ways = {
            "cross_validate": partial(cross_validate, scoring=MEASURES),
            "evaluate": evaluate,
            "evaluate, with a journal": partial(evaluate, journal=Path(scratch, "journal")),
        }
        theirs = None
        for name, way in ways.items():
            start = time.perf_counter()
            way(learner, X, y, cv=pairs, n_jobs=1)
            each = 1000 * (time.perf_counter() - start) / len(pairs)
            theirs = theirs or each
            print(f"{name:<26}{each:6.2f} ms a split, fit included; {theirs / each:.1f}x the speed")


def seconds_of(study, n_jobs, with_workers):
    """Without workers, as in a new process."""
    if Workers.current and not with_workers:
        Workers.current.end()
    Workers.seconds_without = 0
    if with_workers:
        Workers.at_least(1).wait_until_ready()
    start = time.perf_counter()
    study(n_jobs=n_jobs)
    return time.perf_counter() - start


def second_core(path):
    X = pd.read_parquet(path)
    y = X.pop("class").astype(str)
    for learner in (ColonyClassifier(), ScorecardClassifier()):
        studies = {  # with the number of runs, of which the best counts
            "evaluate": (partial(evaluate, learner, X, y), 3),
            "curve": (partial(size_curve, X, y, estimator=learner, cv=5), 1),
        }
        evaluate(learner, X, y, cv=2, n_jobs=1)
        for name, (study, n_runs) in studies.items():
            one, first, later = (
                min(seconds_of(study, *way) for _ in range(n_runs))
                for way in ((1, False), (2, False), (2, True))
            )
            print(
                f"{type(learner).__name__:20}{name:9}{one:5.2f} s on one core; on two, "
                f"{one / first:.2f}x at first and {one / later:.2f}x with workers at hand",
                flush=True,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    second_core(sys.argv[1]) if sys.argv[1:] else overhead()
