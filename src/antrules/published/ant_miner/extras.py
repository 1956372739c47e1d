"""The memory that only some algorithms of the family need.

A workspace has a field for each, which is empty where it is unused. So all workspaces have one
type, and the algorithms share the compiled code of the parts that they have in common.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from antrules.compiled.jit import scratch
from antrules.compiled.lanes import padded
from antrules.compiled.packed import packed
from antrules.published.ant_miner.pairs import Pairs
from antrules.published.ant_miner.roulette import WIDTH
from antrules.published.common.coverage import CaseSets
from antrules.published.common.terms import MAX_TERMS, term_parts

MAX_SLOTS, MAX_ENTRIES = 2**22, 2**22  # of the archives
CACHED_ARCHIVES = 64


@cache
def unused() -> dict[str, Any]:
    """By field of `Workspace`."""
    empty = {
        "vertex_sets": VertexSets(np.empty((0, 0, WIDTH), np.uint64), np.empty(0, np.uint8)),
        "pairs": Pairs.unused(),
        "running": Running.of(0),
        "sets": SetScratch.of(0, 0, 0, 0),
        "tree": TreeScratch.of(0, 0, 0, 0, False),
        "archives": Archives.of([], 0, 1, 1.0, 1.0),
        "sampler": Sampler.of(0, 0),
        "moments": Moments.of(0),
    }
    return {name: packed(each) for name, each in empty.items()}


class VertexSets(NamedTuple):
    """On a small table, the cases that pass each vertex. A block is WIDTH vertices."""

    words: np.ndarray  # by block, word and vertex
    open_flags: np.ndarray  # by block: a bit for each open vertex, which has no test yet

    @classmethod
    def of(cls, cases: CaseSets, terms: np.ndarray) -> "VertexSets":
        columns, firsts, lasts, _ = term_parts(
            np.append(terms, terms[:1].repeat(-len(terms) % WIDTH))
        )
        offsets, below = cases.offsets[columns], cases.below
        words = (below[offsets + firsts] ^ below[offsets + lasts + 1]).reshape(
            -1, WIDTH, below.shape[1]
        )
        return cls(words.transpose(0, 2, 1).copy(), np.packbits(lasts == 0, bitorder="little"))


class Running(NamedTuple):
    """For cutting two classes: a place for each level that has cases."""

    levels: np.ndarray
    pairs: np.ndarray  # of the cases up to and including the level
    first: np.ndarray  # their weight in one class
    second: np.ndarray
    up: np.ndarray  # n·H from the interval's start to this level
    down: np.ndarray  # and from its end to the next level

    @classmethod
    def of(cls, n_levels: int) -> "Running":
        size = n_levels + 3 * WIDTH  # a sweep may overrun on either side
        return cls(*np.zeros((2, size), np.int64), *np.zeros((4, size)))


class SetScratch(NamedTuple):
    """For an ant's unordered set of rules."""

    starts: np.ndarray  # of each rule, in the ant's row of terms
    laplace: np.ndarray  # of each rule, on all the cases
    order: np.ndarray  # the rules by falling Laplace
    wheel: np.ndarray  # of the rule qualities
    votes: np.ndarray  # by padded row and class; empty unless rules vote

    @classmethod
    def of(cls, n_rules: int, n_measures: int, n_voters: int, n_classes: int) -> "SetScratch":
        starts, order = np.empty((2, n_rules), np.int64)
        wheel, votes = scratch(padded(n_measures, WIDTH)), np.zeros((n_voters, n_classes))
        return cls(starts, np.empty(n_rules), order, wheel, votes)


