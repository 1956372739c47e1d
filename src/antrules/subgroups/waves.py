"""Waves of ants, which take each step together so that their scans can run side by side."""

import math
from collections.abc import Iterator

import numpy as np

from antrules.compiled.job import Job
from antrules.subgroups.ants import MOST_CONDITIONS, Ground, Rules, Workspace, polish, scan, step

_ANTS = 8  # in a wave, of which the best few are polished
_POLISHED = 2
_REPULSION = 0.3  # what a step's appeal is multiplied by, each time that it is taken


class Waves:
    def __init__(self, n_bins: np.ndarray, seed: int, job: Job) -> None:
        self.seed, self.job = seed, job
        self.of_all_rows, *self.spaces = (Workspace.of(n_bins) for _ in range(1 + _ANTS))

    def best_rules(self, ground: Ground) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each wave's, as columns and masks. Waves follow until every column has had an ant."""
        n_columns = len(ground.prices)
        rules = Rules.empty(_ANTS * math.ceil(n_columns / _ANTS))
        trails = np.ones((n_columns + 1, n_columns), np.float32)
        scan(ground, self.of_all_rows, rules, 0)
        polished = set[float]()  # rules are told apart by their worths
        for wave in np.arange(len(rules.worths)).reshape(-1, _ANTS):
            self._walk(ground, rules, trails, wave.tolist())
            worths, distinct = np.unique(-rules.worths[wave].round(6), return_index=True)
            leading = zip(worths[:_POLISHED].tolist(), wave[distinct].tolist(), strict=False)
            best = [ant for worth, ant in leading if worth not in polished]
            polished.update(worths[:_POLISHED].tolist())
            self.job.map(lambda ant: polish(ground, self.spaces[ant % _ANTS], rules, ant), best)
            for ant in sorted(best, key=lambda ant: -rules.worths[ant]):
                yield rules.columns[ant], rules.masks[ant]

    def _walk(self, ground: Ground, rules: Rules, trails: np.ndarray, ants: list[int]) -> None:
        def scanned(ant: int) -> tuple[Workspace, float]:
            space = self.spaces[ant % _ANTS]
            return space, scan(ground, space, rules, ant)

        for slot in range(MOST_CONDITIONS):
            # Ants that have taken the same columns have the same rule, and share its scan.
            paths = {ant: tuple(rules.columns[ant, :slot].tolist()) for ant in ants}
            leaders = {path: ant for ant, path in paths.items()}
            found = self.job.map(scanned, leaders.values()) if slot else [(self.of_all_rows, 0.0)]
            scans = dict(zip(leaders, found, strict=True))
            ants = [
                ant
                for ant, path in paths.items()
                if step(ground, *scans[path], rules, ant, slot, trails, _REPULSION, self.seed)
            ]
