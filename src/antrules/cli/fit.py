"""Learning rules from a file."""

from pathlib import Path
from typing import Annotated, Any

from antrules.cli.console import note, progress_bar
from antrules.cli.forms import best_form, note_better_form, size_text
from antrules.cli.labelled import Labelling
from antrules.cli.labels import LabelsPath, read_labels
from antrules.cli.learner import Learner, algorithm_name
from antrules.cli.outputs import STANDARD, RulesOut, output_option, write_text
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath
from antrules.cli.saving import as_in_file
from antrules.cli.summary import summary
from antrules.errors import AntrulesError
from antrules.model.inspection.labelling import with_labels
from antrules.model.text.printing import model_lines
from antrules.model.text.values import label_text, name_text
from antrules.stats.links import IDENTITY, LOG

Trace = Annotated[
    Path | None,
    output_option("--trace", metavar="DIR", help="Draw the colony's search into this folder."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Have this Dask cluster read a folder's files.")
]
SkipValidation = Annotated[
    bool, Option("--no-validation", help="Skip the cross-validation that a small table gets.")
]
_LINK_NOTES = {
    IDENTITY: "The effects add up, as the rows suggest. For factors, give --objective poisson.",
    LOG: "The effects multiply, as the rows suggest. For sums, give --objective squared_error.",
}


def fit(
    data: DataPath,
    labelling: Labelling,
    learner: Learner,
    out: RulesOut = None,
    labels: LabelsPath = None,
    skip_validation: SkipValidation = False,
    trace: Trace = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn rules for classes, amounts, rates or survival.

    The rule file is printed, or saved with --out. DATA may also be a folder of Parquet files.
    """
    if scheduler and not data.is_dir():
        raise AntrulesError(f"--scheduler is for a folder of Parquet files, and {data} is not one.")
    if trace and learner.is_auto:
        raise AntrulesError("--trace is for a colony, which --algorithm auto may not choose.")
    wording = read_labels(labels)

    def build(kind: str) -> Any:
        estimator = learner.build(kind)
        if trace and "trace" not in estimator.get_params():
            name = algorithm_name(learner.algorithm, kind)
            raise AntrulesError(f"The algorithm {name} has no colony to --trace.")
        return estimator.set_params(trace=True) if trace else estimator

    labelled, validated = None if data.is_dir() else labelling.read(data), None
    if labelled is None:
        from antrules.cli.folder import fit_folder

        estimator = fit_folder(build, data, labelling, scheduler, learner.tuning.jobs)
    else:
        named = None if learner.is_auto else build(labelled.cases.coding.name)
        note("\n".join(summary(labelled)))
        estimator, validated = best_form(learner, labelled) if named is None else (named, None)
        with progress_bar("Fitting"):
            estimator.fit(labelled.X, labelled.y, sample_weight=labelled.weights)
    target = labelled.target if labelled else estimator.rules_.target
    rules, positive = as_in_file(estimator.rules_, target, labelling), learner.tuning.goal.positive
    rules = rules if positive is None else rules.with_positive(positive)
    if positive is None and len(rules.target.classes) == 2:
        event = f"{name_text(rules.target.name)} = {label_text(rules.positive)}"
        note(f"The event is {event}. For the other class, give --positive.")
    if _chose_link(estimator):
        note(_LINK_NOTES[rules.link])
    rules = with_labels(rules, wording)
    write_text(str(rules), out)
    if out not in (None, STANDARD):
        write_text("\n".join(model_lines(rules)))
        note(f"Saved {size_text(rules)} to {out}.")
    if trace:
        from antrules.experiments.plots.saving import save_figures

        save_figures(estimator, trace)
    if labelled and not skip_validation:
        from antrules.experiments.quick import N_FOLDS, quick_evaluation

        validated = validated or quick_evaluation(
            estimator, labelled.X, labelled.y, labelled.weights
        )
        if validated:
            note(f"In {N_FOLDS}-fold cross-validation: {validated.verdict()}")
            if learner.algorithm is None:
                note_better_form(learner, validated)


def _chose_link(estimator: Any) -> bool:
    rules, given = estimator.rules_, estimator.get_params()
    if rules.form != "scorecard" or not len(rules) or rules.target.parts:
        return False
    return given.get("objective") == "auto" and not (given["quantile"] or given["pinned"])
