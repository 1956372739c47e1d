import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from antrules.model.inspection.scores import score_classes, tally


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 12), st.booleans())
def test_scores_agree_with_scikit_learn(seed, k, n_outcomes, weighted):
    random = np.random.default_rng(seed)
    truth, met = random.integers(k, size=25), random.integers(n_outcomes, size=25)
    predicted = random.integers(k, size=n_outcomes)
    confidence = random.integers(4, size=(n_outcomes, k)) / 4  # full of ties
    weights = random.random(25) if weighted else None
    scores = score_classes(tally(met, truth, weights, (n_outcomes, k)), predicted, confidence)

    said, common = predicted[met], {"sample_weight": weights}
    confusion = metrics.confusion_matrix(truth, said, labels=range(k), **common)
    assert scores.confusion == pytest.approx(confusion)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, said, **common))
    for label in np.unique(truth):
        pair = truth == label, confidence[met, label]
        assert scores.recall[label] == pytest.approx(
            confusion[label, label] / confusion[label].sum()
        )
        assert scores.roc_auc[label] == pytest.approx(metrics.roc_auc_score(*pair, **common))
        assert scores.pr_auc[label] == pytest.approx(
            metrics.average_precision_score(*pair, **common)
        )


def test_figures_that_the_rows_cannot_give_are_nan():
    scores = score_classes(np.array([[3.0, 0]]), np.array([0]), np.array([[0.9, 0.1]]))
    assert scores.accuracy == 1
    assert np.isnan([*scores.roc_auc, *scores.pr_auc, scores.recall[1]]).all()
