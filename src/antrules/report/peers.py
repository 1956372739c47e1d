"""A linear model and boosted trees on the same rows, to show what readable rules give up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.identifiers import is_identifier
from antrules.frames.table import Table
from antrules.model.goal import Goal
from antrules.model.inspection.challenging import Paired, paired
from antrules.model.kinds.measures import Predictions
from antrules.report.performance import Decisions
from antrules.report.sampling import at_most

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
    paired: Paired  # with the reported model as the champion


@dataclass(frozen=True)
class Peers(ABC):
    """How the two are fitted and judged for one kind of target."""

    training: Cases
    goal: Goal
    event: int | None

    linear_name: ClassVar[str]

    @property
    @abstractmethod
    def measure(self) -> str:
        """One that is fair to a peer, which is given no costs or floors."""

    @abstractmethod
    def models(self, boosting: dict[str, Any]) -> tuple[BaseEstimator, BaseEstimator]:
        """A linear model, and boosted trees with about these parameters."""

    def fit(self, model: BaseEstimator, X: Any) -> None:
        model.fit(X, self.training.y, sample_weight=self.training.weights)

    def predictions(self, model: BaseEstimator, X: Any) -> Predictions:
        return Predictions(np.arange(X.shape[0]), model.predict(X))

    def judged(self, name: str, size: str, theirs: Decisions, ours: Decisions) -> Peer:
        compared = paired(self.measure, ours.said, theirs.said, ours.cases, self.goal, self.event)
        figures = theirs.figures(self.goal, self.event)
        return Peer(name, size, len(self.training.y), figures, compared)


def peer_fits(peers: Peers, ours: Decisions, left_out: Collection[str]) -> list[Callable[[], Peer]]:
    """The linear model's and the boosted trees', which may run side by side."""
    training, test = peers.training.take(at_most(MOST_ROWS, len(peers.training.y))), ours.cases
    if training.n_classes > MOST_CLASSES or not _varies(training):
        return []
    X, X_test, is_coded = _matrices(training.table, test.table, left_out)
    if not len(is_coded):
        return []
    if training.weights is not None:
        training = replace(training, weights=training.weights / training.weights.mean())
    peers = replace(peers, training=training)
    linear, boosted = peers.models(_boosting(len(training.y), is_coded))

    def fitted(model: BaseEstimator, encoder: Any) -> Decisions:
        # Their own threads would stall badly on a busy machine, and could change the rounding.
        with threadpool_limits(1, "openmp"):
            peers.fit(model, encoder.fit_transform(X))
            return Decisions(peers.predictions(model, encoder.transform(X_test)), test)

    def linear_peer() -> Peer:
        theirs = fitted(linear, _encoder(is_coded))
        return peers.judged(peers.linear_name, f"{linear.coef_.size:,} coefficients", theirs, ours)

    def boosted_peer() -> Peer:
        theirs = fitted(boosted, _binner(X, boosted.max_bins))
        n_trees = boosted.n_iter_ * boosted.n_trees_per_iteration_
        return peers.judged("Boosted trees", f"{n_trees:,} trees", theirs, ours)

    return [linear_peer, boosted_peer]


def _varies(cases: Cases) -> bool:
    """Whether there is anything to learn: the outcomes differ, and not all amount to nothing."""
    return bool((cases.y != cases.y[0]).any() and cases.coding.summary(cases.y).any())


def _encoder(is_coded: np.ndarray) -> ColumnTransformer:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    return make_column_transformer(
        (numbers, ~is_coded), (OneHotEncoder(handle_unknown="ignore"), is_coded)
    )


def _binner(X: np.ndarray, n_bins: int) -> FunctionTransformer:
    """The trees would bin the numbers themselves, but with weights they sort once for each bin."""
    edges = {}
    for position, values in enumerate(X.T):
        known = np.sort(values[~np.isnan(values)])
        if np.count_nonzero(np.diff(known)) >= n_bins:
            levels = np.linspace(0, 100, n_bins + 1)[1:-1]
            edges[position] = np.percentile(known, levels, method="averaged_inverted_cdf")

    def binned(rows: np.ndarray) -> np.ndarray:
        bins = rows.copy(order="F")
        for position, cuts in edges.items():
            values = rows[:, position]
            bins[:, position] = np.where(np.isnan(values), np.nan, cuts.searchsorted(values))
        return bins

    return FunctionTransformer(binned)


def _boosting(n_rows: int, is_coded: np.ndarray) -> dict[str, Any]:
    # scikit-learn's defaults overfit a small table, which would flatter the rules.
    is_small = n_rows < _SMALL_TABLE_ROWS
    return {
        "categorical_features": is_coded,
        "learning_rate": 0.05 if is_small else 0.1,
        "max_leaf_nodes": 8 if is_small else 31,
        "max_iter": 150,
        "early_stopping": not is_small,
        "random_state": 0,
    }


def _matrices(
    table: Table, test: Table, left_out: Collection[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both tables as numbers, and which of the columns are codes of categories."""
    columns, test_columns, is_coded = [], [], []
    for position, name in enumerate(table.names):
        if name in left_out or name not in test.positions:
            continue
        pair = table.cells(position), test.cells(test.positions[name])
        if pair[0].is_coded != pair[1].is_coded or is_identifier(name, pair[0]):
            continue
        first, second = _codes(*pair) if pair[0].is_coded else map(_numbers, pair)
        known = first[~np.isnan(first)]
        if len(known) and (np.ptp(known) or len(known) < len(first)):
            columns.append(first)
            test_columns.append(second)
            is_coded.append(pair[0].is_coded)
    return np.array(columns).T, np.array(test_columns).T, np.array(is_coded, bool)


def _numbers(cells: Cells) -> np.ndarray:
    values = cells.values.astype("M8[s]") if cells.values.dtype.kind == "M" else cells.values
    numbers = values.astype(np.float64)
    return np.where(cells.missing() | ~(np.abs(numbers) < 1e100), np.nan, numbers)


def _codes(training: Cells, test: Cells) -> list[np.ndarray]:
    """0 is missing, and 1 is any value that is rare in the training rows."""
    rows = np.bincount(training.values[training.values >= 0], minlength=len(training.categories))
    common = [code for code in np.argsort(-rows, kind="stable")[:MOST_CATEGORIES] if rows[code] > 1]
    index = {training.categories[code]: place for place, code in enumerate(common, 2)}
    return [
        np.array([*(index.get(value, 1) for value in cells.categories), 0.0])[cells.values]
        for cells in (training, test)
    ]
