"""An ant builds a rule: it draws terms in proportion to pheromone times heuristic."""

import math

from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_index, as_int, subkernel
from antrules.compiled.streams import uniform
from antrules.published.ant_miner.drawing import UNCACHED, close_column, draw, open_all, reweigh
from antrules.published.ant_miner.pairs import is_kept, weights_of
from antrules.published.ant_miner.rules import charge_cut, start_rule, try_term
from antrules.published.ant_miner.solutions import ABOVE_CEILING, ENDED
from antrules.published.ant_miner.trails import START
from antrules.published.ant_miner.workspace import (
    COVERED,
    HITS,
    KEY,
    LABEL,
    WORK,
    Workspace,
    slot_of,
)
from antrules.published.common.coverage import count, narrow
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import digest, extended, scramble
from antrules.published.common.measures import term_heuristic
from antrules.published.common.terms import NO_TERM, term_parts


@part
def build_rule(work: Workspace, position: int) -> int:
    """Grow `work.terms` from the remaining cases, and return the rule's length.

    With a ceiling on the heuristic, every prior starts there, and a vertex is rated only when it
    is first drawn. Rejection sampling gives the same chances as rating them all beforehand.
    """
    ant, graph, settings = work.ant, work.graph, work.settings
    weights, n_columns, least = ant.weights, len(graph.is_open), settings.min_cases - TINY
    one_by_one = len(graph.terms) * (len(work.everyone) + 32 + 8 * n_columns)
    open_all(work)
    length, previous, key, refused = as_int(0), as_int(START), ant.state[KEY], 0
    history, redraw = extended(key + (ant.state[LABEL] << 32), position), UNCACHED
    while length < len(work.terms) - 1:
        covered = ant.coverage[as_index(length), COVERED]
        is_pure = ant.coverage[as_index(length), HITS] >= covered and not work.parts.amount_quality
        if settings.stop_early and (covered <= settings.min_cases or is_pure):
            break
        if work.parts.cut and covered < 2 * least and not refused:
            for column in range(n_columns):  # too few cases are left to be cut in two
                if graph.is_open[column]:
                    weights[as_index(graph.starts[column])] = 0.0
        # After several rejections, one pass over the covered rows may be quicker.
        if refused == 3 and 8 * covered * n_columns < one_by_one:
            call_int(work.parts.refuse, (work, length))
            refused, redraw = refused + 1, UNCACHED
        vertex = draw(work, position, previous, redraw if settings.ceiling else history)
        if vertex == START:
            break
        place, history, redraw = as_index(vertex), extended(history, vertex), UNCACHED
        term = graph.terms[place]
        column = term_parts(term)[0]
        if weights[place] == settings.ceiling:
            weight = _rate(work, vertex)
            if weight > settings.ceiling:
                work.solutions.state[ENDED] = ABOVE_CEILING
            if uniform(ant.stream) * settings.ceiling >= weight:
                refused, redraw = refused + (weight == 0), reweigh(work, vertex, weight)
                continue
            weights[place] = weight
        if graph.is_open[as_index(column)]:
            key = key or digest(ant.prefixes[length])
            term = _numeric_term(work, length, key, column)
        left = 0.0 if term == NO_TERM else try_term(work, length, term)
        useless = settings.stop_early and left >= covered
        lacks_class = ant.state[LABEL] >= 0 and ant.coverage[length + 1, HITS] < min(
            least, 1 - TINY
        )
        if left < least or useless or lacks_class:
            weights[place], refused = 0.0, refused + 1
            continue
        close_column(work, column)
        ant.vertices[length] = previous = vertex
        length, key, refused = length + 1, 0, 0
    return length


@subkernel
def _numeric_term(work: Workspace, length: int, cases_key: int, column: int) -> int:
    """The term for the cases of the rule's first `length` terms, whose digest is `cases_key`."""
    ant, memo = work.ant, work.memo
    key = scramble(cases_key + (ant.state[LABEL] << 32)) + column  # a set's slots are neighbours
    entry = memo.entries[slot_of(memo, key)]
    charge_cut(work, ant.coverage[as_index(length), COVERED], column, entry[0] == key)
    if entry[0] != key:
        term = call_int(work.parts.cut, (work, ant.prefixes[length], cases_key, column))
        entry[0], entry[1] = key, term
    return entry[1]


@subkernel
def _rate(work: Workspace, vertex: int) -> float:
    """A vertex's heuristic on the remaining cases, to the power alpha. Cached work counts too."""
    ant, settings, term = work.ant, work.settings, work.graph.terms[as_index(vertex)]
    column = term_parts(term)[0]
    if work.graph.is_open[as_index(column)]:
        term = _numeric_term(work, as_int(0), ant.state[KEY], column)
    if term == NO_TERM:
        return 0.0
    cases, pairs, remaining, counts = work.cases, work.pairs, ant.prefixes[0], ant.counts[0]
    ant.state[WORK] += 10 * len(counts) + (0 if is_kept(pairs, column) else len(remaining) // 4)
    ratings, key = work.ratings, scramble(ant.state[KEY] + (ant.state[LABEL] << 32)) + vertex
    slot = slot_of(ratings, key)
    if ratings.entries[slot, 0] == key:
        return ratings.scores[slot]
    if is_kept(pairs, column):
        start = call_int(work.parts.update_kept, (work, column))
        (_, first, last, _), pair = term_parts(term), 0
        for place in range(as_index(start + first), as_index(start + last + 1)):
            pair += pairs.kept[place]
        counts[0], counts[1] = weights_of(cases, pair)
        covered = counts[0] + counts[1]
    else:
        matched = ant.suffixes[0]
        narrow(cases, remaining, term, matched)
        covered = count(cases, matched, matched, counts)[0]
    value = 0.0
    if covered >= settings.min_cases:
        value = term_heuristic(work.parts.heuristic, counts, ant.totals, ant.state[LABEL])
        value = value if settings.alpha == 1 else math.pow(value, settings.alpha)
    ratings.entries[slot, 0], ratings.scores[slot] = key, value
    return value


@part
def rate_vertices(work: Workspace, _: int) -> int:
    """Make every vertex's heuristic on the remaining cases its prior."""
    ant, graph = work.ant, work.graph
    start_rule(work)
    for vertex in range(len(graph.terms)):
        ant.priors[vertex] = 0.0 if work.signal[0] else _rate(work, vertex)
    return 0
