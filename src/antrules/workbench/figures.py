"""Two models on the same rows: their measures, calibration, subgroups and changed decisions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.inspection.challenges import goal_of
from antrules.model.inspection.challenging import Influence, influence_of, paired_of
from antrules.model.kinds.measures import Predictions, limits_of
from antrules.report import formats
from antrules.report.bands import band_edges
from antrules.report.chart import Axis
from antrules.report.performance import Decisions
from antrules.report.subgroups import subgroups
from antrules.stats.metrics import METRICS
from antrules.workbench.draft import Editable
from antrules.workbench.outcomes import OUTCOMES, Outcomes
from antrules.workbench.rows import Part

View = dict[str, Any]  # what the page is sent
_AT_THE_CUTOFF = ("recall", "precision", "flagged")
_UNDIRECTED = ("flagged", "below")  # more is neither better nor worse
_N_WITH_INTERVALS = 2
_N_RISK_GROUPS = 8
_MOST_LISTED = 12
_MOST_RANKED = 20_000  # rows, to find the edges of the groups of risk
_VERDICTS = {"challenger": "better", "champion": "worse", None: "within chance"}


class Groups(NamedTuple):
    names: list[str]
    of_row: np.ndarray  # an index into the names


class Yardstick:
    """Some rows, and the measures that one model's goal asks for."""

    def __init__(self, part: Part, model: Editable, fitting: Cases) -> None:
        self.part, self.goal = part, goal_of(model)
        self.cases = replace(part.cases, target=model.target)  # with the model's own settings
        measures, classes = model.kind.measures, model.target.classes
        self.event = classes.index(model.positive) if model.positive in classes else None
        self.outcomes: Outcomes = OUTCOMES[model.kind.name](self.cases, self.event)
        key = measures.key(self.goal, fitting)
        # What the model serves, or a plainer measure of the same, as on a report.
        self.leading = next(name for name in key if name not in limits_of(self.goal))
        further = _AT_THE_CUTOFF if self.event is not None else ()
        names = [self.leading, measures.served(self.goal, fitting), *key, *further]
        self.names = [name for name in dict.fromkeys(names) if name != self.outcomes.level_measure]
        self.with_intervals = [n for n in self.names[:_N_WITH_INTERVALS] if n not in _UNDIRECTED]
        self._groups: dict[str, Groups] = {}

    def judge(self, model: Editable) -> "Judged":
        return Judged(model, model.answers(self.cases.table, warn=False), self)

    def groups(self, column: str) -> Groups:
        if column not in self._groups:
            masks = subgroups(self.cases.table.select([column]))
            self._groups[column] = Groups([*masks], np.argmax([*masks.values()], axis=0))
        return self._groups[column]


