"""All that the parts of a colony work with. Each thread has one `Workspace`, packed."""

from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_index, inlined, scratch
from antrules.compiled.lanes import aligned, padded
from antrules.published.ant_miner.extras import (
    Archives,
    Moments,
    Running,
    Sampler,
    SetScratch,
    TreeScratch,
    VertexSets,
)
from antrules.published.ant_miner.pairs import COPIES, Pairs
from antrules.published.ant_miner.roulette import WIDTH
from antrules.published.ant_miner.solutions import Solutions
from antrules.published.ant_miner.trails import Trails
from antrules.published.common.coverage import CaseSets
from antrules.published.common.cuts import Cutter
from antrules.published.common.heuristics import Graph
from antrules.published.common.tally import Tally
from antrules.published.common.terms import MAX_TERMS

# Indices into `Ant.state`: the rule's class (-1 for its majority), the code of its quality measure,
# the digest of the cases that it starts from, the work spent on the ant's solution so far, a number
# that rises whenever the pheromone may have changed, and the last wheel's row of `Ant.advantages`.
LABEL, MEASURE, KEY, WORK, EPOCH, ADVANTAGES = range(6)
# Columns of `Ant.coverage`: a set's weight, the rule's class's weight in it, and in all cases.
COVERED, HITS, IN_CLASS = range(3)
MAX_ROWS, MAX_NUMBERS = 128, 2**13  # in a cache by vertex, so that it stays near its core
NEVER = -1  # in place of a number of restarts: the paper's test of convergence ends the search


class Parts(NamedTuple):
    """Addresses of compiled code; 0 where a colony has no such part."""

    construct: int = 0  # (work, ant's number): build a whole solution
    build: int = 0  # (work, position in the list) -> length: build a rule
    refuse: int = 0  # (work, length): close the vertices that cannot extend a rule
    ask: int = 0  # (work, position, previous vertex, row of `ant.wheels`) -> what `choose` picks
    prune: int = 0  # (work, length) -> length
    rate: int = 0  # (work, 0): set the heuristic of every vertex
    mark: int = 0  # (work, ant's number): flag the pheromone that its solution used
    after_update: int = 0  # (work, ant's number)
    cut: int = 0  # (work, covered, its digest, column) -> a numeric term
    update_kept: int = 0  # (work, column) -> where its pairs of the remaining cases start
    split: int = 0  # (work, depth, column) -> the split of a tree's node
    amount_quality: int = 0  # (work, one set, another) -> the quality of their common cases
    # These may be the user's. docs/research/extending.md has their arguments.
    heuristic: int = 0
    choose: int = 0
    pruner: int = 0
    list_quality: int = 0
    update: int = 0


class ColonySettings(NamedTuple):
    seed: int
    n_iterations: int
    patience: int  # iterations without progress, after which the search restarts or ends
    n_restarts: int
    max_work: float  # for all the searches of a fit
    min_cases: float
    rows_per_case: float  # a case is a unit of weight
    allows_threads: bool  # whether the table is large enough for them
    stop_early: bool  # as MYRA: stop at pure or few cases, and refuse a term that removes none
    alpha: float
    beta: float
    evaporation: float
    p_best: float
    measures: np.ndarray  # codes of the rule qualities; with several, each rule draws one
    ceiling: float = 0.0  # an upper bound on the heuristic, if vertices are rated only when drawn
    uncovered_share: float = 0.0
    end_vertex: int = -1  # if ants draw the end of their rule
    conflicts: int = 0
    is_tree: bool = False
    abandons: bool = False  # whether an ant gives up a list that can no longer win its iteration
    cut_speed: int = 1  # of its `cut` part, as a multiple of the usual


class Memo(NamedTuple):
    """A cache of cuts, prunings or ratings, since a converging colony repeats its work.

    A new entry overwrites the one in its slot. A miss costs time, and changes no result.
    """

    entries: np.ndarray  # by slot: a key and its term
    scores: np.ndarray

    @classmethod
    def of(cls, n_slots: int) -> "Memo":
        size = 1 << min(n_slots, 2**17).bit_length()
        return cls(np.zeros((size, 2), np.int64), np.empty(size))


@inlined
def slot_of(memo: Memo, key: int) -> int:
    return as_index(key & len(memo.scores) - 1)


