"""Adding a model's predictions to a file of any size."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from antrules.cli.outputs import Out, goes_to_terminal, write_blocks
from antrules.cli.parameters import Option
from antrules.cli.predicted import predicted_csv
from antrules.cli.reading import DataPath, ModelPath, Reading
from antrules.errors import AntrulesError
from antrules.model.loading import load
from antrules.model.public import PublicModel
from antrules.progress import listening

Positive = Annotated[
    str | None,
    Option(metavar="CLASS", help="The event whose probability is added; by default the model's."),
]
Reasons = Annotated[
    int, Option(min=0, max=100, metavar="N", help="Add each row's N main reasons, in words.")
]


@dataclass(frozen=True, kw_only=True)
class Stating:
    """What a saved model is to state of each row, in place of what it records."""

    level: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="The share of rows that intervals hold; by default the model's."
        ),
    ] = None
    horizons: Annotated[
        list[float] | None,
        Option("--horizon", metavar="TIME", help="Give the risk by this time instead. Repeatable."),
    ] = None

    def load(self, path: Path, positive: str | None) -> PublicModel:
        model = load(path) if positive is None else load(path).with_positive(positive)
        model = model.with_horizons(self.horizons) if self.horizons else model
        return model if self.level is None else model.at_level(self.level)


AS_SAVED = Stating()


def predict(
    model: ModelPath,
    data: DataPath,
    reading: Reading,
    positive: Positive = None,
    reasons: Reasons = 0,
    points: Annotated[
        bool, Option("--points", help="Add the points that a scorecard gives for each column.")
    ] = False,
    stating: Stating = AS_SAVED,
    out: Out = None,
) -> None:
    """Write a table as CSV, with each row's prediction and its probability or interval.

    DATA may also be a folder of Parquet files.
    """
    suffix = out.suffix.lower() if out else ""
    if suffix in (".json", ".jsonl"):
        raise AntrulesError(f"Predictions are written as CSV. Use .csv or .tsv, not {suffix}.")
    rules, separator = stating.load(model, positive), "\t" if suffix == ".tsv" else ","
    opened = reading.open(data, in_batches=True)
    # On a terminal, a progress bar would run through the rows.
    with opened as typer, listening(None) if goes_to_terminal(out) else nullcontext():
        write_blocks(predicted_csv(typer, rules, separator, reasons, points), out)
