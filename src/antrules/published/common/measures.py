"""How good a rule is (its quality), and how promising a term looks (its heuristic)."""

import math

import numpy as np
from numba import float64, int64
from numba.extending import register_jitable

from antrules.compiled.calls import call_float, part
from antrules.compiled.jit import inlined, subkernel
from antrules.published.common.entropy import x_log_x
from antrules.published.common.functions import Slot

SENSITIVITY_SPECIFICITY, LAPLACE = range(2)
ENTROPY, INFORMATION_GAIN, MAJORITY, NO_HEURISTIC = range(4)
CONFIDENCE, Z = 0.25, 0.6925  # C4.5's pruning confidence, and its normal deviate
MAX_VALUE = 1e12  # of a quality or a heuristic


@register_jitable(_nrt=False, error_model="numpy")  # plain Python can call it too
def pessimistic_errors(n: float, wrong: float) -> float:
    """C4.5's estimate of the errors among `n` new cases, if `wrong` of `n` were seen."""
    if n <= 0:
        return 0.0
    if wrong < 1e-9:
        return n * (1 - math.pow(CONFIDENCE, 1 / n))
    a, square = min(wrong + 0.5, n), Z * Z
    return n * (a + square / 2 + Z * math.sqrt(a * (1 - a / n) + square / 4)) / (n + square)


# The constants below were found best over many tables by Janssen and Fürnkranz (2010).


@part
def accuracy(tp: float, fp: float, fn: float, tn: float) -> float:
    return (tp + tn) / (tp + fp + fn + tn)


@part
def confidence_coverage(tp: float, fp: float, fn: float, tn: float) -> float:
    return tp / (tp + fp) + tp / (tp + fp + fn + tn)


@part
def cost(tp: float, fp: float, fn: float, tn: float) -> float:
    return 0.437 * tp - 0.563 * fp


@part
def f_measure(tp: float, fp: float, fn: float, tn: float) -> float:
    return 2 * tp / (2 * tp + fp + fn)


@part
def f_half(tp: float, fp: float, fn: float, tn: float) -> float:
    return 1.25 * tp / (1.25 * tp + fp + 0.25 * fn)


@part
def jaccard(tp: float, fp: float, fn: float, tn: float) -> float:
    return tp / (tp + fp + fn)


@part
def klosgen(tp: float, fp: float, fn: float, tn: float) -> float:
    total = tp + fp + fn + tn
    return math.pow((tp + fp) / total, 0.4323) * (tp / (tp + fp) - (tp + fn) / total)


@part
def m_estimate(tp: float, fp: float, fn: float, tn: float) -> float:
    return (tp + 22.466 * (tp + fn) / (tp + fp + fn + tn)) / (tp + fp + 22.466)


@part
def pessimistic(tp: float, fp: float, fn: float, tn: float) -> float:
    return 1 - pessimistic_errors(tp + fp, fp) / (tp + fp)


@part
def relative_cost(tp: float, fp: float, fn: float, tn: float) -> float:
    return 0.342 * tp / (tp + fn) - 0.658 * fp / (fp + tn)


QUALITY = Slot(
    "quality",
    "take the four numbers (tp, fp, fn, tn) and return a number",
    float64(float64, float64, float64, float64),
    {
        "sensitivity_specificity": SENSITIVITY_SPECIFICITY,
        "laplace": LAPLACE,
        "accuracy": accuracy,
        "confidence_coverage": confidence_coverage,
        "cost": cost,
        "f_half": f_half,
        "f_measure": f_measure,
        "jaccard": jaccard,
        "klosgen": klosgen,
        "m_estimate": m_estimate,
        "pessimistic": pessimistic,
        "relative_cost": relative_cost,
    },
)
HEURISTIC = Slot(
    "heuristic",
    "take (counts, totals, label) and return a number",
    float64(float64[::1], float64[::1], int64),
    {
        "entropy": ENTROPY,
        "information_gain": INFORMATION_GAIN,
        "majority": MAJORITY,
        "none": NO_HEURISTIC,
    },
)


@subkernel
def bounded(value: float) -> float:
    """Any function's result as a finite number. 0/0 is 0."""
    return 0.0 if math.isnan(value) else max(min(value, MAX_VALUE), -MAX_VALUE)


@inlined
def quality_for(
    measure: int, hits: float, covered: float, in_class: float, total: float, n_classes: int
) -> float:
    """The quality of a rule that covers `covered` of `total` cases, `hits` of its `in_class`."""
    fp, fn = max(covered - hits, 0.0), max(in_class - hits, 0.0)
    tn = total - covered - fn
    tn = tn if tn > 1e-12 * total else 0.0
    if measure == LAPLACE:
        return (hits + 1) / (hits + fp + n_classes)
    if measure == SENSITIVITY_SPECIFICITY:
        return bounded(hits * tn / ((hits + fn) * (tn + fp)))
    return bounded(call_float(measure, (hits, fp, fn, tn)))


@subkernel
def term_heuristic(measure: int, counts: np.ndarray, totals: np.ndarray, label: int) -> float:
    """From the class counts of a term's cases, and of all the cases. 0 if it has none.

    `label` is the class that the rule is for; -1 means the commonest among the term's cases.
    """
    inside, most, commonest = 0.0, 0.0, 0
    for index in range(len(counts)):
        inside += counts[index]
        commonest = index if counts[index] > most else commonest
        most = max(most, counts[index])
    if inside <= 0:
        return 0.0
    value, label = 1.0, commonest if label < 0 else label
    if measure == MAJORITY:
        value = counts[label] / inside
    elif measure <= INFORMATION_GAIN:
        logs = 0.0
        for count in counts:
            logs += x_log_x(count)
        n_entropy = x_log_x(inside) - logs
        if measure == ENTROPY:
            value = math.log2(len(counts)) - n_entropy / inside
        else:
            total = 0.0
            for index in range(len(counts)):
                total += totals[index]
                n_entropy += x_log_x(totals[index]) - x_log_x(totals[index] - counts[index])
            value = (x_log_x(total) - x_log_x(total - inside) - n_entropy) / total
    elif measure != NO_HEURISTIC:
        value = bounded(call_float(measure, (counts, totals, label)))
    return value if value > 1e-12 else 0.0
