"""How often `min_precision` holds for a model of few rows, judged on all the other rows.

python -m benchmarks.precision DATA_DIR/risk [--learner Scorecard] [--draws 10] [--first-seed 0]

Each draw takes 600 or 1,500 rows in turn, and a floor between the event's share and 0.85. A floor
that is refused counts as finding no event.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import antrules

SIZES = (600, 1500)
FEWEST_ROWS = 3000  # in a table, so that those left over tell the true precision
HIGHEST_FLOOR = 0.85


def measure(learner, X, y, seed):
    floor = np.random.default_rng([seed, len(y)]).uniform(y.mean() + 0.05, HIGHEST_FLOOR)
    X, new_X, y, new_y = train_test_split(X, y, train_size=SIZES[seed % 2], random_state=seed)
    try:
        flagged = learner(min_precision={True: floor}).fit(X, y).predict(new_X)
    except antrules.AntrulesError:
        return {"accepted": 0, "held": 0, "recall": 0}
    held = not flagged.any() or new_y[flagged].mean() >= floor
    return {"accepted": 1, "held": int(held), "recall": flagged[new_y].mean()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learner", default="Colony", choices=["Colony", "Scorecard"])
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    learner, results = getattr(antrules, f"{options.learner}Classifier"), []
    seeds = range(options.first_seed, options.first_seed + options.draws)
    for path in sorted(options.folder.glob("*.parquet")):
        X = pd.read_parquet(path)
        y = (X.pop("class") == "event").to_numpy()
        if len(y) >= FEWEST_ROWS:
            results += [{"table": path.stem, **measure(learner, X, y, seed)} for seed in seeds]
    draws = pd.DataFrame(results)
    table = draws.groupby("table").agg({"accepted": "sum", "held": "sum", "recall": "mean"})
    table.loc["all"] = draws.accepted.sum(), draws.held.sum(), draws.recall.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
