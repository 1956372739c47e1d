"""Ant-MinerMA's parts: each attribute keeps an archive of good terms, and ants sample near them."""

import math
from typing import NamedTuple

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN
from antrules.compiled.calls import part
from antrules.compiled.jit import as_int, inlined, subkernel
from antrules.compiled.streams import below, uniform
from antrules.published.ant_miner.drawing import close_column, draw, draw_index, open_all
from antrules.published.ant_miner.rules import try_term
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.ant_miner.trails import START
from antrules.published.ant_miner.workspace import WORK, Workspace
from antrules.published.common.cuts import TINY
from antrules.published.common.encoded import Encoded, level_values
from antrules.published.common.heuristics import Graph
from antrules.published.common.intervals import side_of_cut
from antrules.published.common.terms import make_term, term_parts

MAX_SLOTS, MAX_ENTRIES = 2**22, 2**22


def archive_graph(encoded: Encoded) -> Graph:
    """An open vertex for each column that offers a test, and last one for the end of a rule."""
    usable = [
        len((encoded.upper_bounds if encoded.has_order(column) else encoded.equalities)(column)) > 0
        for column in range(len(encoded.columns))
    ]
    return Graph.of([make_term(column, 0, 0)] * one for column, one in enumerate([*usable, True]))


class Archives(NamedTuple):
    """One archive for each position in a list and vertex that has had a deposit. 0 is none."""

    locality: float  # q: the smaller, the more the best entries are preferred
    spread: float  # ξ: scales the deviation of a sampled threshold
    rank_weights: np.ndarray
    values: np.ndarray  # of the levels of each column with an order, one column after another
    value_starts: np.ndarray
    slots: np.ndarray  # by position and vertex: its archive
    sizes: np.ndarray  # the entries of each archive; [0] is the number of archives
    terms: np.ndarray  # by archive and rank
    qualities: np.ndarray

    @classmethod
    def of(
        cls, encoded: Encoded, n_positions: int, size: int, locality: float, spread: float
    ) -> "Archives":
        width = locality * size
        weights = np.exp(-0.5 * (np.arange(size) / width) ** 2) / (width * math.sqrt(2 * math.pi))
        values = [_scaled(level_values(levels.bins, ranks=True)) for levels in encoded.columns]
        n_vertices = len(values) + 1
        slots = np.zeros((min(n_positions, MAX_SLOTS // n_vertices + 1), n_vertices), np.int32)
        capacity = min(slots.size, MAX_ENTRIES // size) + 1
        return cls(
            locality,
            spread,
            weights,
            np.concatenate([*values, []]),
            np.cumsum([0, *map(len, values)]),
            slots,
            np.zeros(capacity, np.int64),
            np.empty((capacity, size), np.int64),
            np.empty((capacity, size)),
        )

    def clear(self) -> None:
        self.sizes[: self.sizes[0] + 1] = self.slots[:] = 0


def _scaled(values: np.ndarray) -> np.ndarray:
    """Finite and within ±1, so that no difference between them overflows."""
    finite = values[np.isfinite(values)]
    low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
    if not len(finite):
        return np.sign(np.nan_to_num(values))
    return np.clip(np.nan_to_num(values), low, high) / (max(-low, high) or 1)


@part
def sample_rule(work: Workspace, position: int) -> int:
    """Walk from attribute to attribute until the end is drawn, and sample a term at each.

    A first term with too few cases is dropped. A later one ends the rule: no term after it could
    be kept.
    """
    ant, end = work.ant, work.settings.end_vertex
    open_all(work)
    end_column = len(ant.sums) - 1
    close_column(work, end_column)  # a walk cannot end where it starts
    length, previous = as_int(0), as_int(START)
    while length < len(work.terms) - 1:
        vertex = draw(work, position, previous)
        if vertex == START or vertex == end:  # noqa: SIM109 (a tuple compiles slowly)
            break
        column = term_parts(work.graph.terms[vertex])[0]
        close_column(work, column)
        ant.weights[end] = ant.sums[end_column] = 1.0
        ant.vertices[length] = previous = vertex
        term = sample_term(work, position, vertex, column)
        if try_term(work, length, term) >= work.settings.min_cases - TINY:
            length += 1
        elif length:
            break
    return length


@subkernel
def sample_term(work: Workspace, position: int, vertex: int, column: int) -> int:
    """Uniformly until the archive is full, and then near its best entries."""
    archives, stream = work.extra, work.ant.stream
    work.ant.state[WORK] += 100
    slot = archives.slots[min(position, len(archives.slots) - 1), vertex]
    entries = archives.terms[slot]
    is_full = slot > 0 and archives.sizes[slot] == len(entries)
    values = archives.values[archives.value_starts[column] : archives.value_starts[column + 1]]
    n_options = 2 if len(values) else work.cases.n_levels[column] - FIRST_CATEGORY_BIN
    option = _draw_option(work, entries, n_options, len(values) > 0) if is_full else -1
    option = option if is_full else below(stream, n_options)
    if not len(values):
        return make_term(column, option + FIRST_CATEGORY_BIN, option + FIRST_CATEGORY_BIN)

    if is_full:
        centre = values[_cut_of(entries[draw_index(stream, archives.rank_weights)]) - 1]
        distances = 0.0
        for entry in entries:
            distances += abs(values[_cut_of(entry) - 1] - centre)
        normal = math.sqrt(-2 * math.log(1 - uniform(stream)))
        normal *= math.cos(2 * math.pi * uniform(stream))
        threshold = centre + normal * archives.spread * distances / (len(entries) - 1)
    else:
        threshold = values[0] + uniform(stream) * (values[-1] - values[0])
    cut, highest = 1, len(values) - 1  # the last level at or under the threshold, but not the top
    while cut < highest:
        middle = (cut + highest + 1) // 2
        cut, highest = (middle, highest) if values[middle - 1] <= threshold else (cut, middle - 1)
    return side_of_cut(work.cases, column, cut, option == 1)


@inlined
def _cut_of(term: int) -> int:
    _, first, last, _ = term_parts(term)
    return first - 1 if first > 1 else last


@subkernel
def _draw_option(work: Workspace, entries: np.ndarray, n_options: int, has_order: bool) -> int:
    """A category, or 0 for <= and 1 for >.

    An option that u entries hold weighs its best rank's weight over u. If z options are absent,
    every option gains q / z.
    """
    table, archives, n_absent = work.tally.table, work.extra, n_options
    weights = work.tally.amounts[:n_options]
    for rank in range(len(entries) - 1, -1, -1):
        first = term_parts(entries[rank])[1]
        option = as_int(first > 1) if has_order else first - FIRST_CATEGORY_BIN
        n_absent -= table[option] == 0
        table[option] += 1
        weights[option] = archives.rank_weights[rank]
    bonus = archives.locality / n_absent if n_absent else 0.0
    for option in range(n_options):
        weights[option] = bonus + (weights[option] / table[option] if table[option] else 0.0)
        table[option] = 0.0
    return draw_index(work.ant.stream, weights)


@part
def archive_terms(work: Workspace, winner: int) -> int:
    """Add the winner's terms to their archives. In a full one, a term must beat the worst."""
    archives, solutions, position = work.extra, work.solutions, 0
    quality, sizes = solutions.qualities[winner], archives.sizes
    for index in range(solutions.sizes[winner, LENGTH]):
        vertex = solutions.vertices[winner, index]
        if vertex < 0:
            position = min(position + 1, len(archives.slots) - 1)
            continue
        if not archives.slots[position, vertex] and sizes[0] + 1 < len(sizes):
            archives.slots[position, vertex] = sizes[0] = sizes[0] + 1
        slot = archives.slots[position, vertex]
        if not slot:
            continue
        terms, qualities, rank = archives.terms[slot], archives.qualities[slot], sizes[slot]
        sizes[slot] = min(rank + 1, len(terms))
        while rank and qualities[rank - 1] < quality:
            if rank < len(terms):
                terms[rank], qualities[rank] = terms[rank - 1], qualities[rank - 1]
            rank -= 1
        if rank < len(terms):
            terms[rank], qualities[rank] = solutions.terms[winner, index], quality
    return 0
