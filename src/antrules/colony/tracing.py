"""The record of a search, for plots."""

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony.learning import Learned
from antrules.frames.columns import Target
from antrules.trace import Attribute, Run, Snapshot, Trace, moments


def trace_of(learned: Learned | None, rows: CoarseCases, target: Target) -> Trace:
    """Pheromone lies on each column once for each candidate, so those are its values."""
    labels = tuple(map(str, target.classes))
    if learned is not None and learned.utility.is_graded:
        named = [f" {label}" for label in labels] or [""]
        labels = tuple(f"{row.max():.3g}{named[row.argmax()]}" for row in learned.utility.scores)
    attributes = tuple(Attribute(bins.column.name, labels) for bins in rows.columns)
    if learned is None or not (history := learned.search.history):
        return Trace(attributes, ())
    losses, levels = zip(*history, strict=True)
    levels = (np.ones_like(levels[0]), *levels)
    snapshots = tuple(Snapshot(at, tuple(levels[at].T)) for at in moments(len(losses)))
    run = Run(learned.search.ants, -np.minimum.accumulate(losses), None, snapshots)
    return Trace(attributes, (run,), "minus the loss (regret plus size)")
