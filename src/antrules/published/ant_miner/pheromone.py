"""The pheromone update: flagging what the best ant used, and the rules for the new levels."""

import math

import numpy as np

from antrules.compiled.calls import call_int, call_void, part
from antrules.compiled.jit import as_int, inlined
from antrules.published.ant_miner.solutions import ITERATIONS, LENGTH
from antrules.published.ant_miner.trails import (
    MAX_PHEROMONE,
    MIN_PHEROMONE,
    NO_VERTEX,
    START,
    drop_faded_edges,
    mark_edge,
)
from antrules.published.ant_miner.workspace import Workspace
from antrules.published.common.strategies import Iteration

INITIAL_PHEROMONE = 10.0  # under MAX-MIN
DEPOSIT_SHARE = 0.2  # of the quality, under MAX-MIN


@part
def normalised(pheromone: np.ndarray, used: np.ndarray, iteration: Iteration) -> None:
    """τ ← τ(1 − ρ + Q) where the ant went and τ(1 − ρ) elsewhere, then divided by the sum."""
    total = 0.0
    for index in range(len(pheromone)):
        pheromone[index] *= 1 - iteration.evaporation + used[index] * max(iteration.quality, 0.0)
        total += pheromone[index]
    for index in range(len(pheromone)):
        pheromone[index] /= total


@part
def max_min(pheromone: np.ndarray, used: np.ndarray, iteration: Iteration) -> None:
    """MAX-MIN Ant System: evaporate within bounds, then reward the ant."""
    reward = max(iteration.quality, 0.0) * DEPOSIT_SHARE
    for index in range(len(pheromone)):
        level = max(pheromone[index] * (1 - iteration.evaporation), iteration.low)
        pheromone[index] = min(level + used[index] * reward, iteration.high)


@inlined
def update_pheromone(work: Workspace, winner: int) -> None:
    settings, solutions, trails = work.settings, work.solutions, work.trails
    best, n_choices = solutions.qualities[-1], trails.n_vertices + 1 - settings.is_tree
    mean_choices = n_choices / 2 * (solutions.sizes[-1, LENGTH] if settings.is_tree else 1)
    p = math.pow(settings.p_best, 1 / n_choices)
    high = min(max(best, 1e-6) * DEPOSIT_SHARE / settings.evaporation, MAX_PHEROMONE)
    low = min(high, high * (1 - p) / (max(mean_choices - 1, 0.0) * p))
    if settings.is_tree:
        trails.initial[0] = high
    call_int(work.parts.mark, (work, winner))

    pheromone, used = trails.pheromone[1 : trails.size[0] + 1], trails.used[1 : trails.size[0] + 1]
    number, quality = solutions.state[ITERATIONS], solutions.qualities[winner]
    iteration = Iteration(number, quality, best, settings.evaporation, low, high)
    call_void(work.parts.update, (pheromone, used, iteration))
    for index in range(len(pheromone)):
        level, used[index] = pheromone[index], 0.0
        pheromone[index] = min(level, MAX_PHEROMONE) if level > MIN_PHEROMONE else MIN_PHEROMONE
    if work.parts.after_update:
        call_int(work.parts.after_update, (work, winner))


@part
def mark_vertices(work: Workspace, winner: int) -> int:
    for index in range(work.solutions.sizes[winner, LENGTH] - 1):
        work.trails.used[work.solutions.vertices[winner, index] + 1] = 1.0
    return 0


@part
def mark_edges(work: Workspace, winner: int) -> int:
    settings, trails, position, previous = work.settings, work.trails, as_int(0), as_int(START)
    if work.solutions.state[ITERATIONS] % 16 == 0:
        drop_faded_edges(trails)
    for index in range(work.solutions.sizes[winner, LENGTH]):
        vertex = work.solutions.vertices[winner, index]
        target = vertex if vertex >= 0 or previous == START else settings.end_vertex
        if target >= 0:
            mark_edge(trails, position, previous, target)
        if vertex < 0 and len(settings.measures) > 1:
            mark_edge(trails, position, as_int(NO_VERTEX), trails.n_vertices + ~vertex)
        position, previous = position + (vertex < 0), max(vertex, START)
    return 0


@part
def weigh_vertices(work: Workspace, _: int) -> int:
    """Ant-Miner's priors: the heuristic times the pheromone of each vertex."""
    pheromone, beta, most = work.trails.pheromone[1:], work.settings.beta, MIN_PHEROMONE
    for level in pheromone:
        most = max(most, level)
    for vertex in range(len(pheromone)):
        share = pheromone[vertex] / most
        work.ant.priors[vertex] = work.heuristic[vertex] * (share if beta == 1 else share**beta)
    return 0
