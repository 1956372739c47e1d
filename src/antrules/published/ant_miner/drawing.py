"""Drawing the next vertex, in proportion to its weight and the pheromone on the edge to it."""

import numpy as np

from antrules.compiled.calls import call_int
from antrules.compiled.jit import as_index, inlined, subkernel
from antrules.compiled.streams import uniform
from antrules.published.ant_miner.trails import NEXT, SOURCE, START, TARGET, advantage, first_edge
from antrules.published.ant_miner.workspace import WORK, Workspace
from antrules.published.common.functions import PartError
from antrules.published.common.strategies import BAD_CHOICE
from antrules.published.common.terms import term_parts


@inlined
def open_all(work: Workspace) -> None:
    ant = work.ant
    for vertex in range(len(ant.weights)):
        ant.weights[vertex] = ant.priors[vertex]
    for column in range(len(ant.sums)):
        ant.sums[column] = ant.prior_sums[column]


@subkernel
def column_sum(work: Workspace, weights: np.ndarray, column: int) -> float:
    starts, total = work.graph.starts, 0.0
    for vertex in range(as_index(starts[column]), as_index(starts[column + 1])):
        total += weights[vertex]
    return total


@subkernel
def close_column(work: Workspace, column: int) -> None:
    starts, work.ant.sums[column] = work.graph.starts, 0.0
    for vertex in range(as_index(starts[column]), as_index(starts[column + 1])):
        work.ant.weights[vertex] = 0.0


@subkernel
def draw(work: Workspace, position: int, previous: int) -> int:
    """A vertex that is still open, or START if there is none.

    The weights take on the pheromone of the few stored edges for the time of the draw.
    """
    ant, trails, graph = work.ant, work.trails, work.graph
    weights, wheel, links, n_raised = ant.weights, ant.wheel, trails.links, 0
    ant.state[WORK] += 20 + 2 * len(wheel)
    for column in range(len(wheel)):
        wheel[column] = ant.sums[column]
    source, edge = first_edge(trails, position, previous)
    while edge:
        target = links[edge, TARGET]
        if links[edge, SOURCE] == source and weights[target] > 0:
            before, column = weights[target], term_parts(graph.terms[target])[0]
            ant.raised[n_raised, 0], ant.raised[n_raised, 1] = target, before
            weights[target] = after = before * advantage(trails, edge, work.settings.beta)
            n_raised += 1
            wheel[column] += after - before
            if after < before:  # the difference could be lost in rounding
                wheel[column] = column_sum(work, weights, column)
        edge = links[edge, NEXT]

    total, vertex = 0.0, START
    for column in range(len(wheel)):
        total += wheel[column]
    if total > 0 and work.parts.choose:
        vertex = call_int(work.parts.choose, (weights, uniform(ant.stream)))
        if not (0 <= vertex < len(weights) and weights[vertex] > 0):
            raise PartError(BAD_CHOICE)
    elif total > 0:
        vertex = _spin(graph.starts, weights, wheel, uniform(ant.stream) * total)
    for index in range(n_raised):
        weights[int(ant.raised[index, 0])] = ant.raised[index, 1]
    return vertex


@subkernel
def draw_index(stream: np.ndarray, weights: np.ndarray) -> int:
    """Roulette wheel selection among a few weights."""
    total, index = 0.0, 0
    for weight in weights:
        total += weight
    point = uniform(stream) * total - weights[0]
    while point >= 0 and index < len(weights) - 1:
        index += 1
        point -= weights[index]
    return index


@inlined
def _spin(starts: np.ndarray, weights: np.ndarray, sums: np.ndarray, point: float) -> int:
    """Roulette wheel selection: first of a column, then of a vertex in it."""
    column, running, passed = 0, 0.0, 0.0
    for index in range(len(sums) - 1):
        running += sums[index]
        column += running <= point
        passed = running if running <= point else passed
    while sums[column] == 0:  # only by rounding, here and below
        column -= 1
    vertex, point = starts[column], point - passed
    for index in range(as_index(starts[column]), as_index(starts[column + 1] - 1)):
        point -= weights[index]
        vertex += point >= 0
    while weights[vertex] == 0:
        vertex -= 1
    return vertex
