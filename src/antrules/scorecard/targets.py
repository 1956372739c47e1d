"""What the search is fitted to: the real targets, less the part that a teacher takes for noise."""

import math
from dataclasses import dataclass, field

import numpy as np

from antrules.compiled.job import Job
from antrules.scorecard import tuning
from antrules.scorecard.blocks import in_nats
from antrules.scorecard.columns import Columns
from antrules.scorecard.grouping import effects_of
from antrules.scorecard.teacher import Lesson, Shapes, teach
from antrules.scorecard.totals import Totals
from antrules.stats.losses import Loss


@dataclass
class Targets:
    """How far the real targets of one total are mixed with a teacher's predictions."""

    relevance: np.ndarray  # by column, the probability that it matters
    is_taught: bool = False
    teachers_residuals: np.ndarray | None = None
    real_share: float = 1.0
    # The part of each residual that put its category in one group rather than another. It never
    # counts, or every group would seem further from the others than it is.
    luck: np.ndarray | None = None
    _noises: dict[float, np.ndarray] = field(default_factory=dict, init=False)  # by real share

    def soften(self, loss: Loss, least_share: float = 0.0) -> Loss:
        """Once the teacher and the groups are settled."""
        share, noise = max(self.real_share, least_share), self.luck
        if self.teachers_residuals is not None and share < 1:
            if share not in self._noises:
                luck = 0 if noise is None else share * noise
                self._noises[share] = (1 - share) * self.teachers_residuals + luck
            noise = self._noises[share]
        return loss if noise is None else loss.without_noise(noise)

    def learn_from(self, loss: Loss, totals: np.ndarray, pricing: tuning.Pricing, job: Job) -> None:
        """Take these totals for the teacher's. The more they explain, the less they count."""
        curvature = in_nats(loss, totals, job)[1]
        explained = curvature @ np.square(totals - curvature @ totals / curvature.sum()) / 2
        self.real_share = min(
            1.0, math.sqrt(pricing.least_real_share**2 + pricing.trust * explained)
        )
        self.is_taught = True
        if self.real_share < 1:
            self.teachers_residuals = loss.residuals(totals)


def run_teachers(columns: Columns, totals: Totals, targets: list[Targets], job: Job) -> bool:
    """Fit the `totals`, and say whether there is any signal."""
    taught = np.flatnonzero(~columns.has_many_values | (len(totals) > 1))
    priors = totals.pricing.priors
    bins, shapes = columns.cells.bins[taught], Shapes.of(columns, taught, priors.follows_values)

    def lesson_of(output: int, priors: tuning.Priors) -> Lesson | None:
        loss, values = totals.loss(output), totals.values[output]
        return teach(bins, shapes, len(totals), loss, values, priors, job)

    # The signal is tested once. Of many classes, one may seem to have it by luck.
    strict = priors._replace(least_evidence=priors.least_evidence + math.log(len(totals)))
    untested = priors._replace(least_evidence=-np.inf, shuffles=0)
    tried = ((output, lesson_of(output, strict)) for output in range(len(totals)) if len(taught))
    if not (found := next(((output, lesson) for output, lesson in tried if lesson), None)):
        return False
    for output in np.roll(np.arange(len(totals)), -found[0]).tolist():
        if lesson := found[1] if output == found[0] else lesson_of(output, untested):
            totals.set(output, lesson.totals)
            targets[output].relevance[taught] = lesson.relevance
    return True


def group_values(
    columns: Columns, totals: Totals, targets: Targets, least_price: float, part: float, job: Job
) -> None:
    """For one total: group each column of many values, and add their effects to it.

    A value is named only if it gains the `least_price` and that `part` of what there is to explain.
    """
    for column in np.flatnonzero(columns.has_many_values).tolist():
        codes, loss, values = columns.codes(column), totals.loss(0), totals.values[0]
        if effects := effects_of(codes, loss, values, job):
            values = values + effects.means[codes]
            totals.set(0, values)
            price = least_price + part / loss.dispersion(values)
            columns.regroup(column, codes, effects.groups(price))
            luck = effects.luck[codes] * loss.derivatives(values)[1]
            targets.luck = luck if targets.luck is None else targets.luck + luck
            targets.relevance[column] = 1
