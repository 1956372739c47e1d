"""What every kind of target says of itself in text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from lark import Token

from antrules.frames.columns import Label, Target
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.kinds import Counts
from antrules.model.terms import Scale
from antrules.model.text.literals import number_of
from antrules.model.text.tokens import fail
from antrules.model.text.values import label_text

Row = Sequence[float]  # of the counts

_COUNT = re.compile(r'\s*+("(?:[^"\\]|\\.)*+"|[^\s,"]++)\s++(-?[0-9][-+.0-9e]*+)\s*+(?:,|$)')


class Wording(ABC):
    absent_count = 0.0  # where a line does not print one
    scale_example: ClassVar[str | None] = None  # if a scorecard needs such a line
    # What the kind adds to the grammar of both forms, and to that of a scorecard.
    grammar: ClassVar[str] = ""
    scorecard_grammar: ClassVar[str] = ""
    line_start: ClassVar[str] = ""  # a pattern for the first words of its `further_lines`

    def __init__(self, model: Model) -> None:
        self.model, self.target = model, model.target

    @classmethod
    def completed(cls, target: Target, details: Mapping[str, list[Token]]) -> Target:
        """With what else the `target` line says, by the name of its rule in the grammar."""
        return target

    @classmethod
    def label_reader(cls, target: Target) -> Callable[[Token], Label]:
        """For what a list's rule gives."""
        return number_of

    @classmethod
    def read_scale(cls, target: Target, line: list[Token]) -> Scale:
        fail(line[0], "Name the classes too, on a line such as 'target outcome: bad, good'.")

    def further_lines(self) -> list[str]:
        """Those that only this kind of target has. In the grammar they are `further`."""
        return []

    def read_further(self, lines: list[list[Token]]) -> dict[str, Any]:
        """The model's fields that `further_lines` hold."""
        if lines:
            fail(lines[0][0], f"This line is not for a model of {self.model.kind.subject}.")
        return {}

    def further_counts(self) -> list[Any]:
        """What `further_lines` say of the counted rows. It goes into the digest."""
        return []

    def json_header(self) -> dict[str, Any]:
        """The fields that only this kind of target has."""
        return {}

    def python_parts(self) -> tuple[dict[str, Any], list[str]]:
        """The constants and functions that only this kind's Python module has."""
        return {}, []

    def risk_words(self) -> str:
        """For the one risk that sums up a total."""
        return "risk"

    def label_text(self, label: Label) -> str:
        """What a list's rule gives, exactly as its line has it."""
        return label_text(label)

    def meaning_lines(self, prediction: Label, rule: int | None) -> list[str]:
        """What `explain` adds to a prediction, which a list's `rule` gave, if it needs words."""
        return []

    def rate_heading(self) -> str:
        """Over the one figure that sums up each bin's outcomes."""
        return self.html_heading()

    def scale_text(self, card: AdditiveModel) -> str:
        """What the points mean, for a kind that has a scale."""
        raise NotImplementedError

    def band_risks(self, card: AdditiveModel, label: Label | None) -> list[str]:
        """What the scale says of each band of the total, if anything."""
        return [""] * len(card.bands)

    def read_counts(self, text: str, places: Mapping[str, int]) -> Row | None:
        """What `counts_text` gave, with the `places` of the names. None if it is unreadable."""
        offset, row = 0, [self.absent_count] * len(places)
        while pair := _COUNT.match(text, offset):
            try:
                row[places[pair[1]]] = float(pair[2])
            except (KeyError, ValueError):
                return None
            offset = pair.end()
        return None if offset < len(text) else row

    @abstractmethod
    def target_text(self) -> str: ...

    @abstractmethod
    def prediction_text(self, label: Label) -> str: ...

    @abstractmethod
    def count_names(self) -> Sequence[str]:
        """What stands before each of a line's counts in a rule file."""

    @abstractmethod
    def counts_text(self, counts: Row, names: Sequence[str]) -> str: ...

    @abstractmethod
    def as_counts(self, table: Sequence[Row]) -> Counts:
        """Counts that were read as floats, in the types that they were printed from."""

    @abstractmethod
    def counts_words(self, counts: Row, label: Label, probability: float | None) -> str:
        """The rows that a rule with this label decided, within a sentence."""

    @abstractmethod
    def frame_cells(self, counts: Row) -> dict[str, float]: ...

    @abstractmethod
    def json_fields(self, counts: Row) -> dict[str, Any]: ...

    @abstractmethod
    def html_heading(self) -> str: ...

    @abstractmethod
    def html_cells(self, counts: Row, label: Label | None) -> dict[str, Any]:
        """For a line that has rows: a `share` to draw as a bar, or a `text`."""
