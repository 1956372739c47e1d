"""Drawing the next vertex, in proportion to its weight and the pheromone on the edge to it."""

import numpy as np

from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.compiled.lanes import load, spread, store, where
from antrules.compiled.streams import uniform
from antrules.published.ant_miner.roulette import WIDTH, adjust_wheel, fill_wheel, spin
from antrules.published.ant_miner.trails import (
    NEXT,
    SOURCE,
    START,
    TARGET,
    advantage,
    bucket_of,
    first_edge,
)
from antrules.published.ant_miner.workspace import ADVANTAGES, EPOCH, WORK, Workspace
from antrules.published.common.functions import PartError
from antrules.published.common.strategies import BAD_CHOICE

UNCACHED = 0  # in place of a history, where few ants would repeat one
ADJUSTED = 1  # likewise, where the last UNCACHED wheel is up to date
_LEAST_SHARE = 2.0**-8
_NO_EDGES = -1  # stands for every source without a stored edge


@inlined
def open_all(work: Workspace) -> None:
    ant = work.ant
    for at in range(0, len(ant.weights), WIDTH):
        store(ant.weights, at, load(ant.priors, at))


@inlined
def close_column(work: Workspace, column: int) -> None:
    weights, starts = work.ant.weights, work.graph.starts
    start, stop = starts[as_index(column)], starts[as_index(column + 1)]
    for at in range(start & -WIDTH, stop, WIDTH):
        inside = (1 << min(stop - at, WIDTH)) - (1 << max(start - at, 0))
        store(weights, at, where(as_index(inside), spread(0.0), load(weights, at)))


@inlined
def claim_row(work: Workspace, tags: np.ndarray, row: int, key: int) -> bool:
    """In a cache that lasts for one iteration, give a row to a key. True if it must be filled."""
    tag, epoch = tags[as_index(row)], work.ant.state[EPOCH]
    if (tag[0] == key) & (tag[1] == epoch):
        return False
    tag[0], tag[1] = key, epoch
    return True


@inlined
def draw(work: Workspace, position: int, previous: int, history: int) -> int:
    """A vertex that is still open, or START if there is none.

    `history` is a digest of all that decides the chances, besides the pheromone. The ants of an
    iteration often draw alike, and then they share the wheel of the next draw.
    """
    ant, n_vertices = work.ant, len(work.graph.terms)
    ant.state[WORK] += 20 + 2 * len(work.graph.is_open)
    row = as_index(history >> 56 & len(ant.histories) - 1)
    wheel = ant.wheels[row]
    if history != ADJUSTED and (
        claim_row(work, ant.histories, row, history) or history == UNCACHED
    ):
        _fill_wheel(work, position, previous, row)
    if not wheel[as_index(len(wheel) - 1)] > 0:
        return START
    if work.parts.ask:
        return call_int(work.parts.ask, (work, position, previous, as_int(row)))
    vertex = spin(wheel, n_vertices, uniform(ant.stream))
    while ant.weights[as_index(vertex)] == 0:  # only by rounding or overflow
        vertex = (vertex or n_vertices) - 1
    return vertex


@subkernel
def reweigh(work: Workspace, vertex: int, weight: float) -> int:
    """Lower a vertex's weight after an UNCACHED draw. Returns the history for drawing again.

    Adjusting the wheel is quicker than filling it. But its rounding errors do not shrink with its
    total, so it is filled anew once little of that is left.
    """
    ant, place = work.ant, as_index(vertex)
    factor = ant.advantages[as_index(ant.state[ADVANTAGES]), place]
    total = adjust_wheel(ant.wheels[0], vertex, (weight - ant.weights[place]) * factor)
    ant.weights[place] = weight
    return ADJUSTED if total > _LEAST_SHARE * ant.filled[0] else UNCACHED


@subkernel
def _fill_wheel(work: Workspace, position: int, previous: int, row: int) -> None:
    ant, wheel = work.ant, work.ant.wheels[as_index(row)]
    ant.state[ADVANTAGES] = source = _row_of_advantages(work, position, previous)
    fill_wheel(ant.weights, ant.advantages[source], wheel)
    ant.filled[0] = wheel[as_index(len(wheel) - 1)]


@part
def ask_user(work: Workspace, position: int, previous: int, row: int) -> int:
    """Draw by the user's `choose` function. Its argument takes the place of a wheel."""
    ant, n_vertices = work.ant, len(work.graph.terms)
    advantages, chances = (
        ant.advantages[_row_of_advantages(work, position, previous)],
        ant.wheels[row],
    )
    ant.histories[row, 0] = UNCACHED
    for each in range(n_vertices):
        chances[each] = ant.weights[each] * advantages[each]
    vertex = call_int(work.parts.choose, (chances[:n_vertices], uniform(ant.stream)))
    if not (0 <= vertex < n_vertices and ant.weights[vertex] > 0):
        raise PartError(BAD_CHOICE)
    return vertex


@subkernel
def _row_of_advantages(work: Workspace, position: int, previous: int) -> int:
    """A row of the cache: how many times as likely the pheromone makes each next vertex."""
    ant, trails = work.ant, work.trails
    source, edge = first_edge(trails, position, previous)
    source = source if edge else as_int(_NO_EDGES)
    row = bucket_of(source, len(ant.sources))
    advantages, links = ant.advantages[row], trails.links
    if claim_row(work, ant.sources, row, source):
        for at in range(0, len(advantages), WIDTH):
            store(advantages, at, spread(1.0))
        while edge:
            link = links[as_index(edge)]
            if link[SOURCE] == source:
                advantages[as_index(link[TARGET])] = advantage(trails, edge, work.settings.beta)
            edge = link[NEXT]
    return row
