"""GBAP's space of states: a tree of partial derivations, stored as ants visit it.

A state is brought up to date only when an ant arrives, so evaporation costs nothing elsewhere.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from antrules.compiled.calls import call_int, call_void
from antrules.compiled.jit import as_int, inlined, kernel, subkernel
from antrules.compiled.streams import uniform
from antrules.published.common.functions import PartError
from antrules.published.common.strategies import BAD_CHOICE, Iteration

DONE, BY_MOVE = -1, -2  # in place of a stage
NOTHING, AND, OR = -1, -2, -3  # a move's action, unless that is a term
MOVE, CHILD, SIBLING, UPDATED = range(4)  # of a state; 0 is the root, and so means no state
PHEROMONE, DEPOSIT, UNTAKEN, EXTRA = range(4)  # the first two are of the edge into the state
MIN_PHEROMONE, MAX_PHEROMONE = 1e-12, 1e12  # so that every allowed power is a float


class Moves(NamedTuple):
    """A stage is the symbols left to expand and the steps left. It offers a range of moves."""

    stages: np.ndarray  # first move, last move + 1, and the next stage or BY_MOVE
    follows: np.ndarray  # the stage after each move
    actions: np.ndarray
    weights: np.ndarray  # η^α
    wheel: np.ndarray  # their running sum within each range


class Space(NamedTuple):
    links: np.ndarray  # MOVE, CHILD, SIBLING, and the generation up to which it is UPDATED
    levels: np.ndarray  # PHEROMONE, DEPOSIT, UNTAKEN, and the EXTRA weight of the stored edges
    size: np.ndarray  # one number: the states stored
    initial: float
    least: float
    evaporation: float
    beta: float
    update: int  # the addresses of the user's functions, or 0
    choose: int
    scratch: np.ndarray  # two rows for their arguments

    @classmethod
    def of(
        cls, capacity: int, n_moves: int, levels: Sequence[float], update: int, choose: int
    ) -> "Space":
        initial, least, evaporation, beta = map(float, levels)
        links, stored = np.empty((capacity, 4), np.int32), np.empty((capacity, 4))
        links[0], stored[0] = 0, (initial, 0, initial, 0)
        size, scratch = np.ones(1, np.int64), np.empty((2, n_moves + 1))
        return cls(links, stored, size, initial, least, evaporation, beta, update, choose, scratch)


@kernel
def forget_states(space: Space, generation: int, places: np.ndarray) -> None:
    """Drop the states that no ant has visited since a generation. `places` is scratch."""
    links, levels, n_kept = space.links, space.levels, as_int(0)
    for state in range(space.size[0]):
        is_kept = links[state, UPDATED] >= generation
        places[state], n_kept = n_kept if is_kept else -1, n_kept + is_kept
    for state in range(space.size[0]):  # every link skips ahead to a state that stays
        for way in (CHILD, SIBLING):
            while places[state] >= 0 and places[links[state, way]] < 0:
                links[state, way] = links[links[state, way], SIBLING]
    for state in range(space.size[0]):
        place = places[state]
        if place >= 0:
            for field in range(4):
                links[place, field] = links[state, field]
                levels[place, field] = levels[state, field]
            links[place, CHILD] = places[links[place, CHILD]]
            links[place, SIBLING] = places[links[place, SIBLING]]
    space.size[0] = n_kept


@subkernel
def _power(level: float, beta: float) -> float:
    return level if beta == 1 else math.pow(level, beta)


@subkernel
def catch_up(space: Space, weights: np.ndarray, state: int, generation: int) -> None:
    """Apply to a state's edges the updates since it was last visited.

    One update is τ ← τ(1 − ρ + deposits), then division by the largest τ if that exceeds 1, then
    the floor. Only the first update can have deposits, so the rest are plain evaporation.
    """
    links, levels, factor = space.links, space.levels, 1.0
    if space.update:
        _update_by_function(space, state, generation)
    else:
        kept = 1 - space.evaporation
        largest, child = max(1.0, levels[state, UNTAKEN] * kept), links[state, CHILD]
        while child:
            levels[child, PHEROMONE] *= kept + levels[child, DEPOSIT]
            largest, child = max(largest, levels[child, PHEROMONE]), links[child, SIBLING]
        idle = generation - links[state, UPDATED] - 1
        factor = (math.pow(kept, idle) if idle else 1.0) / largest
        levels[state, UNTAKEN] = max(levels[state, UNTAKEN] * kept * factor, space.least)
    extra, untaken, child = 0.0, _power(levels[state, UNTAKEN], space.beta), links[state, CHILD]
    while child:
        if not space.update:
            levels[child, PHEROMONE] = max(levels[child, PHEROMONE] * factor, space.least)
        above = _power(levels[child, PHEROMONE], space.beta) - untaken
        extra, levels[child, DEPOSIT] = extra + weights[links[child, MOVE]] * above, 0.0
        child = links[child, SIBLING]
    levels[state, EXTRA], links[state, UPDATED] = extra, generation


@inlined
def _update_by_function(space: Space, state: int, generation: int) -> None:
    """The user's function sees one state's edges, after the level that its untaken ones share."""
    links, levels, pheromone, used = space.links, space.levels, space.scratch[0], space.scratch[1]
    pheromone[0], used[0], n_edges, child = levels[state, UNTAKEN], 0.0, 1, links[state, CHILD]
    while child:
        pheromone[n_edges], used[n_edges] = levels[child, PHEROMONE], levels[child, DEPOSIT]
        n_edges, child = n_edges + 1, links[child, SIBLING]
    for number in range(links[state, UPDATED] + 1, generation + 1):
        iteration = Iteration(number, 1.0, 1.0, space.evaporation, space.least, 1.0)
        call_void(space.update, (pheromone[:n_edges], used[:n_edges], iteration))
        for edge in range(n_edges):
            level, used[edge] = pheromone[edge], 0.0
            pheromone[edge] = min(level, MAX_PHEROMONE) if level > MIN_PHEROMONE else MIN_PHEROMONE
    levels[state, UNTAKEN], edge, child = pheromone[0], 1, links[state, CHILD]
    while child:
        levels[child, PHEROMONE] = pheromone[edge]
        edge, child = edge + 1, links[child, SIBLING]


@inlined
def spin(wheel: np.ndarray, start: int, stop: int, point: float) -> int:
    """The first place from `start` to `stop` - 1 where a running sum exceeds `point`."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half if wheel[np.uint64(start + half - 1)] <= point else 0
        size -= half
    return start


