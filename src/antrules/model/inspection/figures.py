"""What a model's counts say of its bins and its columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList

_EMPTY_CELL = 0.5  # rows that stand in for none, so that a weight of evidence is finite
_LINEAR_SPREAD = 0.25  # mean distance from the middle of a range, if its rows lie evenly

Share = tuple[Sequence[str], float]  # some columns, and what they account for together


def bin_figures(card: AdditiveModel) -> dict[str, list[Any]]:
    """For each bin: its rows, their share and their outcomes. None where nothing is known."""
    names = ("rows", "share", *(card.kind.count_names[1:] or ("rate", "woe", "iv")))
    figures: dict[str, list[Any]] = {name: [] for name in names}
    if card.counts is None:
        return {name: [None] * len(card.bins) for name in names}
    for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
        counts = np.array(card.counts[span])
        rows = card.kind.rows(counts)
        if card.target.classes:
            event = card.positive if characteristic.label is None else characteristic.label
            outcomes = _evidence(counts[:, card.target.classes.index(event)], rows)
        else:
            outcomes = counts[:, 1:].T
        for name, numbers in zip(names, (rows, rows / (rows.sum() or 1), *outcomes), strict=True):
            figures[name] += [None if n != n else n for n in _where_known(name, numbers, rows)]
    return figures


def outcome_rates(card: AdditiveModel) -> list[float | None]:
    """For each rule's rows: the share of the event or of the rule's class, or the mean amount."""
    rates: list[float | None] = [None] * len(card)
    for index, counts in enumerate((card.counts or ())[: len(card)]):
        if rows := card.kind.rows(counts).item():
            label = card.group_labels[index]
            if classes := card.target.classes:
                rates[index] = counts[classes.index(label)] / rows
            else:
                rates[index] = counts[card.kind.rate_place]
    return [None if rate != rate else rate for rate in rates]  # a mean may be withheld


def _where_known(name: str, numbers: np.ndarray, rows: np.ndarray) -> list[float]:
    is_outcome = name not in ("rows", "share", "iv")
    return (np.where(rows > 0, numbers, np.nan) if is_outcome else numbers).tolist()


def _evidence(events: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each bin's rate, its weight of evidence (above 0 if it is safer), and their column's IV."""
    cells = np.array([rows - events, events], np.float64)
    cells += _EMPTY_CELL * ((cells.min(axis=0) <= 0) & (rows > 0))
    with np.errstate(invalid="ignore"):
        of_others, of_events = cells / cells.sum(axis=1, keepdims=True)
        woe = np.log(of_others / of_events)
        value = np.nansum((of_others - of_events) * woe)
        return np.array([events / rows, woe, np.full(len(rows), value)])


def importances(model: Model) -> dict[str, float]:
    """Each column's share in what the model tells apart. A rule's columns share it equally."""
    totals = dict.fromkeys(model.columns_by_name, 0.0)
    if isinstance(model, DecisionList):
        shares = _of_list(model)
    else:
        assert isinstance(model, AdditiveModel)
        shares = _of_scorecard(model)
    for names, amount in shares:
        for name in names:
            totals[name] += amount / len(names)
    whole = sum(totals.values()) or 1
    return {name: totals[name] / whole for name in sorted(totals, key=lambda n: -totals[n])}


def _of_scorecard(card: AdditiveModel) -> Iterator[Share]:
    """How far a row's points lie from the mean ones, on average."""
    rows = card.kind.rows(card.current_counts()) / (card.n_rows or 1)
    for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
        scores = card.link.to_score(np.array(characteristic.points, float))
        yield [characteristic.column], float(rows[span] @ np.abs(scores - rows[span] @ scores))
    for term, share in zip(card.interactions, rows[len(card.bins) :].tolist(), strict=False):
        spread = (
            share * term.most_units * _LINEAR_SPREAD if term.linear else 2 * share * (1 - share)
        )
        yield term.column_names, abs(float(card.link.to_score(term.points))) * spread


def _of_list(rules: DecisionList) -> Iterator[Share]:
    """The squared error that each rule saves by parting its rows from those that are left."""
    sums = np.array(rules.current_counts(), np.float64)
    rows = rules.kind.rows(sums)
    if not rules.target.classes:  # the amounts stand for the means, which may be withheld
        sums = (rules.label_array * rows)[:, None]
    for index, rule in enumerate(rules.rules):
        taken, left = rows[index], rows[index + 1 :].sum()
        if taken and left:
            gap = sums[index] / taken - sums[index + 1 :].sum(axis=0) / left
            names = sorted({condition.column for condition in rule.conditions})
            yield names, float(gap @ gap * taken * left / (taken + left))
