"""Adding a model's predictions to a file of any size."""

from contextlib import nullcontext
from typing import Annotated

from antrules.cli.outputs import Out, goes_to_terminal, write_blocks
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath, ModelPath, Reading
from antrules.errors import AntrulesError
from antrules.model.loading import load
from antrules.progress import listening
from antrules.tables.predicting import predicted_csv

Positive = Annotated[
    str | None,
    Option(metavar="CLASS", help="The event whose probability is added; by default the model's."),
]
Reasons = Annotated[
    int, Option(min=0, max=100, metavar="N", help="Add each row's N main reasons, in words.")
]


def predict(
    model: ModelPath,
    data: DataPath,
    reading: Reading,
    positive: Positive = None,
    reasons: Reasons = 0,
    out: Out = None,
) -> None:
    """Write a table as CSV, with each row's prediction and its probability or interval.

    DATA may also be a folder of Parquet files.
    """
    suffix = out.suffix.lower() if out else ""
    if suffix in (".json", ".jsonl"):
        raise AntrulesError(f"Predictions are written as CSV. Use .csv or .tsv, not {suffix}.")
    rules = load(model) if positive is None else load(model).with_positive(positive)
    opened = reading.open(data, in_batches=True)
    # On a terminal, a progress bar would run through the rows.
    with opened as typer, listening(None) if goes_to_terminal(out) else nullcontext():
        write_blocks(predicted_csv(typer, rules, "\t" if suffix == ".tsv" else ",", reasons), out)
