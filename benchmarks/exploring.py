"""The wall time of segments and of alternatives on whole tables, on one thread and on more.

    python -m benchmarks.exploring DATA/large/adult.parquet --parts segments,cards,lists

Models have at most 10 conditions. `needs` is the table of needed columns, which comes afterwards.
Each time is the least of the repeats, and the results must be the same on any threads.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import pandas as pd

import antrules
from benchmarks.peers.protocol import Problem


def timed(work, *arguments, **options):
    started = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - started


def of_segments(X, y, n_jobs):
    found, seconds = timed(antrules.segments, X, y, n_jobs=n_jobs)
    return found.summary(), {"all": seconds}


def of_alternatives(learner, X, y, n_jobs):
    learner = learner(max_conditions=10, n_jobs=n_jobs)
    _, one_fit = timed(learner.fit, X, y)
    found, seconds = timed(antrules.alternatives, learner, X, y)
    _, needs = timed(getattr, found, "needs")
    return [str(found), *found], {"one fit": one_fit, "all": seconds, "needs": needs}


PARTS = {
    "segments": of_segments,
    "cards": partial(of_alternatives, antrules.ScorecardClassifier),
    "lists": partial(of_alternatives, antrules.ColonyClassifier),
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", type=Path, nargs="+", help="of two classes")
    parser.add_argument("--parts", default=",".join(PARTS))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for path in arguments.tables:
        problem = Problem.load(path)
        X, y = problem.X, problem.y
        for part in arguments.parts.split(","):
            runs = [
                (n_jobs, *PARTS[part](X, y, n_jobs))
                for n_jobs in [1, arguments.threads] * arguments.repeats
            ]
            threads, results, seconds = zip(*runs, strict=True)
            assert all(result == results[0] for result in results)
            least = pd.DataFrame(seconds, threads).groupby(level=0).min().rename_axis("threads")
            print(f"{path.stem}, {len(y):,} rows: {part}\n{least.round(3)}\n", flush=True)


if __name__ == "__main__":
    main()