@inlined
def _draw_move(space: Space, moves: Moves, state: int, stage: int, random: float) -> int:
    """By roulette wheel, in proportion to η^α·τ^β. A state's children are in order of move."""
    links, levels = space.links, space.levels
    start, stop = moves.stages[stage, 0], moves.stages[stage, 1]
    untaken, child = _power(levels[state, UNTAKEN], space.beta), links[state, CHILD]
    if space.choose:
        weights = space.scratch[0, : stop - start]
        for move in range(start, stop):
            weights[move - start] = moves.weights[move] * untaken
        while child:
            move, level = links[child, MOVE], _power(levels[child, PHEROMONE], space.beta)
            weights[move - start], child = moves.weights[move] * level, links[child, SIBLING]
        chosen = call_int(space.choose, (weights, random))
        if not 0 <= chosen < len(weights):
            raise PartError(BAD_CHOICE)
        return start + chosen
    point = random * (levels[state, EXTRA] + untaken * moves.wheel[stop - 1])
    while child:  # take from `point` each earlier stored edge's excess over an untaken one
        move = as_int(links[child, MOVE])
        end, weight = untaken * moves.wheel[move], moves.weights[move]
        if point < end - untaken * weight:
            break
        point -= weight * (_power(levels[child, PHEROMONE], space.beta) - untaken)
        if point < end:
            return move
        child = links[child, SIBLING]
    return spin(moves.wheel, start, stop, point / untaken)


@inlined
def derive(
    space: Space, moves: Moves, generation: int, stream: np.ndarray, path: np.ndarray
) -> int:
    """Walk from the root to a whole rule. Lists its states in `path`, and returns how many."""
    links, levels = space.links, space.levels
    state, stage, length = as_int(0), as_int(0), 0
    while True:
        if links[state, UPDATED] < generation:
            catch_up(space, moves.weights, state, generation)
        if stage == DONE:
            return length
        move = _draw_move(space, moves, state, stage, uniform(stream))
        before, way = state, CHILD
        while links[before, way] and links[links[before, way], MOVE] < move:
            before, way = as_int(links[before, way]), SIBLING
        child = as_int(links[before, way])
        if not child or links[child, MOVE] != move:
            child = space.size[0]
            space.size[0] += 1
            links[child, MOVE], links[child, SIBLING] = move, links[before, way]
            links[child, CHILD], links[child, UPDATED] = 0, generation
            levels[child, PHEROMONE], levels[child, DEPOSIT] = levels[state, UNTAKEN], 0.0
            levels[child, UNTAKEN], levels[child, EXTRA] = space.initial, 0.0
            links[before, way] = child
        state = path[length] = child
        length += 1
        stage = moves.stages[stage, 2]
        stage = moves.follows[move] if stage == BY_MOVE else stage


@subkernel
def deposit(levels: np.ndarray, path: np.ndarray, length: int, amount: float) -> None:
    for step in range(length):
        levels[path[step], DEPOSIT] += amount


@kernel
def catch_up_all(space: Space, weights: np.ndarray, generation: int, parents: np.ndarray) -> None:
    """Bring every state of a copy of the space up to date, for a trace. Writes their parents."""
    for state in range(space.size[0]):
        if space.links[state, UPDATED] < generation:
            catch_up(space, weights, state, generation)
        child = space.links[state, CHILD]
        while child:
            parents[child], child = state, space.links[child, SIBLING]
