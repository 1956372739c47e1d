"""Unordered cAnt-MinerPB: an ant covers each class in turn, and its rules have no order."""

import math

import numpy as np

from antrules.compiled.bits import ONE, WORD, lowest_bit
from antrules.compiled.bitsets import copy, remove
from antrules.compiled.calls import part
from antrules.compiled.jit import as_int, subkernel
from antrules.compiled.streams import uniform
from antrules.published.ant_miner import trails as edges
from antrules.published.ant_miner.lists import next_rule, score_model
from antrules.published.ant_miner.roulette import make_wheel, spin
from antrules.published.ant_miner.rules import append_rule, start_rule
from antrules.published.ant_miner.solutions import RULES
from antrules.published.ant_miner.workspace import LABEL, MEASURE, WORK, Workspace
from antrules.published.common.coverage import count, narrow

CONFLICTS = ("confidence", "frequency", "weighted")
CONFIDENCE, FREQUENCY, WEIGHTED = range(len(CONFLICTS))
DYNAMIC_QUALITIES = (
    *("accuracy", "confidence_coverage", "cost", "f_half", "jaccard", "klosgen", "m_estimate"),
    *("pessimistic", "relative_cost", "sensitivity_specificity"),
)
TIE_BREAK = 0.001  # the votes that the default class starts with


@part
def construct_set(work: Workspace, number: int) -> int:
    ant, starts, remaining = work.ant, work.cases.starts, work.ant.prefixes[0]
    for label in range(len(ant.totals)):
        copy(work.everyone, remaining)
        ant.state[LABEL] = label
        start_rule(work)
        uncovered = math.floor(work.settings.uncovered_share * ant.totals[label] + 0.5)
        while ant.totals[label] > 0 and ant.totals[label] >= uncovered:
            measure = _draw_measure(work, work.solutions.sizes[number, RULES])
            ant.state[MEASURE] = work.settings.measures[measure]
            length = next_rule(work, number)
            if length == 0:
                break
            append_rule(work, number, length, label, measure)
            for word in range(starts[label], starts[label + 1]):  # only the cases that it got right
                remaining[word] &= ~ant.prefixes[length, word]
            start_rule(work)

    n_rules = work.solutions.sizes[number, RULES]
    _count_alone(work, number, n_rules)
    if work.settings.conflicts == CONFIDENCE:
        score_model(work, number, _decide_by_confidence(work, number, n_rules))
    else:
        score_model(work, number, _decide_by_votes(work, n_rules))
    return 0


@subkernel
def _draw_measure(work: Workspace, position: int) -> int:
    """The index of a rule quality, in proportion to the pheromone that this position has on it."""
    trails, chances, n_measures = work.trails, work.sets.wheel, len(work.settings.measures)
    if n_measures == 1:
        return 0
    for measure in range(n_measures):
        chances[measure] = 1.0
    source, edge = edges.first_edge(trails, position, as_int(edges.NO_VERTEX))
    while edge:
        measure = trails.links[edge, edges.TARGET] - trails.n_vertices
        if trails.links[edge, edges.SOURCE] == source and measure >= 0:
            chances[measure] = edges.advantage(trails, edge, work.settings.beta)
        edge = trails.links[edge, edges.NEXT]
    make_wheel(chances, n_measures)
    return spin(chances, n_measures, uniform(work.ant.stream))


@subkernel
def _match(work: Workspace, number: int, rule: int, among: np.ndarray, covered: np.ndarray) -> None:
    """Find the cases of `among` that one of the ant's rules covers."""
    terms, index = work.solutions.terms[number], work.sets.starts[rule]
    copy(among, covered)
    while terms[index] >= 0:
        narrow(work.cases, covered, terms[index], covered)
        work.ant.state[WORK] += 5 + len(covered) // 4
        index += 1


@subkernel
def _count_alone(work: Workspace, number: int, n_rules: int) -> None:
    """Count each rule on all the cases, so that it stands alone. Rank it, or cast its votes."""
    model, sets, terms, start = work.model, work.sets, work.solutions.terms[number], 0
    for rule in range(n_rules):
        stop = sets.starts[rule] = start
        while terms[stop] >= 0:
            stop += 1
        covered, counts = work.ant.suffixes[0], model.counts[rule]
        _match(work, number, rule, work.everyone, covered)
        size = count(work.cases, covered, covered, counts)[0]
        model.labels[rule], model.lengths[rule], start = ~terms[stop], stop - start, stop + 1
        laplace = sets.laplace[rule] = (counts[model.labels[rule]] + 1) / (size + len(counts))
        place = rule
        while place and sets.laplace[sets.order[place - 1]] < laplace:
            sets.order[place] = sets.order[place - 1]
            place -= 1
        sets.order[place] = rule
        if work.settings.conflicts != CONFIDENCE:
            _vote(work, covered, counts, laplace if work.settings.conflicts == WEIGHTED else 1.0)


@subkernel
def _decide_by_confidence(work: Workspace, number: int, n_rules: int) -> int:
    """Give each case to the most confident rule that covers it. Returns the model's rows."""
    model, remaining, covered = work.model, work.ant.prefixes[0], work.ant.suffixes[0]
    copy(work.everyone, remaining)
    model.labels[n_rules] = count(work.cases, remaining, remaining, model.counts[n_rules])[1]
    for place in range(n_rules):
        rule = work.sets.order[place]
        _match(work, number, rule, remaining, covered)
        count(work.cases, covered, covered, model.counts[rule])
        remove(covered, remaining)
    count(work.cases, remaining, remaining, model.counts[n_rules])
    model.lengths[n_rules] = 0
    return n_rules + 1


@subkernel
def _vote(work: Workspace, covered: np.ndarray, counts: np.ndarray, factor: float) -> None:
    """Add a rule's counts to the votes of its cases, and clear them: it decides no case alone."""
    votes = work.sets.votes
    for word in range(len(covered)):
        left = covered[word]
        while left:
            row, left = word * WORD + lowest_bit(left), left & left - ONE
            work.ant.state[WORK] += 1 + len(counts) // 2
            for label in range(len(counts)):
                votes[row, label] += factor * counts[label]
    for label in range(len(counts)):
        counts[label] = 0.0


@subkernel
def _decide_by_votes(work: Workspace, n_rules: int) -> int:
    """After the rules' rows, the model gets one for each class that the votes can choose."""
    cases, model, votes = work.cases, work.model, work.sets.votes
    n_classes = votes.shape[1]
    default = count(cases, work.everyone, work.everyone, work.ant.counts[0])[1]
    work.ant.state[WORK] += len(votes) * (2 + n_classes)
    for label in range(n_classes):
        model.labels[n_rules + label], model.lengths[n_rules + label] = label, 0
        for actual in range(n_classes):
            model.counts[n_rules + label, actual] = 0.0
    for actual in range(n_classes):
        for row in range(cases.starts[actual] * WORD, cases.starts[actual + 1] * WORD):
            votes[row, default] += TIE_BREAK
            winner, most = 0, -1.0
            for label in range(n_classes):
                winner = label if votes[row, label] > most else winner
                most, votes[row, label] = max(most, votes[row, label]), 0.0
            model.counts[n_rules + winner, actual] += cases.weights[row]
    return n_rules + n_classes
