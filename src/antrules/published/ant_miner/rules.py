"""The rule that an ant is building: its cases, its quality, and its place in a solution."""

import numpy as np

from antrules.compiled.bits import WORD
from antrules.compiled.calls import call_float
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.published.ant_miner.solutions import LENGTH, RULES
from antrules.published.ant_miner.workspace import (
    COVERED,
    HITS,
    IN_CLASS,
    KEY,
    LABEL,
    MEASURE,
    WORK,
    Workspace,
)
from antrules.published.common.coverage import count, narrow
from antrules.published.common.digests import digest
from antrules.published.common.measures import quality_for
from antrules.published.common.terms import term_parts


@inlined
def describe(work: Workspace, one: np.ndarray, other: np.ndarray, row: int) -> int:
    """Fill a row of `ant.coverage` for the cases in both sets, and return the rule's class.

    Their counts by class stay in `ant.counts[0]`.
    """
    ant = work.ant
    counts = ant.counts[0]
    covered, majority = count(work.cases, one, other, counts)
    label = majority if ant.state[LABEL] < 0 else ant.state[LABEL]
    coverage = ant.coverage[as_index(row)]
    coverage[COVERED], coverage[HITS] = covered, counts[as_index(label)]
    coverage[IN_CLASS] = ant.totals[as_index(label)]
    return label


@subkernel
def start_rule(work: Workspace) -> int:
    """Begin on the remaining cases, which are in `ant.prefixes[0]`. Returns their class."""
    ant = work.ant
    remaining = ant.prefixes[0]
    label = describe(work, remaining, remaining, as_int(0))
    for each in range(len(ant.totals)):
        ant.totals[each] = ant.counts[0, each]
    ant.coverage[0, IN_CLASS], ant.state[KEY] = ant.totals[label], digest(remaining)
    return label


@subkernel
def try_term(work: Workspace, length: int, term: int) -> float:
    """Put a term after the rule's first `length`, and return the weight of the cases left."""
    ant = work.ant
    before, after = as_index(length), as_index(length + 1)
    extended, work.terms[before] = ant.prefixes[after], term
    ant.state[WORK] += len(extended) // 4 + 5 * len(ant.totals)
    if work.cases.offsets[as_index(term_parts(term)[0])] < 0:
        ant.state[WORK] += int(ant.coverage[before, COVERED] * work.settings.rows_per_case)
    narrow(work.cases, ant.prefixes[before], term, extended)
    describe(work, extended, extended, length + 1)
    return ant.coverage[after, COVERED]


@inlined
def charge_cut(work: Workspace, covered: float, column: int, is_cached: bool) -> None:
    """Count the work of a cut, even a cached one, so that results do not depend on threads."""
    if work.settings.allows_threads or not is_cached:
        n_rows, ant = int(covered * work.settings.rows_per_case), work.ant
        n_cells = min(n_rows, work.cases.n_levels[column] * len(ant.totals))
        recursions = max(1, work.tally.shift * (not work.settings.is_tree))
        steps = (n_rows + (4 + 4 * recursions) * n_cells) // work.settings.cut_speed
        n_words = len(work.everyone) + (work.cases.n_levels[column] << work.tally.shift) // WORD
        ant.state[WORK] += 100 + n_words + steps + 8 * len(ant.totals)


@subkernel
def prefix_quality(work: Workspace, length: int) -> float:
    """The quality of the rule's first `length` terms."""
    if work.parts.amount_quality:
        covered = work.ant.prefixes[length]
        return call_float(work.parts.amount_quality, (work, covered, covered))
    return _described_quality(work, length)


@subkernel
def set_quality(work: Workspace, one: np.ndarray, other: np.ndarray) -> float:
    """The quality of a rule that covers the cases in both sets."""
    if work.parts.amount_quality:
        return call_float(work.parts.amount_quality, (work, one, other))
    spare = len(work.ant.coverage) - 1
    describe(work, one, other, spare)
    return _described_quality(work, spare)


@inlined
def _described_quality(work: Workspace, row: int) -> float:
    coverage, measure = work.ant.coverage, work.ant.state[MEASURE]
    figures = coverage[as_index(row)]
    covered, hits, in_class = figures[COVERED], figures[HITS], figures[IN_CLASS]
    return quality_for(measure, hits, covered, in_class, coverage[0, COVERED], len(work.ant.totals))


@subkernel
def append_rule(work: Workspace, number: int, length: int, label: int, measure: int) -> None:
    """Add the rule to ant `number`'s solution. `measure` indexes the quality that pruned it."""
    solutions = work.solutions
    terms, vertices = solutions.terms[as_index(number)], solutions.vertices[as_index(number)]
    sizes = solutions.sizes[as_index(number)]
    place = as_index(sizes[LENGTH])
    sizes[LENGTH], sizes[RULES] = sizes[LENGTH] + length + 1, sizes[RULES] + 1
    for index in range(as_index(length)):
        terms[place + index], vertices[place + index] = work.terms[index], work.ant.vertices[index]
    place += as_index(length)
    terms[place], vertices[place] = ~label, ~measure
