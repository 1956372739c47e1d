"""A sequence of models, shown as a grid of columns by models."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np

from antrules.experiments.result_tables import Results, ResultTable
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection.figures import importances
from antrules.rashomon.ants import distance
from antrules.rashomon.judging import event_of, risks
from antrules.rashomon.needs import Need, needs_of
from antrules.rashomon.refits import Refits, columns_of
from antrules.stats.metrics import Metric


class Models(Results, Sequence[Model]):
    """The first is the estimator's own."""

    def __init__(self, models: Sequence[Model], refits: Refits) -> None:
        self.models, self._refits = tuple(models), refits
        self.measure = refits.judge.measure
        self._rows: dict[str, list[float]] = {}

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, index: Any) -> Any:
        return self.models[index]

    @cached_property
    def grid(self) -> dict[str, list[bool]]:
        """For each column, whether each model uses it. The most used come first."""
        used, shares = [*map(columns_of, self.models)], importances(self.models[0])
        counts = Counter(name for names in used for name in names)
        ranked = sorted(counts, key=lambda n: (n not in used[0], -counts[n], -shares.get(n, 0), n))
        return {name: [name in names for names in used] for name in ranked}

    @property
    def distance(self) -> float:
        """The mean Jaccard distance between the models' columns: 0 if all are the same."""
        pairs = combinations(map(columns_of, self.models), 2)
        return float(np.mean([distance(*pair) for pair in pairs] or [0]))

    def predictions(self, X: Any) -> np.ndarray:
        """Rows x models: the event's risk, or else what the models predict.

        Of many classes, none of which is the event, it is the one that the first model predicts.
        `X` may also be one row, as a dict.
        """
        first = self.models[0]
        is_row = isinstance(X, Mapping) and not any(map(np.ndim, X.values()))
        table = Table.of_columns({k: [v] for k, v in X.items()}, 1) if is_row else Table.of(X)
        classes: Any = event_of(first)
        if classes is None and first.target.classes:
            classes = first.answers(table, warn=False).by_row
        return np.column_stack([risks(model, table, classes) for model in self.models])

    def predict_range(self, X: Any) -> np.ndarray:
        """For each row, the lowest and the highest of its `predictions`."""
        predictions = self.predictions(X)
        return np.column_stack([predictions.min(axis=1), predictions.max(axis=1)])

    def with_row(self, row: Any, name: str = "the row") -> Self:
        """The same models, whose grid also shows their predictions for this row."""
        shown = copy.copy(self)
        shown._rows = self._rows | {name: self.predictions(row)[0].tolist()}
        return shown

    @property
    def _metric(self) -> Metric:
        return self._refits.judge.metric

    def _grid_table(self, title: str, figures: list[list[str]], note: str) -> ResultTable:
        marks = [[name, *("x" if used else "." for used in row)] for name, row in self.grid.items()]
        sizes = ["Conditions", *(str(model.n_conditions) for model in self.models)]
        header = ["Model", *map(str, range(1, len(self) + 1))]
        kind, rows = self.models[0].kind, []
        what, text = kind.rate_noun.capitalize(), kind.rate_text
        for name, said in self._rows.items():
            rows.append([f"{what} for {name}", *map(text, said)])
            note += f" For {name} the models range from {text(min(said))} to {text(max(said))}."
        return ResultTable(title, header, [*marks, sizes, *figures, *rows], note)

    def _records(self, figures: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            {"model": at + 1, "conditions": model.n_conditions, **figures[at]}
            | {f"prediction for {name}": said[at] for name, said in self._rows.items()}
            | {f"uses_{name}": row[at] for name, row in self.grid.items()}
            for at, model in enumerate(self.models)
        ]


class Alternatives(Models):
    """Models within noise of the estimator's own, which comes first. Print it for the grid.

    Attributes
    ----------
    measure : str
        What the models are judged by, on the rows that they were fitted to.
    figures : list of float
        Each model's.
    most_cost : float
        How much worse than the first a model may be, in the measure's units.
    grid : dict
        For each column, whether each model uses it.
    needs : dict
        For each column of the first model, a `Need`: its `cost`, `is_needed`, `stand_ins` and
        `cost_with_stand_ins`. It is worked out on first use, with a new search for each column.
    """

    def __init__(self, models: Sequence[Model], refits: Refits, tolerance: float) -> None:
        super().__init__(models, refits)
        self.tolerance, self.most_cost = tolerance, tolerance * refits.judge.noise
        self.figures = [*map(refits.judge.figure, models)]

    @cached_property
    def needs(self) -> dict[str, Need]:
        needs = needs_of(self._refits, self.models, self.most_cost)
        return dict(sorted(needs.items(), key=lambda pair: -pair[1].cost))

    @property
    def needed(self) -> list[str]:
        """The columns without which no model within noise was found."""
        return [name for name, need in self.needs.items() if need.is_needed]

    def records(self) -> list[dict[str, Any]]:
        return self._records([{self.measure: figure} for figure in self.figures])

    def result_tables(self) -> list[ResultTable]:
        metric, n_others = self._metric, len(self) - 1
        errors = f"{self.tolerance:g} standard error{'s' * (self.tolerance != 1)}"
        title = f"{n_others} other models are within noise of the first"
        if n_others < 2:
            title = f"{('No', 'One')[n_others]} other model was found within noise of the first"
        note = (
            f"Model 1 is the usual fit. No other is worse by more than {errors} of its "
            f"{metric.name}, which is {metric.text(self.most_cost)}. The figures are from the "
            "rows that the models were fitted to, which flatters them, and larger models more."
        )
        figures = [[metric.title, *map(metric.text, self.figures)]]
        grid = self._grid_table(title, figures, note)
        return [grid, self._needs_table()] if self.needs else [grid]

    def _needs_table(self) -> ResultTable:
        rows = [
            [
                name,
                self._verdict(need),
                *map(self._cost_text, (need.cost, need.cost_with_stand_ins)),
            ]
            for name, need in self.needs.items()
        ]
        header = ["Column", "Is it needed?", "Cost", "With stand-ins"]
        note = (
            f"A cost is the {self._metric.name} that is lost by a new search without the column, "
            "or without its stand-ins too. Columns that are not needed one by one may still be "
            "needed together."
        )
        return ResultTable("Giving up a column of model 1", header, rows, note, n_labels=2)

    def _verdict(self, need: Need) -> str:
        if need.is_pinned:
            return "yes: a pinned rule uses it"
        if need.cost == np.inf:
            return "yes: the constraints cannot be met without it"
        others = " or ".join(need.stand_ins)
        if need.is_needed:
            return f"yes, though {others} makes up for most of it" if others else "yes"
        if (need.cost_with_stand_ins or 0) > self.most_cost:
            return f"this or {others}: they stand in for each other"
        return f"no: {others} stands in for it" if others else "no"

    def _cost_text(self, cost: float | None) -> str:
        return "" if cost is None or cost == np.inf else self._metric.text(cost)
