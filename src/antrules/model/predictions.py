"""The columns that `antrules predict` and the exports add to a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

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


def output_names(model: Model, reasons: int = 0) -> list[str]:
    is_list = isinstance(model, DecisionList)
    if model.is_amount:
        names = ["prediction", *["rule"] * is_list, *["low", "high"] * bool(model.interval)]
    else:
        names = ["prediction", "probability", "rule" if is_list else "points"]
        if model.positive is not None:
            names.append(f"probability_{category_text(model.positive)}")
    return [*names, *(f"reason_{number + 1}" for number in range(reasons))]


def free_suffix(names: Sequence[str], taken: Iterable[str]) -> str:
    """The first of "", "_2", "_3" and so on with which no name is taken, in any letter case."""
    folded = {name.casefold() for name in taken}
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    return next(s for s in suffixes if folded.isdisjoint((name + s).casefold() for name in names))


def predictions(model: Model, X: Any, reasons: int = 0, warn: bool = True) -> list[Output]:
    """One output for each of `output_names`."""
    table = Table.of(X)
    if isinstance(model, DecisionList):
        deciding = model.apply(table, warn=warn)
        columns: list[_Coded] = [(values, deciding) for values in _by_rule(model)]
    else:
        assert isinstance(model, AdditiveModel)
        columns = _of_totals(model, model.totals(table, warn=warn))
    if reasons:
        texts, codes = reason_codes(model, table, reasons)
        columns += [(texts, row) for row in codes]
    names = output_names(model, reasons)
    return [Output(name, *column) for name, column in zip(names, columns, strict=True)]


def _by_rule(rules: DecisionList) -> list[np.ndarray]:
    labels, numbers = rules.label_array, np.arange(1, len(rules) + 2)
    if rules.is_amount:
        return [labels, numbers, *(rules.bounds_at(labels).T if rules.interval else ())]
    unknown = np.full(len(labels), np.nan)
    columns = [labels, np.array(rules.label_probabilities()) if rules.counts else unknown, numbers]
    if rules.positive is not None:
        columns.append(np.array(rules.risks()) if rules.counts else unknown)
    return columns


def _of_totals(card: AdditiveModel, totals: np.ndarray) -> list[_Coded]:
    if card.is_amount:
        bounds = card.bounds_at(totals).T if card.interval else ()
        return [(values, None) for values in (totals, *bounds)]
    classes, codes = card.classes_at(totals), None
    predicted = classes
    few = len(totals) and card.is_whole and np.ptp(totals) < _MOST_TOTALS_LISTED
    if few and not card.by_class:  # each total is then worked out, and later written, only once
        codes, totals = (
            (totals - totals.min()).astype(np.intp),
            np.arange(totals.min(), totals.max() + 1),
        )
        predicted = card.classes_at(totals)
    probabilities, rows = card.probabilities_at(totals), np.arange(len(totals))
    points = totals[rows, predicted] if card.by_class else totals
    columns = [probabilities[rows, predicted], points.astype(np.int64) if card.is_whole else points]
    if card.positive is not None:
        columns.append(probabilities[:, card.target.classes.index(card.positive)])
    return [(card.class_array, classes), *((values, codes) for values in columns)]
