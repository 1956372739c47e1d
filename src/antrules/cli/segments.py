"""antrules segments"""

from typing import Annotated

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.labelled import Labelling
from antrules.cli.outputs import STANDARD, RulesOut, write_text
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath
from antrules.cli.saving import as_in_file
from antrules.cli.summary import summary


def segments(
    data: DataPath,
    labelling: Labelling,
    n: Annotated[
        int, Option("--segments", "-n", min=1, metavar="N", help="At most so many segments.")
    ] = 5,
    positive: Annotated[
        str | None,
        Option(metavar="LABEL", help="The event. For amounts: high, the default, or low."),
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The search's random seed.")] = 0,
    jobs: Annotated[
        int, Option(metavar="N", help="Threads to use. Default: every core.", show_default=False)
    ] = -1,
    out: RulesOut = None,
) -> None:
    """Find a few short rules, each with a high rate by itself and each adding new cases.

    Their figures are printed. With --out, they are also saved as a rule list.
    """
    from antrules.subgroups.finding import segments_of

    rows = labelling.read(data)
    note("\n".join(summary(rows)))
    with progress_bar("Searching"):
        found = segments_of(rows.cases, n, positive, seed, jobs)
    (note if out == STANDARD else write_text)(found.summary())
    if out:
        write_text(str(as_in_file(found, rows.target, labelling)), out)
    if out not in (None, STANDARD):
        note(f"Saved {counted(len(found), 'segment')} to {out}.")
