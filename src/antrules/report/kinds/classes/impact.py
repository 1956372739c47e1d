"""Adverse impact: how much less often a group is approved than the most approved one."""

from collections.abc import Mapping

import numpy as np

from antrules.report.shares import Share
from antrules.report.subgroups import UNNAMED_GROUPS
from antrules.stats.estimates import UNKNOWN, Estimate

FOUR_FIFTHS = 0.8
FEWEST_CASES = 30  # for a group to be the reference, or for its ratio to count without its interval


def impact_ratios(approved: Mapping[str, Share]) -> dict[str, Estimate]:
    """Each group's approval rate over the highest, with Katz's interval for a ratio of rates."""
    eligible = [
        share
        for name, share in approved.items()
        if name not in UNNAMED_GROUPS and share.cases >= FEWEST_CASES and share.part
    ]
    if not eligible:
        return dict.fromkeys(approved, UNKNOWN)
    best = max(eligible, key=lambda share: share.part / share.whole)
    highest = best.part / best.whole

    def ratio(share: Share) -> Estimate:
        if share is best:
            return Estimate(1, np.nan, np.nan)
        if not share.part:
            return Estimate(0, 0, share.interval[1] / highest)
        variance = sum((each.whole / each.part - 1) / each.cases for each in (share, best))
        value = share.part / share.whole / highest
        return Estimate.normal(np.log(value), max(variance, 0) ** 0.5).exp()

    return {name: ratio(share) for name, share in approved.items()}


def is_adverse(ratio: Estimate, approved: Share) -> bool:
    return ratio.value < FOUR_FIFTHS and (approved.cases >= FEWEST_CASES or ratio.excludes(1))
