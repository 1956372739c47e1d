"""A draft as the page draws it. All numbers that a person reads are sent as text."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from antrules.frames.columns import Column, Kind, Label
from antrules.model.characteristics import Characteristic, Role
from antrules.model.conditions import Condition, Value
from antrules.model.decision_list import Rule
from antrules.model.inspection.figures import outcome_rates
from antrules.model.inspection.judges import judge_of
from antrules.model.scorecard import Scorecard
from antrules.model.terms import Term
from antrules.model.text.bins import bin_text
from antrules.model.text.counts import counts_texts
from antrules.model.text.printing import effect_text, scale_text, start_text
from antrules.model.text.values import value_text
from antrules.stats.rounding import significant
from antrules.workbench.columns import MOST_VALUES, Profiles, label_shown, shown
from antrules.workbench.draft import Draft, Line
from antrules.workbench.figures import View
from antrules.workbench.flags import Flags
from antrules.workbench.outcomes import OUTCOMES

_PADDING = re.compile(r'("(?:[^"\\]|\\.)*+")|(?<=\S  ) +')  # or a quoted text, to step over it
_DRAG_STEPS = 40  # about, from a table's fewest points to its most


@dataclass(frozen=True)
class DraftView:
    draft: Draft
    profiles: Profiles
    flags: Flags

    def view(self) -> View:
        model, table = self.draft.model, self.draft.table
        first_line = sum(len(each.bins) for each in table)
        view = {
            "form": model.form,
            "target": model.target.name,
            "classes": [*map(label_shown, model.target.classes)],
            "usable": self.profiles.usable,
            "lines": [self._line(*each) for each in enumerate(self.draft.lines, first_line)],
            "flags": self.flags.general,
            "nFlags": len(self.flags),
        }
        if not isinstance(model, Scorecard):
            otherwise = self._outcome(len(model), model.default)
            return view | {
                "otherwise": otherwise,
                "labelNoun": OUTCOMES[model.kind.name].label_noun,
            }
        points = [each.points for _, each in model.bins] or [model.link.neutral]
        low, high = min(*points, model.link.neutral), max(*points, model.link.neutral)
        step = significant((high - low) / _DRAG_STEPS, 1) or 0.1
        event = None if model.positive is None else label_shown(model.positive)
        return view | {
            "heading": [*([scale_text(model)] if model.scale else []), start_text(model)],
            "columns": [self._column(model, *each) for each in enumerate(table)],
            "axis": {"low": low, "high": high, "base": model.link.neutral},
            "step": max(1, round(step)) if model.scale and model.is_whole else step,
            "byClass": model.by_class,
            "noun": model.link.noun.title(),
            "least": model.link.least if math.isfinite(model.link.least) else None,
            "outcome": event or judge_of(model).rate_words.title,
        }

    @cached_property
    def _rows(self) -> list[float]:
        model = self.draft.model
        return model.kind.rows(model.current_counts()).tolist()

    @cached_property
    def _counts(self) -> list[str]:
        return [" ".join(text.split()) for text in counts_texts(self.draft.model)]

    @cached_property
    def _rates(self) -> list[float | None]:
        return outcome_rates(self.draft.card)

    def _column(self, card: Scorecard, place: int, table: Characteristic) -> View:
        column, profile = card.columns_by_name[table.column], self.profiles[table.column]
        trends = {name: trend for name, trend, _ in card.goal.monotone}
        view = {
            "name": table.column,
            "title": column.label or table.column,
            "label": None if table.label is None else label_shown(table.label),
            "lock": self.draft.lock_of(table),
            "trend": trends.get(table.column, "any") if column.kind.has_order else None,
            "isCoded": column.kind.is_coded,
            "flags": self.flags.by_column[place],
            "bins": [
                self._bin(card, table, card.spans[place], at) for at in range(len(table.bins))
            ],
        }
        if column.kind.is_coded:
            return view | {"values": self._values(column, table.named_values)}
        stops = [] if profile.cells.is_coded else profile.stops
        shares = zip(stops, profile.share_below(stops, table.closed), strict=True)
        return view | {"stops": [{"text": shown(cut, column), "x": x} for cut, x in shares]}

    def _bin(self, card: Scorecard, table: Characteristic, span: slice, place: int) -> View:
        each, column, index = (
            table.bins[place],
            card.columns_by_name[table.column],
            span.start + place,
        )
        rate, is_group = self._rates[index], each.role == Role.VALUES and column.kind.is_coded
        has_neighbour = any(other.role == each.role for other in table.bins[:place])
        is_whole_line = each.role == Role.OTHER and not column.kind.is_coded
        view = {
            "role": each.role,
            "text": bin_text(table, each, column, brief=True),
            "points": each.points,
            "pointsText": value_text(each.points),
            "rows": f"{self._rows[index]:,.0f}",
            "share": self._rows[index] / card.n_rows,
            "rate": rate,
            "rateText": "" if rate is None else card.kind.rate_text(rate),
            "flags": self.flags.by_rule[index],
            "canMerge": has_neighbour or each.role == Role.KNOT,
            "canSplit": each.role in (Role.RANGE, Role.KNOT)
            or is_whole_line
            or (is_group and len(each.values) > 1),
        }
        if is_group:
            view["values"] = [shown(value, column) for value in each.values]
        if each.role in (Role.RANGE, Role.KNOT):
            cut, profile = each.values[0], self.profiles[table.column]
            view["cut"] = None if cut is None else shown(cut, column)
            view["x"] = 0 if cut is None else profile.share_below([cut], table.closed)[0]
        return view

    def _line(self, index: int, line: Line) -> View:
        view = {"lock": self.draft.lock_of(line), "conditions": [*map(self._test, line.conditions)]}
        if isinstance(line, Rule):
            return view | self._outcome(index, line.label)
        return view | self._outcome(index, line.points) | self._effect(line)

    def _effect(self, term: Term) -> View:
        card = self.draft.card
        verb = card.link.verb
        rest = effect_text(card, term).removeprefix(f"{verb} {value_text(term.points)}")
        return {"verb": verb, "rest": rest}

    def _outcome(self, index: int, outcome: Label) -> View:
        return {
            "outcome": label_shown(outcome),
            "counts": self._counts[index],
            "share": self._rows[index] / self.draft.model.n_rows,
            "flags": self.flags.by_rule[index],
        }

    def _test(self, test: Condition) -> View:
        column = self.draft.model.columns_by_name[test.column]
        return {
            "column": test.column,
            "title": column.label or test.column,
            "op": test.op,
            "values": [shown(value, column) for value in test.values],
            "orMissing": test.or_missing,
            "hasOrder": column.kind.has_order,
            "choices": self._values(column, test.values) if column.kind.is_coded else None,
        }

    def _values(self, column: Column, named: tuple[Value, ...]) -> list[str]:
        """Those that the page offers: all that are named, and the commonest."""
        profile = self.profiles[column.name]
        common = [*profile.rows_by_value][:MOST_VALUES] if profile.cells.is_coded else []
        if column.kind == Kind.ORDERED:
            return [*column.values]
        return sorted({shown(value, column) for value in (*named, *column.values, *common)})


def without_padding(text: str) -> str:
    """In a narrow pane, aligned numbers would be out of sight."""
    return _PADDING.sub(lambda match: match[1] or "", text)
