"""Refusing, all at once, the vertices that would leave a rule too few cases or remove none.

That is after the rule's first `length` terms. Further terms cannot help such vertices.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir

from antrules.compiled.bits import intrinsic
from antrules.compiled.calls import part
from antrules.compiled.jit import as_index, as_int, inlined
from antrules.compiled.lanes import load, spread, store, where
from antrules.published.ant_miner.pairs import COPIES
from antrules.published.ant_miner.roulette import WIDTH, at_most
from antrules.published.ant_miner.workspace import COVERED, WORK, Workspace
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import digest
from antrules.published.common.tally import list_once
from antrules.published.common.terms import term_parts


@inlined
def _limits(work: Workspace, length: int) -> tuple[float, float]:
    """A vertex must leave at least the first weight of cases, and less than the second."""
    too_many = work.ant.coverage[length, COVERED] - TINY if work.settings.stop_early else math.inf
    return work.settings.min_cases - TINY, too_many


@intrinsic
def _count_common(typing_context: Any, one: Any, other: Any, like: Any) -> Any:
    """How many bits two words have in common, lane by lane. The result has the type of `like`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        name, counter = f"llvm.ctpop.v{WIDTH}i64", ir.FunctionType(kind, [kind])
        ctpop = builder.module.globals.get(name) or ir.Function(builder.module, counter, name)
        counts = builder.call(ctpop, [builder.and_(args[0], args[1])])
        return builder.sitofp(
            builder.trunc(counts, ir.VectorType(ir.IntType(32), WIDTH)), args[2].type
        )

    return like(one, other, like), generate


@part
def refuse_by_bitsets(work: Workspace, length: int) -> int:
    """For a small table: count the cases of eight vertices at a time."""
    covered, (least, too_many) = work.ant.prefixes[length], _limits(work, length)
    cases, weights, vertex_sets, zeros = work.cases, work.ant.weights, work.vertex_sets, spread(0.0)
    for block in range(len(vertex_sets.open_flags)):
        if vertex_sets.open_flags[block] == 2**WIDTH - 1:
            continue
        work.ant.state[WORK] += 10 + len(covered)
        support = zeros
        for word in range(len(covered)):
            words = load(vertex_sets.words, (block * len(covered) + word) * WIDTH)
            weight = cases.class_weights[as_index(cases.word_labels[word])]
            support = support + _count_common(words, spread(covered[word]), zeros) * spread(weight)
        is_kept = at_most(spread(least), support) & ~at_most(spread(too_many), support)
        is_kept |= vertex_sets.open_flags[block]
        store(weights, block * WIDTH, where(is_kept, load(weights, block * WIDTH), zeros))
    return 0


@part
def refuse_by_rows(work: Workspace, length: int) -> int:
    covered, (least, too_many) = work.ant.prefixes[length], _limits(work, length)
    cases, graph, tally, ant = work.cases, work.graph, work.tally, work.ant
    support, weights = ant.support, ant.weights
    n_rows = list_once(cases, covered, digest(covered), tally)
    for column in range(len(graph.is_open)):
        start, stop = graph.starts[column], graph.starts[column + 1]
        if graph.is_open[column] or _is_closed(weights, start, stop):
            continue
        first, levels = term_parts(graph.terms[start])[1], cases.levels[column]
        ant.state[WORK] += n_rows + 2 * (stop - start)
        for index in range(as_index(n_rows)):
            row = as_index(tally.rows[index] >> tally.shift)
            support[levels[row], index % as_index(COPIES)] += cases.weights[row]
        for level in range(as_index(cases.n_levels[column])):
            weight, vertex = 0.0, start + as_int(level) - first
            for each in range(COPIES):
                weight, support[level, each] = weight + support[level, each], 0.0
            if start <= vertex < stop:
                weights[as_index(vertex)] *= (weight >= least) & (weight < too_many)
    return 0


@inlined
def _is_closed(weights: np.ndarray, start: int, stop: int) -> bool:
    while start < stop and weights[as_index(start)] == 0:
        start += 1
    return start == stop
