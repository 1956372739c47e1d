"""From rows to a list: imitate a teacher, unless a list explains the real targets as well."""

import math
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

import numpy as np

from antrules.colony import tuning
from antrules.colony.context import SearchContext
from antrules.colony.engine.search import Search, Solution
from antrules.colony.objectives import Objective, Utility
from antrules.colony.teachers import Teacher
from antrules.colony.zooming import zoomed

_MOST_PROBED = 150_000  # rows times classes, if those are many; no quick search finds such a list


@dataclass(frozen=True)
class Learned:
    found: Solution
    utility: Utility
    context: SearchContext  # of the real rows, in the bins that the list refers to
    search: Search


def learn(real: SearchContext, objective: Objective) -> Learned:
    job, teacher = real.problem.job, None
    if real.options.teacher:  # a teacher begins on one thread, so another lays out the rows
        teacher, _ = job.gather(partial(objective.teacher, job), lambda: real.features)
    if teacher is not None and teacher.is_informed and teacher.error >= tuning.CLEAN:
        learned = _searched_in_noise(real, objective, teacher)
    else:
        learned = _searched(real, objective, teacher)
    return replace(learned, found=learned.search.with_support(learned.found))


def _searched_in_noise(real: SearchContext, objective: Objective, teacher: Teacher) -> Learned:
    """If even a long imitation falls short of the teacher, the truth is no list."""
    imitation = _imitation(real, objective, teacher)
    if len(rules := imitation.found.rules) > tuning.MANY_RULES:
        shortfall = teacher.log_loss_of(real.deciding(rules)) - teacher.log_loss
        if shortfall > tuning.SHORTFALL_NATS:
            return imitation
    exact = _exact_list(real, objective, teacher)
    return imitation if exact is None else _zoomed(exact)


def _searched(real: SearchContext, objective: Objective, teacher: Teacher | None) -> Learned:
    """With threads to spare, the usual search starts before it is known to be needed."""
    is_exact = Event()

    def exact() -> Learned | None:
        if teacher is None or (learned := _exact_list(real, objective, teacher)) is None:
            return None
        is_exact.set()
        return _zoomed(learned)

    def usual() -> Learned | None:
        if is_exact.is_set():
            return None
        if teacher is not None and teacher.is_informed:
            return _imitation(real, objective, teacher, is_exact)
        search = real.search(utility := objective.observed(), is_exact)
        found = search.run(real.budget(utility), random_start=True)
        return None if is_exact.is_set() else _zoomed(Learned(found, utility, real, search))

    first, second = real.problem.job.gather(exact, usual)
    return first or second


def _imitation(
    real: SearchContext, objective: Objective, teacher: Teacher, abandoned: Event | None = None
) -> Learned:
    context = real.taught(teacher.soft_labels.bins)
    distil = partial(objective.distilled, teacher.soft_labels)
    utility, _ = real.problem.job.gather(distil, lambda: context.features)
    search = context.search(utility, abandoned)
    # From few real rows, the teacher's own error dwarfs what a long search would mend.
    share = min(len(real.support) / tuning.WORTH_FULL_SEARCH, 1) ** tuning.SEARCH_GROWTH
    return Learned(search.run(share * context.budget(utility)), utility, real, search)


def _exact_list(real: SearchContext, objective: Objective, teacher: Teacher) -> Learned | None:
    """A list of the real targets, if it promises to do as well on new rows as the teacher."""
    if real.rows.n_classes > 10 and real.bins.shape[1] * real.rows.n_classes > _MOST_PROBED:
        return None
    search = real.search(utility := objective.exact(teacher.soft_labels))

    def is_as_good(found: Solution) -> bool:
        loss = teacher.log_loss_of(real.deciding(found.rules))
        # Choosing rules by these rows flatters them: by their size in nats, or less without noise.
        optimism = min(found.nats, tuning.OPTIMISM * math.sqrt(found.nats * loss))
        # To one rule without a mistake, no teacher has anything to add.
        are_flawless = found.regret == 0 and (teacher.error == 0 or len(found.rules) == 2)
        return len(found.rules) > 1 and (loss + optimism <= teacher.log_loss or are_flawless)

    quick = _sharpened(Learned(search.run(0, random_start=True), utility, real, search))
    found, real, search = quick.found, quick.context, quick.search
    if not (teacher.error < tuning.CLEAN or not teacher.is_informed or is_as_good(found)):
        return None
    budget = real.budget(utility)
    extra = min(tuning.EXACT_EXTRA * budget, tuning.MOST_EXTRA * real.options.effort)
    found = search.run(budget + extra, found.rules)
    return Learned(found, utility, real, search) if is_as_good(found) else None


def _sharpened(quick: Learned) -> Learned:
    """On finer bins, if a short list's mistakes are mostly those of its coarse thresholds."""
    found, context = quick.found, quick.context
    if (
        len(found.rules) > tuning.FEW_RULES
        or not 0 < found.regret < tuning.CLEAN * quick.search.stake
    ):
        return quick
    closer, moved = zoomed(context.rows, found.rules)
    context = replace(context, rows=closer, bins=closer.bins)
    search = context.search(quick.utility)
    finer = search.run(0, moved)
    return (
        Learned(finer, quick.utility, context, search) if finer.regret < found.regret / 3 else quick
    )


def _zoomed(learned: Learned) -> Learned:
    """A list that explains the real targets deserves exact thresholds."""
    first = learned.search
    for _ in range(2):
        context = learned.context
        closer, moved = zoomed(context.rows, learned.found.rules)
        if np.array_equal(closer.n_bins, context.rows.n_bins):
            break
        context = replace(context, rows=closer, bins=closer.bins)
        search = context.search(learned.utility)
        found = search.resume(search.run(0, moved), search.work + first.work / 4)
        learned = Learned(found, learned.utility, context, replace(first, editor=search.editor))
    return learned
