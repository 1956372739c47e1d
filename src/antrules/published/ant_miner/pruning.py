"""The pruners. Each returns the rule's new length, and leaves its quality in `ant.quality`."""

import math
from typing import Any

import numpy as np

from antrules.compiled.bitsets import copy
from antrules.compiled.calls import call_void, part
from antrules.compiled.jit import as_int, kernel, subkernel
from antrules.published.ant_miner.rules import prefix_quality, set_quality, try_term
from antrules.published.ant_miner.workspace import KEY, LABEL, MEASURE, WORK, Workspace, slot_of
from antrules.published.common.coverage import narrow
from antrules.published.common.digests import digest_rule, scramble
from antrules.published.common.functions import PartError


@part
def keep_all(work: Workspace, length: int) -> int:
    work.ant.quality[0] = prefix_quality(work, length)
    return length


@part
def backtrack(work: Workspace, length: int) -> int:
    """Drop the last term while the quality does not fall."""
    quality = prefix_quality(work, length)
    while length > 1:
        shorter = prefix_quality(work, length - 1)
        if shorter < quality:
            break
        length, quality = length - 1, shorter
    work.ant.quality[0] = quality
    return length


@part
def single_pass(work: Workspace, length: int) -> int:
    """Keep the best of the rule's beginnings, and of equal ones the longest."""
    best, quality = length, prefix_quality(work, length)
    for shorter in range(length - 1, 0, -1):
        other = prefix_quality(work, shorter)
        if other > quality:
            best, quality = shorter, other
    work.ant.quality[0] = quality
    return best


@subkernel
def _start_key(work: Workspace) -> int:
    """For the cache: all that a rule's quality depends on, besides its terms."""
    state = work.ant.state
    return state[KEY] + scramble(state[MEASURE] + (state[LABEL] << 48))


@part
def greedy(work: Workspace, length: int) -> int:
    """Drop the term whose loss leaves the best rule, while the quality does not fall."""
    cases, ant, terms, memo = work.cases, work.ant, work.terms, work.memo
    prefixes, suffixes, quality = ant.prefixes, ant.suffixes, prefix_quality(work, length)
    copy(prefixes[0], suffixes[0])
    key, good_prefixes, good_suffixes = _start_key(work) + digest_rule(terms, length), length, 0
    unchanged = length
    while length > 1:
        ant.state[WORK] += length * (len(work.everyone) // 4 + 5 * len(ant.totals))
        slot = slot_of(memo, key)
        if memo.entries[slot, 0] != key:
            for n in range(good_prefixes, length - 1):
                narrow(cases, prefixes[n], terms[n], prefixes[n + 1])
            for n in range(good_suffixes, length - 1):
                narrow(cases, suffixes[n], terms[length - 1 - n], suffixes[n + 1])
            good_prefixes = good_suffixes = length - 1
            best, weakest = -math.inf, 0
            for n in range(length):
                without = set_quality(work, prefixes[n], suffixes[length - 1 - n])
                # Ties go by the term, not its place, so that the answer holds for any order.
                if without > best or (without == best and terms[n] > weakest):
                    best, weakest = without, terms[n]
            memo.entries[slot, 0], memo.entries[slot, 1], memo.scores[slot] = key, weakest, best
        if memo.scores[slot] < quality:
            break
        place = 0
        while terms[place] != memo.entries[slot, 1]:
            place += 1
        length, quality, key = length - 1, memo.scores[slot], key - scramble(terms[place])
        for n in range(place, length):
            terms[n], ant.vertices[n] = terms[n + 1], ant.vertices[n + 1]
        good_prefixes, good_suffixes = min(good_prefixes, place), min(good_suffixes, length - place)
        unchanged = min(unchanged, place)
    for n in range(unchanged, length):
        try_term(work, n, terms[n])
    ant.quality[0] = quality
    return length


@part
def by_function(work: Workspace, length: int) -> int:
    """Keep the terms that the user's pruner leaves true."""
    ant, keep, n_kept = work.ant, work.ant.keep[:length], as_int(0)
    for index in range(length):
        keep[index] = True
    if length:
        call_void(work.parts.pruner, (work, keep))
    for index in range(length):
        if keep[index] and n_kept < index:
            ant.vertices[n_kept] = ant.vertices[index]
            try_term(work, n_kept, work.terms[index])
        n_kept += keep[index]
    ant.quality[0] = prefix_quality(work, n_kept)
    return n_kept


@kernel
def quality_of(rule: Any, keep: np.ndarray) -> float:
    """For a pruner: the quality that `rule` would have with only the terms where `keep` is true."""
    ant, terms, memo, n_leading = rule.ant, rule.terms, rule.memo, as_int(0)
    if len(keep) >= len(terms):
        raise PartError("quality_of takes the pruner's `keep`, or an array of the same length.")
    while n_leading < len(keep) and keep[n_leading]:
        n_leading += 1
    key, is_prefix = 0, True
    for index in range(len(keep)):
        key += scramble(terms[index]) if keep[index] else 0
        is_prefix &= index < n_leading or not keep[index]
    if is_prefix:
        return prefix_quality(rule, n_leading)
    ant.state[WORK] += len(rule.everyone) // 4 + 5 * len(ant.totals)
    key = scramble(key + _start_key(rule))
    slot = slot_of(memo, key)
    if memo.entries[slot, 0] != key:
        covered = ant.prefixes[n_leading]
        for index in range(n_leading + 1, len(keep)):
            if keep[index]:
                narrow(rule.cases, covered, terms[index], ant.suffixes[0])
                covered = ant.suffixes[0]
        memo.entries[slot, 0], memo.scores[slot] = key, set_quality(rule, covered, covered)
    return memo.scores[slot]


PRUNERS = {"greedy": greedy, "backtrack": backtrack, "single_pass": single_pass, "none": keep_all}
