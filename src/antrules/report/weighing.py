"""How much evidence the weights of some rows are, for the sake of intervals."""

from dataclasses import replace

import numpy as np

from antrules.estimators.evidence import as_evidence
from antrules.frames.cases import Cases
from antrules.frames.weights import read_weights


def weighed(cases: Cases) -> Cases:
    """With their weights read. Those count further cases only where a learner takes them to."""
    if cases.weights is None:
        return cases
    weights = read_weights(cases.weights, len(cases.y))
    as_read, _, _ = as_evidence(cases.weighted(weights))
    is_sample = as_read.table.n_rows <= int(np.count_nonzero(cases.weights))
    return replace(cases, weights=weights, is_sample=is_sample)
