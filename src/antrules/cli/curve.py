"""antrules curve"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from antrules import experiments
from antrules.cli.console import progress_bar
from antrules.cli.labelled import Labelling
from antrules.cli.learner import Learner
from antrules.cli.outputs import output_option
from antrules.cli.parameters import Option, parse_value
from antrules.cli.reading import DataPath
from antrules.cli.saving import as_in_file, require_no_rules, save_numbered
from antrules.cli.studies import MeasureName, Showing, Splitting, Spreading, split_list


def curve(
    data: DataPath,
    labelling: Labelling,
    learner: Learner,
    splitting: Splitting,
    spreading: Spreading,
    showing: Showing,
    sizes: Annotated[
        str | None,
        Option(metavar="N,N,...", help="The caps on conditions. Default: up to ten round numbers."),
    ] = None,
    save_rules: Annotated[
        Path | None,
        output_option("--save-rules", metavar="FOLDER", help="Save each size's rules here."),
    ] = None,
    measure: MeasureName = None,
) -> None:
    """Show a learner's validated quality under each of several caps on its size."""
    require_no_rules(save_rules, "max")
    caps = None if sizes is None else [parse_value(text) for text in split_list(sizes)]
    tuning, (dataset, target) = learner.tuning, splitting.read(labelling, data)
    estimator, cv = splitting.build(tuning, learner.algorithm, dataset), splitting.cv(tuning.seed)
    with spreading.running(tuning.jobs, data, labelling, estimator, splitting, caps) as running:
        with progress_bar("Validating"):
            found = experiments.size_curve(
                dataset, estimator=estimator, sizes=caps, cv=cv, measure=measure, **running
            )
        points = [replace(p, rules=as_in_file(p.rules, target, labelling)) for p in found.points]
        if save_rules:
            save_numbered({p.max_conditions: p.rules for p in points}, save_rules, "max")
        showing.write(replace(found, points=tuple(points)))