class TreeScratch(NamedTuple):
    """For an ant's tree. `published.tree.nodes` names the columns."""

    nodes: np.ndarray  # SPLIT, CHILD, N_CHILDREN and LABEL
    figures: np.ndarray  # WEIGHT, WRONG, ERRORS and ESTIMATE
    counts: np.ndarray  # by node and class; the last row is scratch
    n_nodes: np.ndarray  # one number
    paths: np.ndarray  # two stacks, by depth: NODE, its next BRANCH, POSITION and N_BARRED
    words: np.ndarray  # by depth: the places of the words in use; all of them on a small table
    bits: np.ndarray  # and those words
    n_words: np.ndarray
    keys: np.ndarray  # by depth: a digest of the tests that lead there
    barred: np.ndarray  # a stack of the columns closed on this path; last, its height
    prunes: bool

    @classmethod
    def of(
        cls, capacity: int, n_columns: int, n_classes: int, n_words: int, prunes: bool
    ) -> "TreeScratch":
        n_depths = MAX_TERMS + 2
        return cls(
            np.empty((capacity, 4), np.int64),
            np.empty((capacity, 4)),
            np.empty((capacity + 1, n_classes)),
            np.zeros(1, np.int64),
            np.zeros((2, n_depths, 4), np.int64),
            np.arange(n_words, dtype=np.uint32)[None].repeat(n_depths, axis=0),
            np.empty((n_depths, n_words), np.uint64),
            np.zeros(n_depths, np.int64),
            np.zeros(n_depths, np.int64),
            np.zeros(n_columns + 1, np.int64),
            prunes,
        )


class Archives(NamedTuple):
    """Ant-MinerMA's: one for each position in a list and vertex that has had a deposit.

    Archive 0 is none. Threads share them.
    """

    locality: float  # q: the smaller, the more the best entries are preferred
    spread: float  # ξ: scales the deviation of a sampled threshold
    rank_weights: np.ndarray
    rank_wheel: np.ndarray
    values: np.ndarray  # of the levels of each column with an order, padded with infinity
    value_starts: np.ndarray
    slots: np.ndarray  # by position and vertex: its archive
    sizes: np.ndarray  # the entries of each archive; [0] is the number of archives
    terms: np.ndarray  # by archive and rank
    qualities: np.ndarray

    @classmethod
    def of(
        cls,
        values: Sequence[np.ndarray],
        n_positions: int,
        size: int,
        locality: float,
        spread: float,
    ) -> "Archives":
        width, n_vertices = locality * size, len(values) + 1
        weights = np.exp(-0.5 * (np.arange(size) / width) ** 2) / (width * math.sqrt(2 * math.pi))
        starts = np.cumsum([0, *(padded(len(some), WIDTH) for some in values)])
        joined = np.full(starts[-1], math.inf)
        for start, some in zip(starts, values, strict=False):
            joined[start : start + len(some)] = some
        slots = np.zeros((min(n_positions, MAX_SLOTS // n_vertices + 1), n_vertices), np.int32)
        capacity = min(slots.size, MAX_ENTRIES // size) + 1
        return cls(
            locality,
            spread,
            weights,
            np.append(weights, np.zeros(-size % WIDTH)).cumsum(),
            joined,
            starts,
            slots,
            np.zeros(capacity, np.int64),
            np.empty((capacity, size), np.int64),
            np.empty((capacity, size)),
        )

    def clear(self) -> None:
        self.sizes[: self.sizes[0] + 1] = self.slots[:] = 0


class Sampler(NamedTuple):
    """What a thread has worked out about some of the archives in this iteration: a row for each."""

    tags: np.ndarray  # see `claim_row`
    wheels: np.ndarray  # of the categories, or of <= and >
    distances: np.ndarray  # by rank: from its threshold to all the others; negative until needed
    held: np.ndarray  # how many entries hold each option; all zero between uses

    @classmethod
    def of(cls, n_options: int, size: int) -> "Sampler":
        return cls(
            np.zeros((CACHED_ARCHIVES, 2), np.int64),
            np.empty((CACHED_ARCHIVES, padded(n_options, WIDTH))),
            np.empty((CACHED_ARCHIVES, size)),
            scratch(n_options, np.int64),
        )


class Moments(NamedTuple):
    """For cutting by amounts. `amounts` names the columns."""

    by_level: np.ndarray  # WEIGHT, SUM and SQUARES; all zero between uses
    running: np.ndarray  # the same up to each level in use, and that LEVEL

    @classmethod
    def of(cls, n_levels: int) -> "Moments":
        return cls(np.zeros((n_levels, 4)), np.empty((n_levels, 4)))
