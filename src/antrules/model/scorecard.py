"""The public scorecard: an additive model with its text, inspection and exports."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.labels import find_class
from antrules.model import tabulating
from antrules.model.additive import AdditiveModel
from antrules.model.conditions import COMPARISONS, Condition, comparable
from antrules.model.public import PublicModel
from antrules.model.terms import Linear, Scale, Term

__all__ = ["Linear", "Scale", "Scorecard", "Term"]


class Scorecard(PublicModel, AdditiveModel):
    """Rules whose points add up: every rule that matches a row adds to its total.

    The total is the prediction, or gives a risk by its `scale`. A scorecard is immutable, and its
    text is the saved model. Get one from a fitted estimator's `rules_`, or from `parse` or `load`.

    Parameters
    ----------
    rules : tuple of Term
        Each has `conditions`, all of which must hold, and its `points`. With more than two classes,
        `label` is the class that gets them. With `linear`, they are for each unit of a column.
    start : float, or one for each class
        What every row gets.
    target : Target
        The `name` and the `classes` of what is predicted. An amount has no classes.
    columns : tuple of Column
        How each column is read. Those that no rule uses are dropped.
    counts : tuple of tuple of float, optional
        The rows of each class that each rule matches, then all rows, then those in each of `bands`.
        For amounts: the rows, their mean and their standard deviation.
    learned_rows : int, optional
        The size of the training data.
    scale : Scale, optional
        How a total turns into a risk, such as the odds of a class.
    multiplies : bool, default=False
        For amounts, whether the start and the points are factors.
    cutoff : float, optional
        For two classes, the lowest total that predicts `scale.label`. By default, at even odds.
    favours : tuple of float, optional
        For more classes, points that count when the label is chosen, but not in probabilities.
    edges : tuple of float, optional
        For amounts, the predictions at which the counted bands meet. Counting chooses them.
    characteristics : tuple of Characteristic, optional
        For a table, each column's bins. Their terms are then the first of the `rules`.
    limits : tuple, default=(None, None)
        For amounts, the least and the most that is predicted.
    goal : Goal, optional
        The positive class, and the objective, costs and floors that the model was fitted for.
    interval : Interval, optional
        For amounts, how far the true amount may lie from the prediction.
    profile : Profile, optional
        The counted rows column by column, which `check` compares later rows with.
    version : int, optional
        The rule file format to write. It is the oldest that can hold the scorecard.
    **recorded
        Whatever else its kind of target takes from the counted rows.

    Attributes
    ----------
    n_conditions : int
        The scorecard's size. A set counts once for each of its values, and a linear term once.
    positive : label or None
        The event of interest: as given, or else the rarer of two classes.
    bands : tuple
        The ranges of the total in the printed table from total to risk.

    Examples
    --------
    >>> from antrules import Scorecard
    >>> card = Scorecard.parse('''
    ... target outcome: bad, good
    ... points for bad: 0 is even odds, and 5 more double them
    ... START -5
    ... IF duration >= 23 ADD 5
    ... IF age <= 25 ADD 5
    ... ''')
    >>> card.predict_one({"duration": 36, "age": 22})
    'bad'
    >>> [(total, round(risk, 2)) for total, risk in card.risk_table()[::5]]
    [(-5, 0.33), (0, 0.5), (5, 0.67)]
    """

    def as_table(
        self,
        *,
        special: Mapping[str, Sequence[Any]] | None = None,
        cuts: Mapping[str, Sequence[Any]] | None = None,
        whole: Collection[str] = (),
        keep: Collection[Term] = (),
    ) -> Self:
        """The same totals, from one table of bins or one curve for each column.

        Rules that no table can hold exactly stay IF lines, as do those in `keep`. `special` codes
        and `cuts` or groups make bins even where the points are equal. In the columns that hold
        only `whole` numbers, `<= 25` may become `< 26`. The counts are dropped: `refit` takes them.
        """
        return tabulating.as_table(self, special, cuts, whole, keep)

    def table(self, backend: str | None = None) -> Any:
        """A frame with one row for each bin: its `column`, `bin`, `points`, `rows` and `share`.

        For classes, also the event's `rate`, the weight of evidence (`woe`) and the column's
        information value (`iv`). Otherwise, the figures of the bin's counts, such as the `mean`
        and `sd` of amounts. IF lines are not in it.
        """
        from antrules.export.frame import bin_columns, frame_of

        return frame_of(bin_columns(self.as_table()), backend)

    def points(self, X: Any) -> Any:
        """A frame of each row's points from each column, and from each interaction.

        With the start, they come to `totals(X)`.
        """
        from antrules.export.frame import frame_like

        example = np.zeros(1, np.int64 if self.is_whole else np.float64)
        points = self._for_rows(self.points_of, X, self.points_names, example)
        if not isinstance(points, np.ndarray):
            return points
        return frame_like(X, dict(zip(self.points_names, points.T, strict=True)))

    def with_neutral_points(self, min_rows: float = 1) -> Self:
        """`missing` and `other` bins with fewer rows than this get their column's mean points.

        The counts are dropped if that changes the total of any counted row.
        """
        return tabulating.with_neutral_points(self, min_rows)

    def without_start(self) -> Self:
        """With one scale: the same risks from totals that start at 0, on a scale that is moved."""
        return tabulating.without_start(self)

    def grouped(self) -> Self:
        """The same rules, sorted so that each column's steps read as a ladder. Drops the counts."""
        if self.is_table:
            return self
        return replace(self, rules=tuple(sorted(self.rules, key=self._ladder_order)), counts=None)

    def rescaled(
        self, base: float = 600, odds: float = 50, double: float = 20, label: Any = None
    ) -> Self:
        """In a lender's convention: `base` points at these `odds`, and `double` more double them.

        The points are for `label`, by default the class that is not the event. Whole points stay
        whole, so unless `double` is a multiple of the present one, totals move by rounding and the
        counts are dropped.
        """
        old_cutoff, old_start, old_scale = self.required_cutoff(), self.starts[0], self.odds_scale
        if not (odds > 0 and double > 0 and math.isfinite(base + odds + double)):
            raise AntrulesError("The odds, and the points that double them, must be above zero.")
        classes = self.target.classes
        place = classes[0] == self.positive if label is None else find_class(label, self.target)
        scale, sign = (
            Scale(classes[place], double, base, odds),
            1 if place == self.scored_class else -1,
        )
        factor = sign * double / old_scale.double

        def printed(number: float) -> float:
            return round(number) if self.is_whole else float(f"{number:.6g}")

        start = printed(scale.total_at(1) + factor * (old_start - old_scale.total_at(1)))
        # The same rows fall on each side: halfway between whole totals is never a tie.
        cutoff = start + factor * (old_cutoff - self.is_whole / 2 - old_start)
        if exact := self.is_whole and float(factor).is_integer():
            cutoff = start + factor * (old_cutoff - old_start) + (sign < 0)
        card = replace(
            self.with_numbers([*(printed(term.points * factor) for term in self.rules), start]),
            scale=scale,
            cutoff=cutoff if self.is_whole else printed(cutoff),
            counts=None,
            goal=replace(self.goal, positive=self.positive),
        )
        card = tabulating.from_zero(card) if card.is_table else card
        if not (exact and self.counts and float(old_scale.double).is_integer()):
            return card
        # Bands keep their width in doublings; only at the far ends may the two cards' differ.
        old, bands = self.counts[len(self) + 1 :], np.zeros((len(card.bands), 2))
        for (low, high), counts in zip(self.bands, old, strict=True):
            total = start + factor * ((low if low > -math.inf else high - 1) - old_start)
            bands[card.readout.bands_at(np.array([total]))] += counts
        counted = np.vstack([self.counts[: len(self) + 1], bands])
        whole = all(type(count) is int for count in self.overall)
        return card.with_counts(counted.astype(np.int64) if whole else counted)

    def _ladder_order(self, term: Term) -> tuple[Any, ...]:
        def step(condition: Condition) -> tuple[Any, ...]:
            if condition.op not in COMPARISONS:
                return (condition.column, 1, not condition.values, 0)
            (value,), order = condition.values, self.columns_by_name[condition.column].values
            return (condition.column, 0, 0, order.index(value) if order else comparable(value))

        place = self.target.classes.index(term.label) if self.by_class else 0
        names, low = term.column_names, term.linear.low if term.linear else math.inf
        return place, len(names), names, [*map(step, term.conditions)], low, term.points
