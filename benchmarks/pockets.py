"""How often segments find a planted pocket, with the repelling pheromone and with a uniform one.

python -m benchmarks.pockets [--seeds 20]

The pocket has three conditions and 0.3% of the rows, and there are 50 more columns of noise.
"""

import argparse
import time
from unittest.mock import patch

import numpy as np
import pandas as pd

import antrules
from antrules.subgroups import waves

SIDE = 0.003 ** (1 / 3)
SETTINGS = [(20_000, 0.02, 0.6), (20_000, 0.1, 0.6), (10_000, 0.1, 0.95), (10_000, 0.01, 0.5)]


def planted(seed, n_rows, usual_rate, pocket_rate):
    """The table, its events, and the names of the pocket's columns."""
    random = np.random.default_rng(seed)
    X, (a, b, c) = random.random((n_rows, 53)).round(3), random.permutation(53)[:3]
    inside = (X[:, a] > 1 - SIDE) & (X[:, b] < SIDE) & (X[:, c] > 1 - SIDE)
    y = random.random(n_rows) < np.where(inside, pocket_rate, usual_rate)
    return X, y, {f"x{a}", f"x{b}", f"x{c}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    n_seeds, results = parser.parse_args().seeds, []
    antrules.segments(*planted(0, *SETTINGS[0])[:2])  # compilation is not timed
    for setting in SETTINGS:
        for seed in range(n_seeds):
            X, y, columns = planted(seed, *setting)
            for name, repulsion in (("repelling", waves._REPULSION), ("uniform", 1.0)):
                with patch.object(waves, "_REPULSION", repulsion):
                    started = time.process_time()
                    found = antrules.segments(X, y)
                seconds = time.process_time() - started
                named = [{test.column for test in rule.conditions} for rule in found.rules]
                results.append((setting, name, columns in named, seconds))
    table = pd.DataFrame(results, columns=["rows and rates", "pheromone", "found", "seconds"])
    print(table.groupby(["rows and rates", "pheromone"]).mean().round(3).to_string())


if __name__ == "__main__":
    main()
