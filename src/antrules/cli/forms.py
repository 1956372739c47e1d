"""Choosing between a list and a scorecard, on the rows of a file."""

from typing import TYPE_CHECKING, Any

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.learner import FORMS, Learner
from antrules.errors import AntrulesError
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model

if TYPE_CHECKING:
    from antrules.experiments.evaluation import Evaluation
    from antrules.tables.labelled import Labelled


def best_form(learner: Learner, labelled: "Labelled") -> "tuple[Any, Evaluation | None]":
    """The unfitted learner of the form that cross-validates better, and any figures on all rows."""
    from antrules.experiments.forms import Contest

    rivals = learner.forms(labelled.cases.coding.name)
    if len(rivals) == 1:
        ((name, estimator),) = rivals.items()
        note(f"Chose a {FORMS[name]}, the only form that takes these options.")
        return estimator, None
    with progress_bar("Choosing the form"):
        contest = Contest.of(rivals, labelled.X, labelled.y, labelled.weights)
    note(f"Chose a {FORMS[contest.winner]}. {contest.summary(FORMS)}")
    figures = contest.evaluations[contest.winner]
    return rivals[contest.winner], figures if len(figures.data) == len(labelled.X) else None


def note_better_form(learner: Learner, fitted: "Evaluation") -> None:
    from antrules.experiments.forms import clearly_better

    try:
        contest = clearly_better(fitted, learner.forms(fitted.data.coding.name))
    except AntrulesError:  # such as a floor that a fold cannot meet
        return
    if contest:
        note(
            f"A {FORMS[contest.winner]} is clearly better here. {contest.summary(FORMS)} "
            f"Fit one with --algorithm {contest.winner}."
        )


def size_text(model: Model) -> str:
    is_table = isinstance(model, AdditiveModel) and model.is_table
    lines = counted(len(model.columns), "column") if is_table else counted(len(model), "rule")
    return f"{lines} with {counted(model.n_conditions, 'condition')}"
