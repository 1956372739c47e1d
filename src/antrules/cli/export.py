"""antrules export"""

from typing import Annotated, Any, Literal

from antrules.cli.outputs import Out, write_text
from antrules.cli.parameters import Option
from antrules.cli.reading import ModelPath
from antrules.errors import AntrulesError
from antrules.model.loading import load

_BY_SUFFIX = {".sql": "sql", ".py": "python", ".json": "json", ".csv": "csv"}


def _for_sql(*flags: str, **details: Any) -> Any:
    return Option(*flags, show_default=False, **details)


def export(
    model: ModelPath,
    form: Annotated[
        Literal["sql", "python", "json", "json-schema", "csv"] | None,
        Option("--format", "--to", "-f", help="Default: by the ending of --out, or else sql."),
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="The event whose probability is given. Default: the model's."),
    ] = None,
    dialect: Annotated[
        str | None, _for_sql(metavar="NAME", help="duckdb (default), postgres, mysql, sqlite, ...")
    ] = None,
    table: Annotated[
        str | None, _for_sql(metavar="NAME", help="Write a whole query on this table.")
    ] = None,
    details: Annotated[
        bool, _for_sql("--details", help="Give the query all the columns that predict adds.")
    ] = False,
    reasons: Annotated[
        int, _for_sql(min=0, metavar="N", help="Give the query each row's N main reasons.")
    ] = 0,
    gives: Annotated[
        str | None,
        _for_sql(
            metavar="OUTPUT",
            help="label (default), risk, probability, rule, points, low, high, reason_1, ...",
        ),
    ] = None,
    clean: Annotated[
        bool,
        _for_sql(
            "--clean", help="Shorter SQL, for typed columns that spell values as the rules do."
        ),
    ] = False,
    keep_case: Annotated[
        bool,
        _for_sql("--keep-case", help="Do not put names in upper case for Oracle or Snowflake."),
    ] = False,
    out: Out = None,
) -> None:
    """Write a model as SQL, a Python module, JSON or a table of its rules."""
    chosen = form or _BY_SUFFIX.get(out.suffix.lower() if out else ".sql")
    if chosen is None:
        raise AntrulesError(f"Give --format, or end --out in one of {', '.join(_BY_SUFFIX)}.")
    if chosen != "sql" and any((dialect, table, details, reasons, gives, clean, keep_case)):
        raise AntrulesError(
            "--dialect, --table, --details, --reasons, --gives, --clean and --keep-case are only "
            "for SQL. The Python module and the JSON always hold the reasons."
        )
    if (details or reasons) and table is None:
        flag = "--details" if details else "--reasons"
        raise AntrulesError(f"{flag} adds columns to a query. Name its table with --table.")
    rules = load(model) if positive is None else load(model).with_positive(positive)
    if chosen == "sql":
        from antrules.export.sql import to_sql

        dialect, output = dialect or "duckdb", gives or "label"
        text = to_sql(rules, dialect, output, table, details, reasons, keep_case, clean)
    elif chosen == "python":
        text = rules.to_python()
    elif chosen == "json":
        text = rules.to_json()
    elif chosen == "json-schema":
        from antrules.export.json import schema

        text = schema()
    else:
        from antrules.export.frame import rule_columns
        from antrules.tables.writing import csv_text

        columns = rule_columns(rules)
        text = csv_text([*columns], zip(*columns.values(), strict=True))
    write_text(text, out)
