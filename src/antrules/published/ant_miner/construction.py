"""An ant builds a rule: it draws terms in proportion to pheromone times heuristic."""

import math

from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_index, as_int, subkernel
from antrules.compiled.streams import uniform
from antrules.published.ant_miner.drawing import close_column, column_sum, draw, open_all
from antrules.published.ant_miner.pairs import COPIES, is_kept, weights_of
from antrules.published.ant_miner.rules import charge_cut, start_rule, try_term
from antrules.published.ant_miner.solutions import ABOVE_CEILING, ENDED
from antrules.published.ant_miner.trails import START
from antrules.published.ant_miner.workspace import COVERED, HITS, KEY, LABEL, WORK, Workspace
from antrules.published.common.coverage import count, narrow
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import digest, scramble
from antrules.published.common.measures import term_heuristic
from antrules.published.common.tally import list_once
from antrules.published.common.terms import NO_TERM, term_parts


@part
def build_rule(work: Workspace, position: int) -> int:
    """Grow `work.terms` from the remaining cases, and return the rule's length.

    With a ceiling on the heuristic, every prior starts there, and a vertex is rated only when it
    is first drawn. Rejection sampling gives the same chances as rating them all beforehand.
    """
    ant, graph, settings = work.ant, work.graph, work.settings
    weights, sums, least = ant.weights, ant.sums, settings.min_cases - TINY
    open_all(work)
    length, previous, key, refused = as_int(0), as_int(START), ant.state[KEY], 0
    while length < len(work.terms) - 1:
        covered = ant.coverage[length, COVERED]
        is_pure = ant.coverage[length, HITS] >= covered and not work.parts.amount_quality
        if settings.stop_early and (covered <= settings.min_cases or is_pure):
            break
        if work.parts.cut and covered < 2 * least and not refused:
            for column in range(len(sums)):  # too few cases are left to be cut in two
                if graph.is_open[column]:
                    sums[column] = weights[graph.starts[column]] = 0.0
        # After several rejections, one pass over the covered rows may be quicker.
        one_by_one = len(weights) * (len(work.everyone) + 32 + 8 * len(sums))
        if refused == 3 and 8 * covered * len(sums) < one_by_one:
            key, refused = key or digest(ant.prefixes[length]), refused + 1
            _refuse_infeasible(work, length, key)
        vertex = draw(work, position, previous)
        if vertex == START:
            break
        term = graph.terms[vertex]
        column = term_parts(term)[0]
        if weights[vertex] == settings.ceiling:
            weights[vertex] = _rate(work, vertex)
            if weights[vertex] > settings.ceiling:
                work.solutions.state[ENDED] = ABOVE_CEILING
            if uniform(ant.stream) * settings.ceiling >= weights[vertex]:
                refused += weights[vertex] == 0
                sums[column] = column_sum(work, weights, column)
                continue
        if graph.is_open[column]:
            key = key or digest(ant.prefixes[length])
            term = _numeric_term(work, length, key, column)
        left = 0.0 if term == NO_TERM else try_term(work, length, term)
        useless = settings.stop_early and left >= covered
        lacks_class = ant.state[LABEL] >= 0 and ant.coverage[length + 1, HITS] < min(
            least, 1 - TINY
        )
        if left < least or useless or lacks_class:
            weights[vertex], refused = 0.0, refused + 1
            sums[column] = column_sum(work, weights, column)
            continue
        close_column(work, column)
        ant.vertices[length] = previous = vertex
        length, key, refused = length + 1, 0, 0
    return length


@subkernel
def _numeric_term(work: Workspace, length: int, cases_key: int, column: int) -> int:
    """The term for the cases of the rule's first `length` terms, whose digest is `cases_key`."""
    ant, memo = work.ant, work.memo
    key = scramble(cases_key + column + (ant.state[LABEL] << 32))
    slot = key & len(memo.keys) - 1
    charge_cut(work, ant.coverage[length, COVERED], column, memo.keys[slot] == key)
    if memo.keys[slot] != key:
        term = call_int(work.parts.cut, (work, ant.prefixes[length], cases_key, column))
        memo.keys[slot], memo.terms[slot] = key, term
    return memo.terms[slot]


@subkernel
def _rate(work: Workspace, vertex: int) -> float:
    """A vertex's heuristic on the remaining cases, to the power alpha."""
    ant, settings, term = work.ant, work.settings, work.graph.terms[vertex]
    column = term_parts(term)[0]
    if work.graph.is_open[column]:
        term = _numeric_term(work, as_int(0), ant.state[KEY], column)
    if term == NO_TERM:
        return 0.0
    cases, pairs, remaining, counts = work.cases, work.pairs, ant.prefixes[0], ant.counts[0]
    if is_kept(pairs, column):
        start = call_int(work.parts.update_kept, (work, column))
        (_, first, last, _), pair = term_parts(term), 0
        for place in range(as_index(start + first), as_index(start + last + 1)):
            pair += pairs.kept[place]
        counts[0], counts[1] = weights_of(cases, pair)
        covered = counts[0] + counts[1]
    else:
        matched = ant.suffixes[0]
        ant.state[WORK] += len(matched) // 4
        narrow(cases, remaining, term, matched)
        covered = count(cases, matched, matched, counts)[0]
    ant.state[WORK] += 10 * len(counts)
    if covered < settings.min_cases:
        return 0.0
    value = term_heuristic(work.parts.heuristic, counts, ant.totals, ant.state[LABEL])
    return value if settings.alpha == 1 else math.pow(value, settings.alpha)


@part
def rate_vertices(work: Workspace, _: int) -> int:
    """Make every vertex's heuristic on the remaining cases its prior."""
    ant, graph = work.ant, work.graph
    start_rule(work)
    for column in range(len(graph.is_open)):
        for vertex in range(graph.starts[column], graph.starts[column + 1]):
            ant.priors[vertex] = 0.0 if work.signal[0] else _rate(work, vertex)
        ant.prior_sums[column] = column_sum(work, ant.priors, column)
    return 0


@subkernel
def _refuse_infeasible(work: Workspace, length: int, key: int) -> None:
    """Refuse all vertices that fail the coverage check now: further terms cannot help them."""
    cases, graph, tally, ant = work.cases, work.graph, work.tally, work.ant
    support, weights, least = ant.support, ant.weights, work.settings.min_cases - TINY
    too_many = ant.coverage[length, COVERED] - TINY if work.settings.stop_early else math.inf
    n_rows = list_once(cases, ant.prefixes[length], key, tally)
    for column in range(len(ant.sums)):
        if ant.sums[column] == 0 or graph.is_open[column]:
            continue
        start, stop = graph.starts[column], graph.starts[column + 1]
        first = term_parts(graph.terms[start])[1]
        levels, total = cases.levels[column], 0.0
        ant.state[WORK] += n_rows + 2 * (stop - start)
        for index in range(as_index(n_rows)):
            row = as_index(tally.rows[index] >> tally.shift)
            support[levels[row], index % as_index(COPIES)] += cases.weights[row]
        for level in range(as_index(cases.n_levels[column])):
            weight, vertex = 0.0, start + as_int(level) - first
            for each in range(COPIES):
                weight, support[level, each] = weight + support[level, each], 0.0
            if start <= vertex < stop:
                weights[vertex] *= (weight >= least) & (weight < too_many)
                total += weights[vertex]
        ant.sums[column] = total
