"""A regressor's prediction interval, from errors like those that it will make on new rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from antrules.constraints.problem import Problem, Search
from antrules.model.intervals import calibrated
from antrules.model.rule_list import RuleList

FREEDOM = 3  # parameters that a condition is worth: its column, its threshold and its effect
LIST_FREEDOM = 2.3  # in a list, a rule's conditions share one effect
LEAST_ROWS = 3  # for each such parameter; with fewer, training errors say too little


def fit_with_interval(search: Search, problem: Problem) -> Any:
    """The model that `search` finds, with its interval."""
    model, sample = search(problem), problem.sample
    multiplies = getattr(model, "multiplies", False)
    actual, n_rows = sample.y, sample.class_totals().sum()
    freedom = LIST_FREEDOM if isinstance(model, RuleList) else FREEDOM
    n_parameters = freedom * (model.n_conditions - problem.constraints.pinned.n_conditions)
    predicted = model.predict_table(sample.table, warn=False).astype(np.float64)
    if n_rows >= LEAST_ROWS * n_parameters:
        # Akaike's final prediction error, which spares the time of further fits.
        growth = np.sqrt((n_rows + n_parameters) / (n_rows - n_parameters))
        actual = actual + (growth - 1) * (actual - predicted)
        actual = np.maximum(actual, 0) if multiplies else actual
    else:
        for held_out, part in problem.folds():
            predicted[held_out] = search(part).predict_table(sample.table, warn=False)[held_out]
    return replace(
        model, interval=calibrated(predicted, actual, sample.weights, multiplies=multiplies)
    )
