"""The options that say how a table is read."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from antrules.cli.console import note, progress_bar
from antrules.cli.parameters import Argument, Option
from antrules.errors import AntrulesError

if TYPE_CHECKING:
    import pyarrow as pa

    from antrules.model.base import Model
    from antrules.tables.inference.columns import ColumnTyper
    from antrules.tables.options import Options


def _refuse_rules(path: Path) -> None:
    if path.suffix == ".rules":
        raise AntrulesError(
            f"{path} is a rule file, but DATA is the table. Saved rules come first, as in "
            "`antrules check MODEL DATA`, except in `antrules report DATA --rules MODEL`."
        )


DataPath = Annotated[
    Path,
    Argument(
        metavar="DATA",
        help="CSV, Excel, Parquet, JSON, SAS, SPSS, Stata or ARFF; - is standard input.",
        check=_refuse_rules,
    ),
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A rule file.")]


@dataclass(frozen=True, kw_only=True)
class Reading:
    heading: ClassVar[str] = "Reading the file"

    sheet: Annotated[
        str | None, Option(metavar="NAME", help="A sheet, a file in a zip, or a SAS dataset.")
    ] = None
    header_row: Annotated[
        int | None,
        Option(min=0, metavar="N", help="The line with the column names; 0 if there is none."),
    ] = None
    skip_rows: Annotated[
        str | None,
        Option(metavar="2,61-95|none", help="The lines to leave out, in place of those guessed."),
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="The character between cells, or 'tab'.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text encoding, such as cp1251.")
    ] = None
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, as in 1.234 or 1,234.")
    ] = None
    date_order: Annotated[
        str | None, Option(metavar="dmy|mdy|ymd", help="How to read a date such as 01/02/03.")
    ] = None
    latest_year: Annotated[
        int | None, Option(metavar="YEAR", help="The last year that two digits can stand for.")
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(metavar="[COLUMN=]TEXT", help="One more spelling of a missing value. Repeatable."),
    ] = None
    strays: Annotated[
        str | None,
        Option(metavar="error|missing", help="What a stray word among numbers or dates is."),
    ] = None

    def options(self) -> "Options":
        from antrules.tables.options import Options

        return Options(**{name: value for name, value in vars(self).items() if value is not None})

    @contextmanager
    def open(self, path: Path, in_batches: bool = False) -> Iterator["ColumnTyper"]:
        """A file or a folder. Afterwards, the user is told of anything skipped or assumed."""
        from antrules.tables.formats.opening import open_source
        from antrules.tables.inference.columns import ColumnTyper

        options = self.options()
        if path.is_dir():
            from antrules.partitioned.folder import Folder

            folder = Folder(path, options)
            opened: Any = nullcontext(folder.source if in_batches else folder.in_one_batch())
        else:
            opened = open_source(path, options)
        with progress_bar("Reading"), opened as source:
            yield ColumnTyper(source)
        for remark in source.remarks():
            note(remark)

    def read(self, path: Path, model: "Model") -> "pa.Table":
        """All the rows of the columns that a model uses, typed as it has them."""
        from antrules.tables.reader import read_expected

        with self.open(path) as typer:
            return read_expected(typer, model)
