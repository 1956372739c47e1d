"""The workbench as a notebook's widget."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
from sklearn.base import clone

from antrules.errors import AntrulesError
from antrules.estimators.base import RuleEstimator
from antrules.experiments.data import Dataset
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.workbench.assets import asset, module
from antrules.workbench.draft import Editable
from antrules.workbench.rows import Rows
from antrules.workbench.session import Session
from antrules.workbench.workbench import Workbench


class Editor(anywidget.AnyWidget):
    """The workbench in a notebook's cell. `model` is always the model that it shows."""

    _esm = module()
    _css = asset("workbench.css")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.on_msg(self._answer)

    @property
    def model(self) -> Editable:
        return self.workbench.session.model

    def _answer(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self.send({"id": message["id"], "reply": self.workbench.answer(message["request"])})


def edit(
    model: RuleEstimator | Editable,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    history: str | os.PathLike[str] | None = None,
) -> Editor:
    """Open the workbench in a notebook, to change a model and see at once what that costs.

    Parameters
    ----------
    model : RuleList, Scorecard or estimator
        An estimator that is not fitted learns from the fitting rows alone, which is the fairest.
    X, y : table and column
        The rows. Or give a Dataset as `X`, for an outcome of several parts, weights, groups or
        times.
    test : pair (X, y) or Dataset, optional
        New rows, of which half are live and half sealed. By default, two fifths of `X` are.
    history : path, optional
        The file that keeps every edit. By default it is in the user's own state folder.

    Returns
    -------
    widget
        Show it as a cell's last line. Its `model` is the edited `RuleList` or `Scorecard`.

    Examples
    --------
    >>> from antrules import ScorecardClassifier, edit
    >>> from antrules.experiments.datasets import wisconsin
    >>> editor = edit(ScorecardClassifier(), *wisconsin(), history="tumours.edits")
    >>> editor.model.form
    'scorecard'
    """
    if not isinstance(model, RuleEstimator | RuleList | Scorecard):
        raise AntrulesError("Give a RuleList, a Scorecard or one of antrules' estimators to edit.")
    given = getattr(model, "rules_", model)
    data = Dataset.of(X, y, given, whole=True)
    if test is not None:
        data = replace(data, test=Dataset.of(test, None, given, whole=True))
    is_learner = isinstance(given, RuleEstimator)
    rows = Rows.of(data, data.cases.target if is_learner else given.target)
    session, workbench = Session(rows, Path(history) if history else None), Workbench("")
    if is_learner:
        workbench.begin(session, {type(given).__name__: clone(given)})
    else:
        workbench.begin(session, {}, given)
    return Editor(workbench)
