"""The methods that lists and scorecards both offer: text, inspection and exports."""

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from antrules.files import replacing
from antrules.frames.outcomes import outcome
from antrules.model.base import Model
from antrules.model.text.printing import rule_file

if TYPE_CHECKING:
    from antrules.model.inspection.differences import Difference
    from antrules.model.inspection.explaining import Explanation
    from antrules.model.inspection.results import Check


class PublicModel(Model):
    """Each method imports its code on first use, so that fitting and predicting start quickly."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read rule text. Counts are kept only if they were taken for exactly these rules."""
        from antrules.model.text.parsing import parse

        return parse(text, cls)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a rule file."""
        from antrules.model.text.parsing import load

        return load(path, cls)[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rule file, whole or not at all."""
        with replacing(path) as stream:
            stream.write(f"{self}\n".encode())

    def __repr__(self) -> str:
        return rule_file(self)

    def refit(
        self, X: Any, y: Any, sample_weight: Any = None, points: bool = False, **parts: Any
    ) -> Self:
        """The same rules, with the counts and the interval taken from other data.

        With `points`, a scorecard's points or a list's amounts are fitted to it too. Here and in
        `check` and `diff`, any further `parts` of the outcome are named as in the learner's `fit`.
        """
        from antrules.model.inspection.refitting import refitted

        return refitted(self, X, outcome(y, **parts), sample_weight, points)

    def check(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        time: str | None = None,
        **parts: Any,
    ) -> "Check":
        """How each rule fares on some data, what has shifted, and what looks like a mistake.

        `time` names a column of X by which the rows are also checked period by period.
        """
        from antrules.model.inspection.checking import check

        return check(self, X, outcome(y, **parts), sample_weight, time)

    def diff(
        self,
        other: Model | str,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        **parts: Any,
    ) -> "Difference":
        """How `other` differs from this model: in its rules, and in its decisions on some data.

        `other` may also name a column of X that holds an existing score.
        """
        from antrules.model.inspection.differences import difference

        return difference(self, other, X, outcome(y, **parts), sample_weight)

    def explain(self, row: Mapping[Any, Any]) -> "Explanation":
        """Why one row gets its prediction, and the smallest change that gives another label."""
        from antrules.model.inspection.explaining import explain

        return explain(self, row)

    def reasons(self, X: Any, n: int = 3) -> np.ndarray:
        """Each row's `n` main reasons in words, the strongest first; None where it has fewer."""
        from antrules.model.inspection.reasons import check_count, reason_texts

        names = [f"reason_{number + 1}" for number in range(check_count(n))]
        return self._for_rows(partial(reason_texts, self, n=n), X, names, np.array([None]))

    def importances(self) -> dict[str, float]:
        """Each column's share in what the model tells apart, by its counts; the largest first."""
        from antrules.model.inspection.figures import importances

        return importances(self)

    def with_labels(self, labels: Mapping[str, str | Mapping[str, str | None]]) -> Self:
        """With your words for columns: for each name a label, or a dict of label, reason and code.

        Pages call a column by its label. A flagged case's reasons use the reason and the code.
        """
        from antrules.model.inspection.labelling import with_labels

        return with_labels(self, labels)

    def to_sql(
        self,
        dialect: str = "duckdb",
        *,
        output: str = "label",
        table: str | None = None,
        details: bool = False,
        reasons: int = 0,
        keep_case: bool = False,
        clean: bool = False,
    ) -> str:
        """An expression for one `output`, such as "label" or "risk"; or a query on a `table`.

        The query adds that output to the table's columns: with `details`, all that `antrules
        predict` adds, and as many `reasons` as asked for. `clean` gives shorter SQL for a table of
        typed, tidy values. `keep_case` stops names being put in upper case for Oracle or Snowflake.
        """
        from antrules.export.sql import to_sql

        return to_sql(self, dialect, output, table, details, reasons, keep_case, clean)

    def to_python(self) -> str:
        """The source of a module that needs only the standard library."""
        from antrules.export.python import to_python

        return to_python(self)

    def to_json(self) -> str:
        """The rules as JSON, in the shape of the published schema."""
        from antrules.export.json import to_json

        return to_json(self)

    def to_pmml(self, reasons: int = 3) -> str:
        """PMML 4.4 with the outputs of `antrules predict`, and so many reasons."""
        from antrules.export.pmml import to_pmml

        return to_pmml(self, reasons)

    def to_frame(self, backend: str | None = None) -> Any:
        """One row for each rule: in "pandas" if that is installed, "polars" or "pyarrow"."""
        from antrules.export.frame import to_frame

        return to_frame(self, backend)

    def _repr_html_(self) -> str:
        from antrules.export.html import to_html

        return to_html(self)
