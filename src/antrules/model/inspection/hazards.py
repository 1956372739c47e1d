"""The rows of a scorecard as its loss takes them."""

from antrules.frames.passes import Passes
from antrules.model.base import Model


def with_baseline_held(model: Model, passes: Passes) -> Passes:
    return model.kind.as_fitted(model, passes)