@dataclass(frozen=True, eq=False)
class Judged:
    model: Editable
    said: Predictions
    yardstick: Yardstick
    _influences: dict[str, Influence] = field(default_factory=dict, init=False)
    _by_group: dict[str, list[float]] = field(default_factory=dict, init=False)

    def figure(self, measure: str) -> float:
        if measure in self.yardstick.with_intervals:  # its influence has it, and is needed anyway
            return self.influence(measure)[0]
        return self._figures.get(measure, np.nan)

    def influence(self, measure: str) -> Influence:
        if measure not in self._influences:
            on = self.yardstick
            self._influences[measure] = influence_of(
                measure, self.said, on.cases, on.goal, on.event
            )
        return self._influences[measure]

    def by_group(self, column: str) -> list[float]:
        """The leading measure."""
        if column not in self._by_group:
            on, (names, of_row) = self.yardstick, self.yardstick.groups(column)
            groups = (self._decisions.take(of_row == group) for group in range(len(names)))
            self._by_group[column] = [g.figures(on.goal, on.event)[on.leading] for g in groups]
        return self._by_group[column]

    @property
    def merit(self) -> float:
        """The leading measure, turned so that more is better."""
        leading = self.yardstick.leading
        return METRICS[leading].sign * self.figure(leading)

    def text(self, measure: str) -> str:
        return formats.of_measure(measure)(self.figure(measure))

    @property
    def _decisions(self) -> Decisions:
        return Decisions(self.said, self.yardstick.cases)

    @cached_property
    def _figures(self) -> dict[str, float]:
        return self._decisions.figures(self.yardstick.goal, self.yardstick.event)

    @cached_property
    def stated(self) -> np.ndarray:
        return self.yardstick.outcomes.stated(self.said)

    @cached_property
    def observed_over_stated(self) -> float:
        outcomes, everyone = self.yardstick.outcomes, np.zeros(len(self.stated), np.intp)
        with np.errstate(all="ignore"):
            ratio = outcomes.observed(self.said, everyone) / outcomes.means(self.stated, everyone)
        return ratio.item()

    @cached_property
    def calibration(self) -> list[View]:
        """For groups of rows that are stated to be alike, and about equally large."""
        outcomes, stated = self.yardstick.outcomes, self.stated
        some = slice(None, None, 1 + len(stated) // _MOST_RANKED)
        edges = band_edges(stated[some], outcomes.weights[some], _N_RISK_GROUPS)
        groups = edges.searchsorted(stated, "right")
        columns = outcomes.means(stated, groups), outcomes.observed(self.said, groups)
        return [
            {
                "x": x,
                "y": y,
                "text": f"{rows:,} rows: stated {outcomes.text(x)}, observed {outcomes.text(y)}",
            }
            for x, y, rows in np.rec.fromarrays([*columns, np.bincount(groups)]).tolist()
            if np.isfinite(x + y)
        ]


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Judged
    now: Judged

    @property
    def yardstick(self) -> Yardstick:
        return self.now.yardstick

    def measure(self, name: str) -> View:
        metric, yardstick, before, now = METRICS[name], self.yardstick, self.before, self.now
        change = now.figure(name) - before.figure(name)
        row = {
            "name": metric.heading,
            "meaning": metric.meaning,
            "before": before.text(name),
            "now": now.text(name),
            "change": _change_text(name, change) if change else "",
        }
        if name in yardstick.with_intervals and change and np.isfinite(change):
            found = paired_of(name, before.influence(name), now.influence(name), yardstick.cases)
            if np.isfinite(ends := (found.difference.low, found.difference.high)).all():
                row["interval"] = " to ".join(_change_text(name, end) for end in ends)
                row["verdict"] = _VERDICTS[found.winner]
        return row

    def table(self) -> list[View]:
        """The measure that the model serves comes first."""
        rows, pair = [*map(self.measure, self.yardstick.names)], (self.before, self.now)
        further = (
            ("Actual ÷ stated", [round(each.observed_over_stated, 2) for each in pair], ".2f"),
            ("Conditions", [each.model.n_conditions for each in pair], "d"),
            ("Columns", [len(each.model.columns) for each in pair], "d"),
        )
        for name, (before, now), form in further:
            texts = [format(n, form) if np.isfinite(n) else "–" for n in (before, now)]
            change = format(now - before, f"+{form}") if len({*texts, "–"}) == 3 else ""
            change = change.replace("-", "−")
            rows.append({"name": name, "before": texts[0], "now": texts[1], "change": change})
        return rows

    @cached_property
    def is_changed(self) -> np.ndarray:
        return self.before.said.by_row != self.now.said.by_row

    def changed_text(self) -> str:
        n_changed, n_rows = np.count_nonzero(self.is_changed), len(self.is_changed)
        what = self.yardstick.outcomes.answer_noun
        return f"The {what} changes for {n_changed:,} of {n_rows:,} rows"

    def calibration(self) -> View:
        outcomes = self.yardstick.outcomes
        points = {"before": self.before.calibration, "now": self.now.calibration}
        values = [point[axis] for each in points.values() for point in each for axis in "xy"]
        ticks = [tick for tick, _ in Axis.over(values).ticks]
        return {**points, "name": outcomes.name, "ticks": [(t, outcomes.text(t)) for t in ticks]}

    def subgroups(self, column: str) -> View:
        outcomes, leading, pair = (
            self.yardstick.outcomes,
            self.yardstick.leading,
            (self.before, self.now),
        )
        names, of_row = self.yardstick.groups(column)
        sizes, changed = np.bincount(of_row), np.bincount(of_row, self.is_changed)
        figures = [each.by_group(column) for each in pair]
        stated = [outcomes.means(each.stated, of_row) for each in pair]
        observed = outcomes.observed(self.now.said, of_row)

        def text(value: float) -> str:
            return outcomes.text(value) if np.isfinite(value) else formats.NOTHING

        rows = [
            {
                "name": name,
                "rows": f"{sizes[at]:,}",
                "figures": [formats.of_measure(leading)(each[at]) for each in figures],
                "stated": [text(each[at]) for each in stated],
                "observed": text(observed[at]),
                "changed": f"{changed[at] / sizes[at]:.0%}",
            }
            for at, name in enumerate(names)
        ]
        return {"measure": METRICS[leading].heading, "stated": outcomes.name, "rows": rows}

    def changes(self) -> View:
        """What became of the rows that changed, and those whose stated number moved most."""
        outcomes, changed = self.yardstick.outcomes, np.flatnonzero(self.is_changed)
        moves = np.abs(self.now.stated[changed] - self.before.stated[changed])
        listed = np.argpartition(-moves, min(_MOST_LISTED, len(moves)) - 1)[:_MOST_LISTED]
        before, now = self.before.said.by_row, self.now.said.by_row
        rows = [
            {
                "place": row,
                "number": int(self.yardstick.part.positions[row]) + 1,
                "before": outcomes.prediction_text(before[row]),
                "now": outcomes.prediction_text(now[row]),
                "actual": outcomes.actual(row),
            }
            for row in changed[listed[np.argsort(-moves[listed])]].tolist()
        ]
        return {"rows": rows, "flows": outcomes.flows(changed, before[changed], now[changed])}


def _change_text(measure: str, change: float) -> str:
    return formats.of_difference(measure)(change).replace("-", "−") if np.isfinite(change) else ""
