"""antrules export"""

from pathlib import Path
from typing import Annotated, Any, Literal

from antrules.cli.outputs import Out, also_writes, goes_to_terminal, write_blocks, write_text
from antrules.cli.parameters import Option
from antrules.cli.predict import AS_SAVED, Positive, Stating
from antrules.cli.reading import ModelPath
from antrules.errors import AntrulesError
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard

Format = Literal["sql", "pmml", "xlsx", "html", "python", "json", "json-schema", "csv", "table"]
_BY_SUFFIX = {
    **{f".{name}": name for name in ("sql", "pmml", "xlsx", "html", "json", "csv")},
    ".py": "python",
}


def _for_sql(*flags: str, **details: Any) -> Any:
    return Option(*flags, show_default=False, **details)


@also_writes(".xlsx")
def export(
    model: ModelPath,
    form: Annotated[
        Format | None,
        Option("--format", "--to", "-f", help="Default: by the ending of --out, or else sql."),
    ] = None,
    positive: Positive = None,
    stating: Stating = AS_SAVED,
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
        int | None,
        _for_sql(min=0, metavar="N", help="Add each row's N main reasons to a query, or to PMML."),
    ] = None,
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
    """Write a model as SQL, PMML, a workbook, a calculator, Python, JSON or a table.

    xlsx is a workbook that scores pasted rows, and html a page that scores one case. csv lists
    the rules, and table is the rule file of a scorecard in bins.
    """
    chosen = _chosen_format(form, out)
    if chosen != "sql" and any((dialect, table, details, gives, clean, keep_case)):
        raise AntrulesError(
            "--dialect, --table, --details, --gives, --clean and --keep-case are only for SQL."
        )
    if reasons and chosen not in ("sql", "pmml"):
        raise AntrulesError(
            "--reasons is only for SQL and PMML. The calculator, the Python module and the JSON "
            "always hold the reasons."
        )
    if chosen == "sql" and (details or reasons) and table is None:
        flag = "--details" if details else "--reasons"
        raise AntrulesError(f"{flag} adds columns to a query. Name its table with --table.")
    rules = stating.load(model, positive)
    if chosen == "sql":
        from antrules.export.sql import to_sql

        dialect, output = dialect or "duckdb", gives or "label"
        write_text(
            to_sql(rules, dialect, output, table, details, reasons or 0, keep_case, clean), out
        )
    elif chosen == "pmml":
        write_text(rules.to_pmml() if reasons is None else rules.to_pmml(reasons), out)
    elif chosen == "xlsx":
        from antrules.export.workbook import to_workbook

        write_blocks([to_workbook(rules)], out)
    else:
        write_text(_text(rules, chosen), out)


def _chosen_format(form: str | None, out: Path | None) -> str:
    suffix = out.resolve().suffix.lower() if out else ".sql"
    chosen = form or _BY_SUFFIX.get(out.suffix.lower() if out else suffix)
    if chosen is None:
        raise AntrulesError(f"Give --format, or end --out in one of {', '.join(_BY_SUFFIX)}.")
    if chosen == "xlsx" and goes_to_terminal(out):
        raise AntrulesError("A workbook is not text. Name a file, as in --out card.xlsx.")
    if suffix == ".xlsx" and chosen != "xlsx":
        raise AntrulesError(f"Cannot write {out}: --format {chosen} is plain text, not .xlsx.")
    if suffix == ".xlsx" and form is None and out and out.exists():
        raise AntrulesError(f"{out} exists, and may hold data. To replace it, add --format xlsx.")
    return chosen


def _text(rules: PublicModel, form: str) -> str:
    if form == "python":
        return rules.to_python()
    if form == "json":
        return rules.to_json()
    if form == "json-schema":
        from antrules.export.json import schema

        return schema()
    if form == "html":
        from antrules.export.calculator import to_calculator

        return to_calculator(rules)
    if form == "table":
        if not isinstance(rules, Scorecard):
            raise AntrulesError("A list has no bins. For a table of its rules, use --format csv.")
        return str(rules if rules.is_table else rules.as_table())
    from antrules.export.frame import rule_columns
    from antrules.tables.writing import csv_text

    columns = rule_columns(rules)
    return csv_text([*columns], zip(*columns.values(), strict=True))
