"""What all learners share: scikit-learn's contract, on top of a fitted model."""

import inspect
import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import cpu_count
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from antrules.constraints.payoffs import recorded_weights
from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.parameters import StrOptions, check_parameters
from antrules.frames.cases import Cases
from antrules.frames.codings import AMOUNTS, CLASSES, Coding
from antrules.frames.dask_frames import is_dask_frame
from antrules.frames.identifiers import identifier_warning
from antrules.frames.labels import label_array
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection.cautions import cautions


class RuleEstimator(BaseEstimator):
    """A learner supplies its parameters and `_learn`. Predictions all go through `rules_`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }
    _further_advice: ClassVar[str] = ""  # added to the warning that no rule was found
    _is_list: ClassVar[bool] = True  # or else a scorecard
    _coding: ClassVar[Coding]

    rules_: Any

    def _learn(self, training: Cases) -> Model:
        """Search the rows. The model is counted afterwards unless it already has counts."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        """All that can be refused without seeing the rows."""
        check_parameters(self)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn `rules_` from a frame or array, its target, and perhaps each row's weight."""
        self._check_call(y)
        if is_dask_frame(X):
            raise AntrulesError(
                f"{type(self).__name__} needs all its rows in memory, and X is a Dask DataFrame. "
                "Use a Colony or Scorecard learner, or first compute X and y, or a sample of them."
            )
        training = self._read(X, y, sample_weight)
        model = self._learn(training)
        if model.counts is None:
            model = model.with_counts(model.count(training.table, training.y, training.weights))
        self._adopt(with_learned_rows(model, training, training.table.n_rows), training)
        return self

    def _check_call(self, y: Any) -> None:
        self._check_parameters()
        if y is None:
            name = type(self).__name__
            raise AntrulesError(f"{name} requires y to be passed, but the target y is None.")

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Cases:
        if getattr(y, "shape", ())[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected."
            warn_user(DataConversionWarning(message))
        return Cases.of(X, y, sample_weight, self._coding_for(y))

    def _coding_for(self, y: Any) -> Coding:
        return self._coding

    def _adopt(self, model: Model, training: Cases) -> None:
        """Set the fitted attributes. `training` may be only a sample of the rows."""
        table = training.table
        self.rules_ = model
        self.n_features_in_ = len(table.names)
        self.__dict__.pop("feature_names_in_", None)
        if table.named:
            self.feature_names_in_ = np.array(table.names, dtype=object)
        if warning := identifier_warning(model.columns, table):
            warn_user(warning)
        for caution in cautions(model, table, training.y):
            warn_user(caution)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label or amount."""
        table = self._table(X)
        return self.rules_.predict(table)

    @available_if(lambda self: self._is_list)
    def apply(self, X: Any) -> np.ndarray:
        """The index of the rule that decides each row; `len(rules_)` for the default."""
        table = self._table(X)
        return self.rules_.apply(table)

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        if is_dask_frame(X):
            return X
        table = Table.of(X)
        if not table.named and len(table.names) != self.n_features_in_:
            raise AntrulesError(
                f"X has {len(table.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class RuleClassifier(ClassifierMixin, RuleEstimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }
    _coding = CLASSES

    def _adopt(self, model: Model, training: Cases) -> None:
        class_weight = getattr(self, "class_weight", None)  # a user's own learner need not have it
        factors = recorded_weights(training, class_weight, np.array(model.overall))
        if factors != model.goal.class_weight:
            model = replace(model, goal=replace(model.goal, class_weight=factors))
        super()._adopt(model, training)
        self.classes_ = label_array(model.target.classes)
        if warning := self._one_label_warning():
            warn_user(warning)

    @property
    def _ranks_rows(self) -> bool:
        """Whether rules are also sought for telling risks apart, where the label is the same."""
        return not self._is_list

    def _one_label_warning(self) -> str | None:
        model = self.rules_
        is_used = model.kind.rows(model.counts)[model.partition] > 0
        labels = {model.target.classes[at] for at in model.partition_classes[is_used]}
        if len(labels) > 1 or np.count_nonzero(model.overall) < 2:
            return None
        (label,) = labels
        share = model.overall[model.target.classes.index(label)] / sum(model.overall)
        right = f"{label!r}, which is right for {share:.1%} of the rows"
        finding = f"No rule beats always predicting {right}."
        if not len(model) and self._ranks_rows and not model.goal.min_recall:
            return f"The rows support no rule: no column tells the classes apart. {finding}"
        if len(model) and self._ranks_rows:
            finding = f"The rules rank the rows by risk, but each is predicted {right}."
        if model.goal.min_recall:
            return (
                f"Every row is predicted {label!r}: no stricter cut can be trusted to reach "
                "min_recall on new rows. Lower it, or raise detail."
            )
        return (
            f"{finding} To find a rare class, try class_weight='balanced' "
            f"(--class-weight balanced).{self._further_advice}"
        )

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probabilities, with one column for each of `classes_`."""
        table = self._table(X)
        return self.rules_.predict_proba(table)


class RuleRegressor(RegressorMixin, RuleEstimator):
    _coding = AMOUNTS

    def _adopt(self, model: Model, training: Cases) -> None:
        super()._adopt(model, training)
        if not len(model) and np.ptp(training.coding.summary(training.y)) > 0:
            warn_user(
                "The rows support no rule: no column tells the amounts apart beyond chance, so "
                "every row is predicted the same."
            )


def warn_user(warning: Warning | str) -> None:
    """As from the user's own call, however deep a learner's classes lie below it."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("antrules."):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, AntrulesWarning, stacklevel=level)


def with_learned_rows(model: Model, rows: Cases, n_listed: int) -> Model:
    """Whole weights count rows. Others leave the number that the table lists."""
    are_frequencies = rows.weights is None or not (rows.weights % 1).any()
    return replace(model, learned_rows=round(model.n_rows) if are_frequencies else n_listed)


def seed_of(random_state: Any) -> int:
    """One number from which every stream of a fit derives. NumPy's global state is not touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, -1 every allowed core, -2 all but one."""
    if n_jobs is None or n_jobs >= 0:
        return n_jobs or 1
    return max(1, cpu_count() + 1 + n_jobs)
