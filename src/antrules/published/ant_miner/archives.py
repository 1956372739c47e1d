"""Ant-MinerMA's parts: each attribute keeps an archive of good terms, and ants sample near them."""

import math

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN
from antrules.compiled.calls import part
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.compiled.streams import below, uniform
from antrules.published.ant_miner.drawing import claim_row, draw, open_all
from antrules.published.ant_miner.roulette import count_at_most, make_wheel, spin
from antrules.published.ant_miner.rules import try_term
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.ant_miner.trails import START
from antrules.published.ant_miner.workspace import WORK, Workspace
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import extended
from antrules.published.common.encoded import Encoded, level_values
from antrules.published.common.heuristics import Graph
from antrules.published.common.intervals import side_of_cut
from antrules.published.common.terms import make_term, term_parts


def archive_graph(encoded: Encoded) -> Graph:
    """An open vertex for each column that offers a test, and last one for the end of a rule."""
    usable = [
        len((encoded.upper_bounds if encoded.has_order(column) else encoded.equalities)(column)) > 0
        for column in range(len(encoded.columns))
    ]
    return Graph.of([make_term(column, 0, 0)] * one for column, one in enumerate([*usable, True]))


def threshold_values(encoded: Encoded) -> list[np.ndarray]:
    """For each column, the numbers among which thresholds are sampled; none for categories."""
    return [_scaled(level_values(levels.bins, ranks=True)) for levels in encoded.columns]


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
    ant.weights[as_index(end)] = 0.0  # a walk cannot end where it starts
    length, previous, history = as_int(0), as_int(START), extended(as_int(0), position)
    while length < len(work.terms) - 1:
        vertex = draw(work, position, previous, history)
        if vertex == START or vertex == end:  # noqa: SIM109 (a tuple compiles slowly)
            break
        column = term_parts(work.graph.terms[as_index(vertex)])[0]
        ant.weights[as_index(vertex)], ant.weights[as_index(end)] = 0.0, 1.0
        ant.vertices[as_index(length)] = previous = vertex
        history, term = extended(history, vertex), sample_term(work, position, vertex, column)
        if try_term(work, length, term) >= work.settings.min_cases - TINY:
            length += 1
        elif length:
            break
    return length


@inlined
def sample_term(work: Workspace, position: int, vertex: int, column: int) -> int:
    """Uniformly until the archive is full, and then near its best entries."""
    archives, sampler, stream = work.archives, work.sampler, work.ant.stream
    work.ant.state[WORK] += 100
    slot = as_int(
        archives.slots[as_index(min(position, len(archives.slots) - 1)), as_index(vertex)]
    )
    entries, row = archives.terms[as_index(slot)], as_index(slot & len(sampler.tags) - 1)
    is_full = slot > 0 and archives.sizes[as_index(slot)] == len(entries)
    start, n_levels = archives.value_starts[as_index(column)], work.cases.n_levels[as_index(column)]
    has_order = archives.value_starts[as_index(column + 1)] > start
    n_options = 2 if has_order else n_levels - FIRST_CATEGORY_BIN
    if is_full and claim_row(work, sampler.tags, row, slot):
        _study_archive(work, slot, n_options, has_order)
    if is_full:
        option = spin(sampler.wheels[row], n_options, uniform(stream))
    else:
        option = below(stream, n_options)
    if not has_order:
        return make_term(column, option + FIRST_CATEGORY_BIN, option + FIRST_CATEGORY_BIN)

    if is_full:
        threshold = _near_an_entry(work, entries, start, sampler.distances[row])
    else:
        low, high = (
            archives.values[as_index(start)],
            archives.values[as_index(start + n_levels - 2)],
        )
        threshold = low + uniform(stream) * (high - low)
    cut = count_at_most(archives.values, start, n_levels - 1, threshold)
    return side_of_cut(work.cases, column, max(min(cut, n_levels - 2), 1), option == 1)


@inlined
def _near_an_entry(
    work: Workspace, entries: np.ndarray, start: int, distances: np.ndarray
) -> float:
    """A normal number, whose deviation follows the entry's distance from the others."""
    archives, stream = work.archives, work.ant.stream
    rank = as_index(spin(archives.rank_wheel, len(entries), uniform(stream)))
    centre = archives.values[as_index(start + _cut_of(entries[rank]) - 1)]
    if distances[rank] < 0:
        total = 0.0
        for entry in entries:
            total += abs(archives.values[as_index(start + _cut_of(entry) - 1)] - centre)
        distances[rank] = total
    radius, angle = uniform(stream), uniform(stream)
    if distances[rank] == 0:
        return centre
    normal = math.sqrt(-2 * math.log(1 - radius)) * math.cos(2 * math.pi * angle)
    return centre + normal * archives.spread * distances[rank] / (len(entries) - 1)


@inlined
def _cut_of(term: int) -> int:
    _, first, last, _ = term_parts(term)
    return first - 1 if first > 1 else last


@subkernel
def _study_archive(work: Workspace, slot: int, n_options: int, has_order: bool) -> None:
    """Fill its row of the sampler. An option is a category, or 0 for <= and 1 for >.

    An option that u entries hold weighs its best rank's weight over u. If z options are absent,
    every option gains q / z.
    """
    archives, sampler, n_absent = work.archives, work.sampler, n_options
    row, entries, held = slot & len(sampler.tags) - 1, archives.terms[slot], sampler.held
    weights = sampler.wheels[row]
    for rank in range(len(entries) - 1, -1, -1):
        first = term_parts(entries[as_index(rank)])[1]
        option = as_index(as_int(first > 1) if has_order else first - FIRST_CATEGORY_BIN)
        n_absent -= held[option] == 0
        held[option] += 1
        weights[option] = archives.rank_weights[as_index(rank)]
        sampler.distances[as_index(row), as_index(rank)] = -1.0
    bonus = archives.locality / n_absent if n_absent else 0.0
    for each in range(n_options):
        weights[each], held[each] = bonus + (weights[each] / held[each] if held[each] else 0.0), 0
    make_wheel(weights, n_options)


@part
def archive_terms(work: Workspace, winner: int) -> int:
    """Add the winner's terms to their archives. In a full one, a term must beat the worst."""
    archives, solutions, position = work.archives, work.solutions, 0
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
