"""The columns that `antrules predict` and the exports add to a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.scalars import category_text
from antrules.frames.table import Table
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.reasons import reason_codes

_Coded = tuple[np.ndarray, np.ndarray | None]
_MOST_TOTALS_LISTED = 2**12


@dataclass(frozen=True)
class Output:
    """Row i is `values[codes[i]]`, or without codes `values[i]`. NaN and None are empty cells."""

    name: str
    values: np.ndarray
    codes: np.ndarray | None
    is_label: bool = False  # its values are classes, even if they look like numbers


def output_sources(model: Model) -> dict[str, str]:
    """Each column's name, and that of the output which fills it."""
    sources = dict(model.kind.outputs[model.form])
    if model.interval:
        sources |= {"low": "low", "high": "high"}
    if model.positive is not None:
        sources[f"probability_{category_text(model.positive)}"] = "risk"
    return sources | {name: name for name in model.kind.risk_outputs(model)}


def risk_names(model: Model) -> list[str]:
    """The columns with the risk of the event."""
    of_class = [name for name, source in output_sources(model).items() if source == "risk"]
    return of_class + model.kind.risk_outputs(model)


def unknown_outputs(model: Model) -> tuple[str, ...]:
    """The sources that a list lacks until it has counts."""
    return () if model.form == "scorecard" or model.counts else ("probability", "risk")


def output_names(model: Model, reasons: int = 0, points: bool = False) -> list[str]:
    parts = [f"points_{name}" for name in _scorecard(model).points_names] if points else []
    return [*output_sources(model), *(f"reason_{k + 1}" for k in range(reasons)), *parts]


def _scorecard(model: Model) -> AdditiveModel:
    if not isinstance(model, AdditiveModel):
        raise AntrulesError("A list has no points: one rule decides each row. Ask for reasons.")
    return model


def free_suffix(names: Sequence[str], taken: Iterable[str]) -> str:
    """The first of "", "_2", "_3" and so on with which no name is taken, in any letter case."""
    folded = {name.casefold() for name in taken}
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    return next(s for s in suffixes if folded.isdisjoint((name + s).casefold() for name in names))


def predictions(
    model: Model, X: Any, reasons: int = 0, warn: bool = True, points: bool = False
) -> list[Output]:
    """One output for each of `output_names`."""
    table = Table.of(X)
    sources = output_sources(model)
    if isinstance(model, DecisionList):
        known, deciding = known_outputs(model), model.apply(table, warn=warn)
        empty = np.full(len(model) + 1, np.nan)
        coded: list[_Coded] = [(known.get(source, empty), deciding) for source in sources.values()]
    else:
        assert isinstance(model, AdditiveModel)
        outputs = _ScorecardOutputs(model, table, warn)
        coded = [*map(outputs.of, sources.values())]
    if (widths := model.widths(table)) is not None:
        predicted, codes = coded[0]
        bounds = model.bounds_at(predicted if codes is None else predicted[codes], widths)
        low = [*sources].index("low")
        coded[low : low + 2] = [(ends, None) for ends in bounds.T.copy()]
    columns = [
        Output(name, values, codes, is_label=source == "label")
        for (name, source), (values, codes) in zip(sources.items(), coded, strict=True)
    ]
    if reasons:
        texts, codes = reason_codes(model, table, reasons)
        names = output_names(model, reasons)[len(columns) :]
        columns += [Output(name, texts, row) for name, row in zip(names, codes, strict=True)]
    if points:
        names = output_names(model, reasons, points)[len(columns) :]
        parts = _scorecard(model).points_of(table, warn=False).T
        columns += [Output(name, part, None) for name, part in zip(names, parts, strict=True)]
    return columns


def by_rule(rules: DecisionList, source: str) -> np.ndarray:
    """One of a list's outputs, for each rule and last for the default."""
    if source in (names := rules.kind.risk_outputs(rules)):
        return np.asarray(rules.stated_probabilities())[:, names.index(source)]
    match source:
        case "rule":
            return np.arange(1, len(rules) + 2)
        case "probability":
            return np.array(rules.label_probabilities())
        case "risk":
            return np.array(rules.risks())
        case "low" | "high":
            return rules.bounds_at(rules.label_array)[:, int(source == "high")]
    return rules.label_array


def known_outputs(rules: DecisionList) -> dict[str, np.ndarray]:
    """`by_rule` for each of a list's outputs, except those that need counts if it has none."""
    unknown = unknown_outputs(rules)
    if rules.interval and rules.interval.widenings:  # the rule alone does not settle them
        unknown += ("low", "high")
    sources = output_sources(rules).values()
    return {source: by_rule(rules, source) for source in sources if source not in unknown}


class _ScorecardOutputs:
    def __init__(self, card: AdditiveModel, table: Table, warn: bool) -> None:
        totals = card.totals(table, warn=warn)
        self._card, self._totals, self._codes = card, totals, None
        # Each of a few whole totals is worked out, and later written, only once.
        if len(totals) and card.readout.has_whole_bands and np.ptp(totals) < _MOST_TOTALS_LISTED:
            self._codes = (totals - totals.min()).astype(np.intp)
            self._totals = np.arange(totals.min(), totals.max() + 1)
        self._outcomes = card.readout.outcomes_at(self._totals)

    def of(self, source: str) -> _Coded:
        if source in (names := self._card.kind.risk_outputs(self._card)):
            return self._probabilities[:, names.index(source)], self._codes
        return getattr(self, source)()

    def total(self) -> _Coded:
        return self._outcomes, self._codes

    def label(self) -> _Coded:
        labels = self._card.kind.decoded(np.arange(len(self._card.target.classes)))
        return labels, self._outcomes if self._codes is None else self._outcomes.take(self._codes)

    def points(self) -> _Coded:
        points = self._of_predicted(self._totals) if self._card.by_class else self._totals
        return points.astype(np.int64) if self._card.is_whole else points, self._codes

    def probability(self) -> _Coded:
        return self._of_predicted(self._probabilities), self._codes

    def risk(self) -> _Coded:
        event = self._card.target.classes.index(self._card.positive)
        return self._probabilities[:, event], self._codes

    def low(self) -> _Coded:
        return self._bounds[:, 0], self._codes

    def high(self) -> _Coded:
        return self._bounds[:, 1], self._codes

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return np.asarray(self._card.readout.probabilities_at(self._totals))

    @cached_property
    def _bounds(self) -> np.ndarray:
        return self._card.bounds_at(self._outcomes)

    def _of_predicted(self, by_class: np.ndarray) -> np.ndarray:
        return by_class[np.arange(len(by_class)), self._outcomes]
