"""Every column that needs a decision, in one error."""

from collections.abc import Sequence

from antrules.errors import AntrulesError

_MOST_LISTED = 50


class ColumnProblems(AntrulesError):
    """Its arguments are each column's own message."""

    @classmethod
    def of(cls, errors: Sequence[AntrulesError]) -> "ColumnProblems":
        return cls(*(problem for error in errors for problem in error.args))

    def __str__(self) -> str:
        count = len(self.args)
        heading = [f"{count:,} columns need a decision:"] * (count > 1)
        rest = [f"and {count - _MOST_LISTED:,} more."] * (count > _MOST_LISTED)
        return "\n  ".join([*heading, *self.args[:_MOST_LISTED], *rest])
