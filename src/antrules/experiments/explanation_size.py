"""How many conditions a person reads to follow one prediction (Otero and Freitas, 2016)."""

from typing import Any

import numpy as np

from antrules.estimators.base import RuleEstimator
from antrules.model.scorecard import Scorecard


def conditions_read(learner: RuleEstimator, X: Any) -> np.ndarray:
    """For each row of `X`, the conditions that explain a fitted learner's prediction.

    In a list they are those of all rules down to the one that decides. Where rules stand alone, as
    in an unordered set or a tree, they are that rule's; the default takes them all. In a scorecard
    they are those of the rules that match.
    """
    model = learner.rules_
    sizes = np.array([rule.size for rule in model.rules], np.float64)
    if isinstance(model, Scorecard):
        return model.matches(X) @ sizes
    read = sizes if getattr(learner, "rules_stand_alone", False) else sizes.cumsum()
    return np.append(read, sizes.sum())[model.apply(X, warn=False)]
