"""Two models on the same rows: their measures, calibration, subgroups and changed decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.inspection.challenges import goal_of
from antrules.model.inspection.challenging import paired
from antrules.model.kinds.measures import Predictions, limits_of
from antrules.report.bands import band_edges
from antrules.report.performance import Decisions, said_of_rows
from antrules.report.subgroups import subgroups
from antrules.stats.metrics import METRICS
from antrules.workbench.draft import Editable
from antrules.workbench.outcomes import OUTCOMES, Outcomes
from antrules.workbench.rows import Part

View = dict[str, Any]  # what the page is sent
_AT_THE_CUTOFF = ("recall", "precision", "flagged")
_UNDIRECTED = ("flagged", "below")  # more is neither better nor worse
_N_WITH_INTERVALS = 2
_SMALL_SHARE = 0.05  # below it, a percentage has a second decimal
_N_RISK_GROUPS = 8
_MOST_LISTED = 12
_MOST_RANKED = 20_000  # rows, to find the edges of the groups of risk
_VERDICTS = {"challenger": "better", "champion": "worse", None: "within chance"}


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
        self._groups: dict[str, dict[str, tuple[np.ndarray, Cases]]] = {}

    def judge(self, model: Editable) -> "Judged":
        return Judged(model, model.answers(self.cases.table, warn=False), self)

    def figures(self, said: Predictions, cases: Cases) -> dict[str, float]:
        return Decisions(said, cases).figures(self.goal, self.event)

    def groups(self, name: str) -> dict[str, tuple[np.ndarray, Cases]]:
        if name not in self._groups:
            masks = subgroups(self.cases.table.select([name]))
            rows = {group: np.flatnonzero(mask) for group, mask in masks.items()}
            self._groups[name] = {group: (at, self.cases.take(at)) for group, at in rows.items()}
        return self._groups[name]


@dataclass(frozen=True, eq=False)
class Judged:
    model: Editable
    said: Predictions
    yardstick: Yardstick

    @cached_property
    def figures(self) -> dict[str, float]:
        return self.yardstick.figures(self.said, self.yardstick.cases)

    @property
    def merit(self) -> float:
        """The leading measure, turned so that more is better."""
        leading = self.yardstick.leading
        return METRICS[leading].sign * self.figures[leading]

    def text(self, measure: str) -> str:
        value = self.figures.get(measure, np.nan)
        return METRICS[measure].phrase(value, 1 + (abs(value) < _SMALL_SHARE))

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

    def measure(self, name: str, with_interval: bool = True) -> View:
        metric, yardstick, before, now = METRICS[name], self.yardstick, self.before, self.now
        change = now.figures.get(name, np.nan) - before.figures.get(name, np.nan)
        row = {
            "name": metric.heading,
            "meaning": metric.meaning,
            "before": before.text(name),
            "now": now.text(name),
            "change": _change_text(name, change) if change else "",
        }
        if with_interval and name not in _UNDIRECTED and change and np.isfinite(change):
            rows = yardstick.cases, yardstick.goal, yardstick.event
            found = paired(name, before.said, now.said, *rows)
            if np.isfinite(ends := (found.difference.low, found.difference.high)).all():
                row["interval"] = " to ".join(_change_text(name, end) for end in ends)
                row["verdict"] = _VERDICTS[found.winner]
        return row

    def table(self) -> list[View]:
        """The measure that the model serves comes first."""
        names, pair = self.yardstick.names, (self.before, self.now)
        rows = [self.measure(name, at < _N_WITH_INTERVALS) for at, name in enumerate(names)]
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
        ticks = np.linspace(min(values, default=0), max(values, default=1), 3).tolist()
        return {**points, "name": outcomes.name, "ticks": [(t, outcomes.text(t)) for t in ticks]}

    def subgroups(self, column: str) -> View:
        yardstick, rows = self.yardstick, []
        name, outcomes = yardstick.leading, yardstick.outcomes
        for group, (at, cases) in yardstick.groups(column).items():
            pair = self.before, self.now
            figures = [yardstick.figures(said_of_rows(each.said, at), cases)[name] for each in pair]
            weights = outcomes.weights[at] if outcomes.weights[at].any() else None
            stated = [np.average(each.stated[at], weights=weights) for each in pair]
            rows.append(
                {
                    "name": group,
                    "rows": f"{len(at):,}",
                    "figures": [*map(METRICS[name].phrase, figures)],
                    "stated": [*map(outcomes.text, stated)],
                    "changed": f"{self.is_changed[at].mean():.0%}",
                }
            )
        return {"measure": METRICS[name].heading, "stated": outcomes.name, "rows": rows}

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
    return "+−"[int(change < 0)] + METRICS[measure].text(abs(change)) if np.isfinite(change) else ""
