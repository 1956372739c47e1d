"""A linear model and boosted trees on the same rows, to show what readable rules give up."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from antrules.experiments.data import Truth
from antrules.experiments.predictions import Predictions
from antrules.frames.cells import Cells
from antrules.frames.identifiers import is_identifier
from antrules.frames.table import Table
from antrules.model.goal import Goal
from antrules.report.performance import Decisions
from antrules.report.ranking import Ranking

MOST_ROWS = 100_000
MOST_CLASSES = 12  # boosting grows one tree a round for each
MOST_CATEGORIES = 50  # the rarer ones count as one
_SMALL_TABLE_ROWS = 10_000


@dataclass(frozen=True)
class Peer:
    name: str
    size: str
    n_rows: int  # that it learned from
    figures: dict[str, float]  # on the test rows, by measure
    ranking: Ranking | None


def fit_peers(
    tables: tuple[Table, Table],
    truths: tuple[Truth, Truth],
    left_out: Collection[str],
    goal: Goal,
    event: int | None,
) -> tuple[Peer, ...]:
    """Both pairs are of the training rows and the test rows. Only the former are learned from."""
    (table, test_table), (training, test) = tables, truths
    if table.n_rows > MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(table.n_rows, MOST_ROWS, replace=False))
        table, training = table.take(rows), training.take(rows)
    X, X_test, is_coded = _matrices(table, test_table, left_out)
    if len(training.classes) > MOST_CLASSES or not np.ptp(training.values) or not len(is_coded):
        return ()
    weights = None if training.weights is None else training.weights / training.weights.mean()
    linear, boosted = _linear(training, is_coded), _boosted(training, is_coded, goal)
    # On tables of this size, more threads gain little, and stall badly on a busy machine.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        linear.fit(X, training.values, **{f"{linear.steps[-1][0]}__sample_weight": weights})
        boosted.fit(X, training.values, sample_weight=weights)
        classes = test.classes
        said = [_predictions(model, X_test, len(classes)) for model in (linear, boosted)]
    names = [f"{'Logistic' if classes else 'Linear'} regression", "Boosted trees"]
    n_trees = boosted.n_iter_ * boosted.n_trees_per_iteration_
    sizes = [f"{linear[-1].coef_.size:,} coefficients", f"{n_trees:,} trees"]
    return tuple(
        Peer(
            name,
            size,
            table.n_rows,
            own.scores(test, goal).summary(event),
            None if event is None else Decisions(own, test).ranking(event),
        )
        for name, size, own in zip(names, sizes, said, strict=True)
    )


def _predictions(model: Any, X: np.ndarray, n_classes: int) -> Predictions:
    """In one pass over the rows, as boosted trees are slow to predict."""
    if not n_classes:
        return Predictions(np.arange(len(X)), model.predict(X))
    confidence = np.zeros((len(X), n_classes))
    confidence[:, model.classes_] = model.predict_proba(X)
    return Predictions(np.arange(len(X)), confidence.argmax(axis=1), confidence)


def _linear(training: Truth, is_coded: np.ndarray) -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    encoder = make_column_transformer(
        (numbers, ~is_coded), (OneHotEncoder(handle_unknown="ignore"), is_coded)
    )
    return make_pipeline(encoder, LogisticRegression(max_iter=300) if training.classes else Ridge())


def _boosted(training: Truth, is_coded: np.ndarray, goal: Goal) -> Any:
    # scikit-learn's defaults overfit a small table, which would flatter the rules.
    is_small = len(training.values) < _SMALL_TABLE_ROWS
    settings: dict[str, Any] = {
        "categorical_features": is_coded,
        "learning_rate": 0.05 if is_small else 0.1,
        "max_leaf_nodes": 8 if is_small else 31,
        "max_iter": 150,
        "early_stopping": not is_small and (not training.classes or _fewest_rows(training) >= 20),
        "random_state": 0,
    }
    if training.classes:
        return HistGradientBoostingClassifier(**settings)
    is_loss = goal.objective in ("absolute_error", "quantile")
    loss = goal.objective if is_loss else "squared_error"
    return HistGradientBoostingRegressor(loss=loss, quantile=goal.quantile, **settings)


def _fewest_rows(training: Truth) -> int:
    return int(np.unique(training.values, return_counts=True)[1].min())


def _matrices(
    table: Table, test: Table, left_out: Collection[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both tables as numbers, and which of the columns are codes of categories."""
    own, others, is_coded = [], [], []
    for position, name in enumerate(table.names):
        if name in left_out or name not in test.positions:
            continue
        pair = table.cells(position), test.cells(test.positions[name])
        if pair[0].is_coded != pair[1].is_coded or is_identifier(name, pair[0]):
            continue
        first, second = _codes(*pair) if pair[0].is_coded else map(_numbers, pair)
        known = first[~np.isnan(first)]
        if len(known) and (np.ptp(known) or len(known) < len(first)):
            own.append(first)
            others.append(second)
            is_coded.append(pair[0].is_coded)
    return np.array(own).T, np.array(others).T, np.array(is_coded, bool)


def _numbers(cells: Cells) -> np.ndarray:
    values = cells.values.astype("M8[s]") if cells.values.dtype.kind == "M" else cells.values
    numbers = values.astype(np.float64)
    return np.where(cells.missing() | ~(np.abs(numbers) < 1e100), np.nan, numbers)


def _codes(own: Cells, other: Cells) -> list[np.ndarray]:
    """0 is missing, and 1 is any value that is rare in the training rows."""
    rows = np.bincount(own.values[own.values >= 0], minlength=len(own.categories))
    common = [code for code in np.argsort(-rows, kind="stable")[:MOST_CATEGORIES] if rows[code] > 1]
    index = {own.categories[code]: place for place, code in enumerate(common, 2)}
    return [
        np.array([*(index.get(value, 1) for value in cells.categories), 0.0])[cells.values]
        for cells in (own, other)
    ]
