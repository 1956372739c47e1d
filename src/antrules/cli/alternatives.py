"""antrules alternatives"""

from pathlib import Path
from typing import Annotated

from antrules.cli.console import note, progress_bar
from antrules.cli.labelled import Labelling
from antrules.cli.learner import Learner
from antrules.cli.outputs import output_option
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath
from antrules.cli.saving import as_in_file, require_no_rules, save_numbered
from antrules.cli.studies import Showing
from antrules.cli.summary import summary
from antrules.errors import AntrulesError


def alternatives(
    data: DataPath,
    labelling: Labelling,
    learner: Learner,
    showing: Showing,
    models: Annotated[
        int, Option("--models", "-n", min=1, metavar="N", help="At most so many models.")
    ] = 10,
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Seek smaller gaps between these groups' selection rates."),
    ] = None,
    share: Annotated[
        float | None,
        Option(metavar="SHARE", help="With --by: how many rows are selected, such as 0.2."),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="N", help="What counts as noise, in standard errors.")
    ] = 1.5,
    measure: Annotated[
        str | None,
        Option(metavar="NAME", help="Such as roc_auc or mae. Default: what the learner serves."),
    ] = None,
    row: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Show each model's prediction for this row of DATA."),
    ] = None,
    save_rules: Annotated[
        Path | None,
        output_option("--save-rules", metavar="FOLDER", help="Save each model's rules here."),
    ] = None,
) -> None:
    """Find models that are about as good as the usual one, with other columns.

    With --by, find the front of quality against the gap between groups.
    """
    from antrules.rashomon.finding import alternatives as find

    require_no_rules(save_rules, "model")
    rows = labelling.read(data)
    if row is not None and row - 1 not in rows.rows:
        raise AntrulesError(f"{data} has no row {row} with a target. Choose another --row.")
    estimator = learner.build(rows.cases.coding.name)
    note("\n".join(summary(rows)))
    with progress_bar("Searching"):
        found = find(
            estimator,
            rows.X,
            rows.y,
            models,
            by=by,
            share=share,
            tolerance=tolerance,
            measure=measure,
            sample_weight=rows.weights,
        )
    if row is not None:
        found = found.with_row(rows.X.slice(rows.rows.tolist().index(row - 1), 1), f"row {row}")
    if save_rules:
        named = (as_in_file(model, rows.target, labelling) for model in found)
        save_numbered(dict(enumerate(named, 1)), save_rules, "model")
    with progress_bar("Giving up each column"):
        showing.write(found)
