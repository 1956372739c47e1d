"""Growing a new rule from a row that the list gets wrong."""

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN
from antrules.colony import tuning
from antrules.colony.engine.candidates import draw_candidate
from antrules.colony.engine.conditions import NO_CONDITION, best_by_foil_gain, loosened
from antrules.colony.engine.packing import (
    ABOVE,
    AT_MOST,
    CANDIDATE,
    FIRST,
    IN,
    LENGTH,
    LONGEST_RULE,
    pack,
)
from antrules.colony.engine.pheromone import draw_columns
from antrules.colony.engine.problem import (
    HAS_ORDER,
    N_BINS,
    Features,
    Goal,
    MoveSettings,
    condition_nats,
    select,
)
from antrules.colony.engine.rowsets import has_support
from antrules.colony.engine.scratch import ALL, GAINS, LOSSES, REACH, Scratch, conjoin
from antrules.colony.engine.state import RANK, find_reach
from antrules.colony.engine.steps import FILL_HISTOGRAM, LIST_CHANGES
from antrules.compiled.calls import call_int, call_void
from antrules.compiled.jit import as_bool, as_int, kernel, subkernel
from antrules.compiled.streams import below, uniform

_DRAWS = 4000


@subkernel
def _draw_mistake(goal: Goal, values: np.ndarray, stream: np.ndarray) -> int:
    """Draw one of a few mispredicted rows, in proportion to its regret; -1 if none is found."""
    chosen, total, found = -1, 0.0, 0
    candidate = below(stream, len(goal.utility)) if uniform(stream) < tuning.BY_CANDIDATE else -1
    row = below(stream, len(goal.support))
    for draw in range(min(_DRAWS, 2 * len(values))):
        row = row + 1 if row + 1 < len(goal.support) else 0
        if (
            candidate >= 0
            and 16 * draw < len(values)
            and goal.utility[candidate, row] < goal.best[row]
        ):
            continue
        regret = goal.best[row] - values[row]
        if regret > 0:
            total, found = total + regret, found + 1
            chosen = row if uniform(stream) * total < regret else chosen
            if found == 4:
                break
    return chosen


@subkernel
def _random_condition(
    features: Features, allowed: np.ndarray, seed_row: int, column: int, stream: np.ndarray
) -> int:
    """The seed row's category, or its side of a random cut that is likely near the median."""
    seed_bin, kind = as_int(features.cells[seed_row, column]), as_int(IN)
    bin, least = seed_bin, FIRST_CATEGORY_BIN
    if features.layout[column, HAS_ORDER]:
        bin, least = 0, 1
        for _ in range(4):
            bin += features.cells[below(stream, len(features.cells)), column]
        bin = min(bin // 4, features.layout[column, N_BINS] - 2)
        kind = as_int(ABOVE if seed_bin > bin else AT_MOST)
    if min(seed_bin, bin) < least or not allowed[column] >> kind & 1:
        return NO_CONDITION
    return pack(column, kind, 1 << bin if kind == IN else bin, as_bool(False))


@kernel
def grow_rule(scratch: Scratch, settings: MoveSettings, room: int) -> int:
    """Grow the edited rule from a wrongly predicted row. Returns the rank that it is meant for."""
    features, goal, state, rule = scratch.features, scratch.goal, scratch.state, scratch.rule
    pheromone, stream, tests, steps = (
        scratch.pheromone,
        scratch.stream,
        scratch.tests,
        scratch.steps,
    )
    rule[LENGTH] = 0
    seed_row = _draw_mistake(goal, state.values, stream)
    if seed_row < 0:
        return 0
    candidate = rule[CANDIDATE] = draw_candidate(goal, seed_row, state.values[seed_row], stream)
    place = as_int(state.slots[RANK, state.owners[seed_row]])
    place = below(stream, place + 1) if uniform(stream) < tuning.HIGHER else place
    find_reach(state, place, tests[REACH])
    chances, condition = pheromone[candidate], as_int(NO_CONDITION)
    if uniform(stream) < settings.random_starts:
        chances = pheromone[-1]
        scratch.last_column[0] = (scratch.last_column[0] + 1) % len(features.layout)
        condition = _random_condition(
            features, goal.allowed[candidate], seed_row, scratch.last_column[0], stream
        )
    seed_row = seed_row if uniform(stream) < tuning.SEEDED else -1
    best, best_length, cost, is_loosened = -np.inf, 0, 0.0, False
    while True:
        length = rule[LENGTH]
        if condition != NO_CONDITION:
            select(features, condition, tests[length])
            rule[FIRST + length], length = condition, length + 1
        conjoin(tests, tests[REACH], length, length, as_int(ALL))
        if not has_support(tests[ALL], goal.support, scratch.limits.min_support):
            # Rather than come to nothing, it takes in the next rows until it has enough.
            condition, is_loosened = loosened(features, condition), True
            scratch.work[0] += tests.shape[1]
            if best > 0 or condition == NO_CONDITION:
                break
            continue
        rule[LENGTH] = length
        cost += settings.penalty * condition_nats(features, condition) if length else 0.0
        n_rows = call_int(steps[LIST_CHANGES], (scratch, candidate, scratch.limits.sample // 2))
        gain, loss = scratch.totals[GAINS], scratch.totals[LOSSES]
        if length and gain - settings.loss_weight * loss - cost > best:
            best, best_length = gain - settings.loss_weight * loss - cost, length
        if (
            is_loosened
            or length == min(room, LONGEST_RULE)
            or gain - cost <= best
            or 2 * gain <= cost
            or 2 * length * settings.loss_weight * loss < cost
        ):
            break
        n_columns = draw_columns(scratch.columns, chances, rule, stream)
        call_void(steps[FILL_HISTOGRAM], (scratch, n_rows, n_columns, 0))
        condition = best_by_foil_gain(
            scratch.histogram, scratch.columns[:n_columns], features, goal.allowed[candidate],
            gain, loss, settings.penalty, seed_row,
        )  # fmt: skip
        if condition == NO_CONDITION:
            break
    rule[LENGTH] = best_length
    return place