class Ant(NamedTuple):
    """Scratch memory for building one rule."""

    stream: np.ndarray
    state: np.ndarray  # LABEL, MEASURE, KEY, WORK, EPOCH and ADVANTAGES
    filled: np.ndarray  # one number: the total of the last wheel, when it was filled
    quality: np.ndarray  # one number: that of the pruned rule
    to_beat: np.ndarray  # one number: the quality of the iteration's best list so far
    vertices: np.ndarray  # where each of its terms came from
    keep: np.ndarray  # a pruner's verdict on each of its terms
    prefixes: np.ndarray  # [n]: the remaining cases that pass the first n terms
    suffixes: np.ndarray  # [n]: those that pass the last n
    coverage: np.ndarray  # [n]: COVERED, HITS and IN_CLASS of prefixes[n]; the last row is spare
    totals: np.ndarray  # the remaining cases, by class
    counts: np.ndarray  # rows of scratch, by class
    priors: np.ndarray  # of each vertex: its weight before a rule starts. Padded with zeros
    weights: np.ndarray  # likewise; 0 once it is closed
    advantages: np.ndarray  # a cache, with a row for a source: the effect of its edges' pheromone
    sources: np.ndarray  # the tags of those rows; see `claim_row`
    wheels: np.ndarray  # a cache, with a row for a history of draws: the wheel of the next one
    histories: np.ndarray  # the tags of those rows
    support: np.ndarray  # the weight of a column's levels, in COPIES parts; all zero between uses

    @classmethod
    def of(cls, cases: CaseSets, graph: Graph) -> "Ant":
        n_columns, n_vertices = len(graph.is_open), len(graph.terms)
        n_classes = len(cases.starts) - 1
        longest = min(n_columns, MAX_TERMS)
        bitsets = np.empty((2, longest + 2, cases.starts[-1]), np.uint64)
        width = padded(max(n_vertices, 1), WIDTH)
        n_rows = min(MAX_ROWS, 1 << (MAX_NUMBERS // width).bit_length())
        by_vertex = aligned(2 + 2 * n_rows, width, np.float64)
        tags = scratch(4 * n_rows, np.int64).reshape(2, -1, 2)
        by_vertex[0, :n_vertices], by_vertex[0, n_vertices:] = 1.0, 0.0
        ant = cls(
            scratch(1, np.uint64),
            scratch(ADVANTAGES + 1, np.int64),
            scratch(1),
            scratch(1),
            scratch(1),
            scratch(longest + 1, np.int64),
            scratch(longest + 1, np.bool_),
            bitsets[0],
            bitsets[1],
            scratch(3 * (longest + 2)).reshape(-1, 3),
            scratch(n_classes),
            scratch(3 * n_classes).reshape(3, -1),
            by_vertex[0],
            by_vertex[1],
            by_vertex[2 : 2 + n_rows],
            tags[0],
            by_vertex[2 + n_rows :],
            tags[1],
            np.zeros((cases.n_levels.max(initial=1), COPIES)),
        )
        ant.state[LABEL] = -1
        return ant

    def new_rule(self) -> np.ndarray:
        return scratch(len(self.vertices), np.int64)


class Model(NamedTuple):
    """An ant's list, set or tree, as its quality function sees it: a row for each rule."""

    counts: np.ndarray  # the cases that it decides, by class
    labels: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, n_rules: int, n_classes: int) -> "Model":
        return cls(np.empty((n_rules, n_classes)), *np.empty((2, n_rules), np.int64))


class Workspace(NamedTuple):
    # Shared by the threads:
    parts: Parts
    settings: ColonySettings
    cases: CaseSets
    everyone: np.ndarray
    graph: Graph
    heuristic: np.ndarray  # of each vertex, to the power alpha, where it is the same for all ants
    trails: Trails
    solutions: Solutions
    signal: np.ndarray
    # One for each thread:
    terms: np.ndarray  # of the rule being built
    ant: Ant
    model: Model
    memo: Memo
    ratings: Memo  # of the vertices' heuristic
    tally: Tally
    cutter: Cutter
    # Empty unless the algorithm needs them:
    vertex_sets: VertexSets
    pairs: Pairs
    running: Running
    sets: SetScratch
    tree: TreeScratch
    archives: Archives
    sampler: Sampler
    moments: Moments
