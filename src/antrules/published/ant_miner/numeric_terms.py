"""Numeric terms, which are chosen on the cases that a partial rule covers."""

from typing import Any

import numpy as np

from antrules.compiled.calls import part
from antrules.published.ant_miner.pairs import in_pairs
from antrules.published.ant_miner.two_classes import cut_two_classes
from antrules.published.ant_miner.workspace import LABEL, Workspace
from antrules.published.common import cuts
from antrules.published.common.coverage import CaseSets
from antrules.published.common.cuts import TINY, gather_blocks
from antrules.published.common.intervals import least_per_side, purest_interval, side_of_cut
from antrules.published.common.tally import tally_set
from antrules.published.common.terms import NO_TERM


def entropy_cut(cases: CaseSets) -> Any:
    """The quickest part that finds cAnt-Miner's term on these cases."""
    return cut_two_classes if in_pairs(cases) else cut_by_entropy


@part
def cut_by_entropy(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    """cAnt-Miner's term."""
    cases, tally = work.cases, work.tally
    n_cells = tally_set(cases, covered, key, column, tally)
    return purest_interval(cases, tally, work.cutter, n_cells, column, work.settings.min_cases)


@part
def cut_by_laplace(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    """The side of a cut with the highest Laplace estimate for the rule's class.

    Ties go to the side with more cases of that class.
    """
    cases, blocks, label = work.cases, work.cutter.blocks, work.ant.state[LABEL]
    n_blocks = gather_blocks(work.tally, tally_set(cases, covered, key, column, work.tally), blocks)
    if n_blocks < 2:
        return NO_TERM
    known, in_class, n_classes = blocks[n_blocks - 1, cuts.RUNNING], 0.0, len(work.ant.totals)
    least = least_per_side(known, n_classes, work.settings.min_cases) - TINY
    for index in range(n_blocks):
        in_class += blocks[index, cuts.AMOUNT] * (blocks[index, cuts.LABEL] == label)
    best, best_hits, term, hits_below = 0.0, 0.0, NO_TERM, 0.0
    for index in range(n_blocks - 1):
        hits_below += blocks[index, cuts.AMOUNT] * (blocks[index, cuts.LABEL] == label)
        below, cut = blocks[index, cuts.RUNNING], int(blocks[index, cuts.BOUNDARY])
        lower_leads = hits_below + 1 > (best - TINY) * (below + n_classes)
        upper_leads = in_class - hits_below + 1 > (best - TINY) * (known - below + n_classes)
        if not (lower_leads | upper_leads) & (cut > 0) & (min(below, known - below) >= least):
            continue
        for is_upper in (False, True):
            hits = in_class - hits_below if is_upper else hits_below
            laplace = (hits + 1) / ((known - below if is_upper else below) + n_classes)
            if hits > TINY and laplace > best + (-1e-12 if hits > best_hits else 1e-12):
                best, best_hits, term = laplace, hits, side_of_cut(cases, column, cut, is_upper)
    return term
