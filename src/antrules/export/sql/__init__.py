"""A model as one SQL expression, or as a query that adds its outputs to a table."""

import re
import warnings

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.export.plans import plan_of
from antrules.export.sql.conditions import Conditions
from antrules.export.sql.dialects import MOST_BYTES, dialect_name
from antrules.export.sql.expressions import Expressions
from antrules.export.sql.queries import query
from antrules.export.sql.steps import Steps, Value
from antrules.export.sql.syntax import BREAK, Syntax
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.reasons import check_count
from antrules.model.predictions import free_suffix, output_names, risk_names


def to_sql(
    model: Model,
    dialect: str,
    output: str,
    table: str | None,
    details: bool,
    reasons: int = 0,
    keep_case: bool = False,
    clean: bool = False,
) -> str:
    if (details or reasons) and table is None:
        raise AntrulesError("One expression gives one output. Name a table to get several.")
    sql = Syntax(dialect_name(dialect), keep_case, None if table is None else _name_parts(table))
    usual, reasons = output_names(model), reasons and check_count(reasons)
    chosen, further = _output_name(model, output), output_names(model, reasons)[len(usual) :]
    names = [*dict.fromkeys([*usual * details, chosen, *further])]
    plan = plan_of(model, names)
    steps = Steps(model.columns_by_name)
    conditions = Conditions(plan.regions, sql, steps, clean)
    formulas = [*plan.outputs.values()]
    expressions = Expressions(conditions, sql, table is not None).outputs(formulas)
    if table is None:
        return _finished(steps.inlined(expressions[0]), sql, clean)
    # Some databases would take our column for an input of the same name.
    suffix = free_suffix(names, model.columns_by_name)
    outputs = [
        Value(sql.name(name + suffix), expression, formula.value_type)
        for name, expression, formula in zip(names, expressions, formulas, strict=True)
    ]
    return _finished(query(steps.layered(outputs), sql), sql, clean)


def _finished(text: str, sql: Syntax, clean: bool) -> str:
    if (size := len(text.encode())) > (most := MOST_BYTES.get(sql.dialect_name, size)):
        remedies = [] if sql.table else ["Name a table: a query reads each column only once."]
        remedies += [] if clean else ["For typed, tidy columns, `clean` gives shorter SQL."]
        limit = f"{sql.dialect_name} usually takes at most {most >> 10} KB"
        message = " ".join([f"This SQL has {size >> 10:,} KB, and {limit}.", *remedies])
        warnings.warn(message, AntrulesWarning, stacklevel=4)
    return text.replace(BREAK, "\n")


def _output_name(model: Model, output: str) -> str:
    """As `antrules predict` names the column."""
    names = output_names(model)
    risks = risk_names(model)[:1]
    name = {"label": names[0], **dict.fromkeys(["risk"] * len(risks), *risks)}.get(output, output)
    if name in names or re.fullmatch(r"reason_[1-9]\d{0,3}", name):
        return name
    if output == "risk" and isinstance(model, DecisionList):
        model.risks()  # says what the list lacks
    choices = ["label", *("risk" if name in risks else name for name in names[1:]), "reason_1"]
    hint = " For risk, name the event with --positive or with_positive." * (output == "risk")
    raise AntrulesError(
        f"This model's output is one of {', '.join(choices)}, ...; not {output!r}."
        + hint * ("probability" in names)
    )


def _name_parts(table: str) -> list[str]:
    parts = table.split(".", 2)
    if not all(parts):
        raise AntrulesError(f"{table!r} is not a table's name, such as loans or credit.loans.")
    return parts
