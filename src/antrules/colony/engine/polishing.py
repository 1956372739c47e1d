"""Local search within one rule."""

import numpy as np

from antrules.colony.engine.conditions import NO_CONDITION, best_condition
from antrules.colony.engine.packing import (
    CANDIDATE,
    FIRST,
    LENGTH,
    LONGEST_RULE,
    rule_size,
    size_of,
)
from antrules.colony.engine.pheromone import draw_columns
from antrules.colony.engine.problem import MoveSettings, condition_nats, select
from antrules.colony.engine.scratch import (
    ALL,
    GAINS,
    LOSSES,
    NET,
    REACH,
    Scratch,
    conjoin,
    gain_of,
    is_better,
)
from antrules.colony.engine.steps import FILL_HISTOGRAM, LIST_CHANGES
from antrules.compiled.bitsets import copy
from antrules.compiled.calls import call_int, call_void
from antrules.compiled.jit import as_int, kernel, subkernel
from antrules.compiled.streams import below


@subkernel
def _set_condition(scratch: Scratch, rule: np.ndarray, at: int, condition: int) -> None:
    """Replace, add or, with NO_CONDITION, drop a rule's condition. ALL gets the rule's rows."""
    tests, length = scratch.tests, rule[LENGTH]
    if condition == NO_CONDITION:
        rule[LENGTH], rule[FIRST + at] = length - 1, rule[FIRST + length - 1]
        copy(tests[length - 1], tests[at])
    else:
        rule[LENGTH], rule[FIRST + at] = max(length, at + 1), condition
        select(scratch.features, condition, tests[at])
    scratch.work[0] += 2 * tests.shape[1]
    conjoin(tests, tests[REACH], rule[LENGTH], as_int(ALL), as_int(ALL))


@kernel
def polish(scratch: Scratch, settings: MoveSettings, room: int, gain: float) -> float:
    """Drop each condition or swap it for the best one, and add one, while that raises the gain.

    REACH holds the rows that reach the edited rule, and `gain` is its gain. Returns its new gain.
    """
    features, goal, rule, steps = scratch.features, scratch.goal, scratch.rule, scratch.steps
    stream, tests, candidate = scratch.stream, scratch.tests, rule[CANDIDATE]
    n_columns = draw_columns(scratch.columns, scratch.pheromone[candidate], rule, stream)
    at, unchanged = below(stream, rule[LENGTH] + 1), 0
    is_current, covered = False, 0.0
    for _ in range(2 * rule[LENGTH] + 1):
        length = rule[LENGTH]
        if unchanged > length:
            break
        at, unchanged = at + 1 if at < length else 0, unchanged + 1
        old = rule[FIRST + at] if at < length else NO_CONDITION
        free = room - rule_size(rule) + (size_of(old) if at < length else 0)
        if free < 1 or at == LONGEST_RULE:
            continue
        # The rows that the rule covers are summed once, then those that fail only this condition.
        without = covered
        for part in range(is_current, 1 + (at < length)):
            conjoin(tests, tests[REACH], length, at if part else length, as_int(ALL))
            n_rows = call_int(steps[LIST_CHANGES], (scratch, candidate, scratch.limits.sample))
            call_void(steps[FILL_HISTOGRAM], (scratch, n_rows, n_columns, part))
            without = covered * part + scratch.totals[GAINS] - scratch.totals[LOSSES]
            is_current, covered = True, covered if part else without
        best, new = best_condition(
            scratch.histogram[NET + (at < length)], scratch.columns[:n_columns], features,
            goal.allowed[candidate], without, settings.penalty, free,
        )  # fmt: skip
        if at < length and length > 1 and without >= best:
            best, new = without, NO_CONDITION
        paid = settings.penalty * condition_nats(features, old) if at < length else 0.0
        if new == old or not is_better(best, covered - paid):
            continue
        _set_condition(scratch, rule, at, new)
        found = gain_of(scratch, settings, rule)
        if is_better(found, gain):
            gain, is_current, unchanged = found, False, new != NO_CONDITION
        else:
            _set_condition(scratch, rule, rule[LENGTH] if new == NO_CONDITION else at, old)
    return gain
