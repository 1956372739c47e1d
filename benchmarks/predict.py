"""Prediction against LightGBM on one thread, and what the model's own steps cost in a fit.

    python -m benchmarks.predict [TABLE.parquet ...]

Each table has its labels in `class`, or its amounts in `target`. A list and a scorecard are fitted
to each. A generated row-major float32 array is always included.
"""

import argparse
import copy
import time
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

import antrules
from antrules import RuleList
from antrules.frames.labels import read_labels
from antrules.frames.table import Table

LEARNERS = {
    "class": ("LGBMClassifier", "ColonyClassifier", "ScorecardClassifier"),
    "target": ("LGBMRegressor", "ColonyRegressor", "ScorecardRegressor"),
}
BATCH_ROWS = 100_000
PEER_ROWS = 10_000
TRAINING_ROWS = 50_000
SINGLE_ROWS = 500


def best_seconds(work, number=1, repeat=5):
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=repeat)) / number


def generated(n_rows):
    random = np.random.default_rng(0)
    X = random.random((n_rows, 20), np.float32)
    score = X[:, 0] + X[:, 1] * X[:, 2] + (X[:, 3] > X[:, 4]) / 3 + X[:, 5:10].mean(axis=1)
    return X, (score > np.median(score)).astype(np.int8)


def random_list(n_rules):
    random = np.random.default_rng(0)
    lines = [
        f"IF {' AND '.join(f'x{j} > {random.uniform(0.5, 0.9):.3f}' for j in columns)} THEN {k % 2}"
        for k, columns in enumerate(random.integers(20, size=(n_rules, 3)))
    ]
    return RuleList.parse("\n".join([*lines, "ELSE 0"]))


def against_lightgbm(name, X, y, theirs, *ours):
    """LightGBM is timed at its quickest: the bare booster, on numbers that are already coded."""
    random = np.random.default_rng(0)
    take = X.take if isinstance(X, pd.DataFrame) else partial(X.take, axis=0)
    training = random.permutation(len(X))[:TRAINING_ROWS]
    peer = getattr(lightgbm, theirs)(n_jobs=1, verbose=-1).fit(take(training), y[training]).booster_
    batch = take(random.integers(len(X), size=BATCH_ROWS))
    frame = batch if isinstance(X, pd.DataFrame) else pd.DataFrame(batch).add_prefix("x")
    coded = frame.apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(np.float64)
    coded = np.ascontiguousarray(coded)
    dicts = frame.head(SINGLE_ROWS).to_dict("records")
    arrays = [coded[row : row + 1] for row in range(SINGLE_ROWS)]
    predict = partial(peer.predict, num_threads=1)
    peer_batch = best_seconds(partial(predict, coded[:PEER_ROWS]), repeat=2) / PEER_ROWS
    peer_rows = partial(best_seconds, lambda: [*map(predict, arrays)])
    for learner in ours:
        rules = getattr(antrules, learner)().fit(take(training), y[training]).rules_
        in_batch = best_seconds(partial(rules.predict, batch)) / BATCH_ROWS
        # In turns, as a shared machine's speed can halve from one second to the next.
        turns = [(peer_rows() / SINGLE_ROWS, seconds_for_new_rows(rules, dicts)) for _ in range(5)]
        peer_row, one_row = np.min(turns, axis=0)
        print(
            f"{name:<12}{learner:<20}{rules.n_conditions:>5} conditions  "
            f"batch {in_batch * 1e9:>5,.0f} ns a row, {peer_batch / in_batch:5.1f}x  "
            f"one row {one_row * 1e6:>5.1f} µs, {peer_row / one_row:5.1f}x",
            flush=True,
        )


def seconds_for_new_rows(rules, dicts, repeat=5):
    """On copies of the model that have seen only one row."""
    times = []
    for _ in range(repeat):
        fresh = copy.copy(rules)
        fresh.predict_one(dicts[0])
        times.append(best_seconds(lambda f=fresh: [*map(f.predict_one, dicts)], repeat=1))
    return min(times) / len(dicts)


def steps_of_a_fit(X, y, rules):
    table = Table.of(X)
    for position in range(len(table.names)):
        table.cells(position)
    fresh = RuleList(rules.rules, rules.default, rules.target, rules.columns)
    return fresh.with_counts(fresh.count(table, read_labels(y)[1]))


def overheads(n_rows):
    X, y = generated(500)
    frame, short = pd.DataFrame(X).add_prefix("x"), random_list(5)
    seconds = best_seconds(partial(steps_of_a_fit, frame, pd.Series(y), short), number=50)
    print(f"Reading 500 x 20 from pandas, and counting 15 conditions: {seconds * 1e3:.2f} ms")
    long = steps_of_a_fit(X, y, random_list(1000))
    printing, parsing = best_seconds(long.__str__), best_seconds(partial(long.parse, str(long)))
    print(f"3,000 conditions: printed in {printing * 1e3:.0f} ms, parsed in {parsing * 1e3:.0f} ms")
    X, y = generated(n_rows)
    tracemalloc.start()
    steps_of_a_fit(X, y, short)
    share = tracemalloc.get_traced_memory()[1] / X.nbytes
    tracemalloc.stop()
    print(f"Reading and counting {n_rows:,} x 20 float32: extra memory is {share:.1%} of the input")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000, help="for the memory figure")
    options = parser.parse_args()
    against_lightgbm("generated", *generated(TRAINING_ROWS), *LEARNERS["class"])
    for path in options.tables:
        frame = pd.read_parquet(path)
        target = "class" if "class" in frame else "target"
        y = frame.pop(target).astype(str if target == "class" else float).to_numpy()
        against_lightgbm(path.stem, frame, y, *LEARNERS[target])
    overheads(options.rows)


if __name__ == "__main__":
    main()
