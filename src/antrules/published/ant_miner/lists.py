"""An ant's solution: one rule, or a whole list of rules."""

import math

import numpy as np
from numba import float64, int64

from antrules.compiled.bitsets import copy, remove
from antrules.compiled.calls import call_float, call_int, part
from antrules.compiled.jit import as_int, subkernel
from antrules.published.ant_miner.rules import append_rule, describe, start_rule
from antrules.published.ant_miner.solutions import ALLOWED, LENGTH, RULES
from antrules.published.ant_miner.workspace import COVERED, HITS, LABEL, WORK, Workspace
from antrules.published.common.cuts import TINY
from antrules.published.common.functions import Slot
from antrules.published.common.measures import bounded, pessimistic_errors


@part
def pessimistic_accuracy(counts: np.ndarray, labels: np.ndarray, lengths: np.ndarray) -> float:
    total = errors = 0.0
    for rule in range(len(labels)):
        decided = 0.0
        for label in range(counts.shape[1]):
            decided += counts[rule, label]
        errors += pessimistic_errors(decided, decided - counts[rule, labels[rule]])
        total += decided
    return 1 - errors / total


@part
def list_accuracy(counts: np.ndarray, labels: np.ndarray, lengths: np.ndarray) -> float:
    total = right = 0.0
    for rule in range(len(labels)):
        right += counts[rule, labels[rule]]
        for label in range(counts.shape[1]):
            total += counts[rule, label]
    return right / total


LIST_QUALITY = Slot(
    "list_quality",
    "take (counts, labels, lengths) and return a number",
    float64(float64[:, ::1], int64[::1], int64[::1]),
    {"pessimistic_accuracy": pessimistic_accuracy, "accuracy": list_accuracy},
)


@part
def construct_rule(work: Workspace, number: int) -> int:
    """One rule, on the cases that `rate` last saw."""
    built = call_int(work.parts.build, (work, as_int(0)))
    append_rule(work, number, call_int(work.parts.prune, (work, built)), as_int(0), as_int(0))
    work.solutions.qualities[number] = work.ant.quality[0]
    return 0


@part
def begin_rule(work: Workspace, _: int) -> int:
    """In place of `rate`, where vertices have no heuristic."""
    return start_rule(work)


@part
def construct_list(work: Workspace, number: int) -> int:
    """Only an iteration's best list is ever used, and further rules can only add errors."""
    ant, model, qualities, n_rules = work.ant, work.model, work.solutions.qualities, as_int(0)
    remaining, uncovered, total, errors = ant.prefixes[0], 0.0, 0.0, 0.0
    ant.to_beat[0] = max(ant.to_beat[0], qualities[number - 1]) if number else -math.inf
    copy(work.everyone, remaining)
    while True:
        label = start_rule(work)
        left = ant.coverage[0, COVERED]
        if n_rules == 0:
            uncovered, total = math.floor(work.settings.uncovered_share * left + 0.5), left
        if left < uncovered or ant.coverage[0, HITS] >= left:
            break
        length = next_rule(work, number)
        if length == 0:
            break
        label = describe(work, ant.prefixes[length], ant.prefixes[length], length)
        append_rule(work, number, length, label, as_int(0))
        if work.settings.abandons:
            covered = ant.coverage[length, COVERED]
            errors += pessimistic_errors(covered, covered - ant.coverage[length, HITS])
            if errors > (1 - ant.to_beat[0] + TINY) * total:
                qualities[number] = -math.inf
                return 0
        copy(ant.counts[0], model.counts[n_rules])
        model.labels[n_rules], model.lengths[n_rules] = label, length
        remove(ant.prefixes[length], remaining)
        n_rules += 1
    copy(ant.totals, model.counts[n_rules])
    model.labels[n_rules], model.lengths[n_rules] = label, 0
    score_model(work, number, n_rules + 1)
    return 0


@subkernel
def next_rule(work: Workspace, number: int) -> int:
    """Build and prune a further rule of a list or set. Its length is 0 if there is none."""
    solutions, state, n_classes = work.solutions, work.ant.state, len(work.ant.totals)
    size, position = solutions.sizes[number, LENGTH], solutions.sizes[number, RULES]
    spare_rows = len(work.model.labels) - n_classes - position
    if size + len(work.terms) > solutions.terms.shape[1] or spare_rows <= 1 or work.signal[0]:
        return 0
    # One iteration must fit in the work allowed. In a set, classes split an ant's share.
    share = (state[LABEL] + 1) / n_classes if state[LABEL] >= 0 else 1.0
    if state[WORK] > share * solutions.state[ALLOWED] / (len(solutions.qualities) - 1):
        return 0
    state[WORK] += 100 + len(work.everyone) + len(work.graph.terms)
    if work.parts.rate:
        call_int(work.parts.rate, (work, as_int(0)))
    return call_int(work.parts.prune, (work, call_int(work.parts.build, (work, position))))


@subkernel
def score_model(work: Workspace, number: int, n_rows: int) -> None:
    model = work.model
    rows = model.counts[:n_rows], model.labels[:n_rows], model.lengths[:n_rows]
    work.solutions.qualities[number] = bounded(call_float(work.parts.list_quality, rows))
