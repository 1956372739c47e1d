"""A scorecard's outputs, from its totals."""

import math
from collections.abc import Sequence
from functools import cached_property

from antrules.export.formulas import (
    Constant,
    Formula,
    Holds,
    Named,
    Operand,
    Printed,
    call,
    choice,
    clipped,
    joined,
    lookup,
)
from antrules.export.plans.intervals import interval_ends
from antrules.export.plans.totals import totals_of
from antrules.model.additive import AdditiveModel
from antrules.model.inspection.reasons import Reason, scorecard_reasons

LARGEST_EXPONENT = 700.0  # beyond it, EXP is an error in some databases


class ScorecardFormulas:
    def __init__(self, card: AdditiveModel, n_reasons: int) -> None:
        self.model, self._n_reasons = card, n_reasons
        self.totals = totals_of(card)
        self._values = [total.value for total in self.totals]

    def output(self, source: str) -> Formula:
        """One of `predictions.output_sources`."""
        if source in ("low", "high"):
            return self._ends[source]
        return getattr(self, source)

    @cached_property
    def _ends(self) -> dict[str, Formula]:
        return interval_ends(self.model, self.total)

    @cached_property
    def total(self) -> Formula:
        low, high = (None if end is None else float(end) for end in self.model.limits)
        held = clipped(self._values[0], low, high)
        return held if low is high is None else Named("amount", held)

    @cached_property
    def label(self) -> Formula:
        return self.by_class(self.model.target.classes)

    @cached_property
    def points(self) -> Formula:
        """If each class has a total, that of the predicted class."""
        if not self.model.by_class:
            return self._values[0]
        if self.model.offsets:
            return Named("points", self.by_class(self._values))
        return self._best_score

    @cached_property
    def probability(self) -> Formula:
        card = self.model
        if card.by_class:
            return self._share(self.points)
        signs = [-1 if label == card.scored_label else 1 for label in card.target.classes]
        return self._logistic(self.by_class(signs) * self._above_even)

    @cached_property
    def risk(self) -> Formula:
        card = self.model
        if card.by_class:
            return self._share(self._values[card.target.classes.index(card.positive)])
        return self._logistic(self._above_even, 1 if card.is_reversed else -1)

    def reason(self, rank: int) -> Formula:
        """The strongest has rank 1. It is cut out of the joined codes of all that apply."""
        if not (codes := self._reason_codes):
            return Constant(None)
        width = len(next(iter(codes.values())))
        code = call("substring", self._applying, (rank - 1) * width + 1, width)
        return lookup(Named(f"code of reason {rank}", code), codes.values(), codes)

    @cached_property
    def _reasons(self) -> Sequence[Reason]:
        return self.model.remembered(scorecard_reasons).items

    @cached_property
    def _reason_codes(self) -> dict[str, str]:
        texts = dict.fromkeys(reason.text for reason in self._reasons)
        return {text: f"{number:0{len(str(len(texts)))}}" for number, text in enumerate(texts, 1)}

    @cached_property
    def _applying(self) -> Formula:
        codes = self._reason_codes
        padding = "0" * len(str(len(codes))) * self._n_reasons

        def if_applying(reason: Reason) -> Formula:
            met, failed = ("", codes[reason.text]) if reason.negated else (codes[reason.text], "")
            return choice([(Holds(reason.conditions), met)], failed)

        by_total = [
            joined(
                "concat",
                [*(if_applying(r) for r in self._reasons if r.label in (None, t.label)), padding],
            )
            for t in self.totals
        ]
        return Named("reasons", self.by_class(by_total) if self.model.by_class else by_total[0])

    def by_class(self, results: Sequence[Operand]) -> Formula:
        """The result that stands in the place of the predicted class."""
        card = self.model
        if card.by_class:
            return lookup(self._best_score, self._scores, results)
        reached = call(">=", self._values[0], self._cutoff)
        return choice([(reached, results[card.scored_class])], results[1 - card.scored_class])

    @cached_property
    def _cutoff(self) -> Printed:
        card = self.model
        line = f"the lowest total that predicts {card.scored_label}"
        return Printed(card.required_cutoff(), "Cut-off", line)

    @cached_property
    def _scores(self) -> list[Formula]:
        if not self.model.offsets:
            return [*self._values]
        return [
            Named(f"score for {total.label}", total.value + float(by))
            for total, by in zip(self.totals, self.model.offsets, strict=True)
        ]

    @cached_property
    def _best_score(self) -> Formula:
        return Named("best score", joined("max", self._scores))

    @cached_property
    def _above_even(self) -> Formula:
        return self._values[0] - float(self.model.odds_scale.total_at(1))

    def _logistic(self, points: Formula, sign: int = 1) -> Formula:
        return Constant(1) / (Constant(1) + self._odds(points, sign))

    def _share(self, total: Formula) -> Formula:
        """The probability of the class with this total."""
        return self._odds(self._shifted(total)) / self._all_odds

    @cached_property
    def _all_odds(self) -> Formula:
        return Named("odds", joined("+", [self._odds(self._shifted(t)) for t in self._values]))

    def _shifted(self, total: Formula) -> Formula:
        return total - self._highest if self._may_overflow else total

    @cached_property
    def _highest(self) -> Formula:
        if not self.model.offsets:
            return self._best_score
        return Named("highest total", joined("max", self._values))

    def _odds(self, points: Formula, sign: int = 1) -> Formula:
        exponent = points * (sign * math.log(2) / self.model.odds_scale.double)
        if self._may_overflow:
            exponent = clipped(exponent, -LARGEST_EXPONENT, LARGEST_EXPONENT)
        return call("exp", exponent)

    @cached_property
    def _may_overflow(self) -> bool:
        """Whether a ratio of two odds could pass the range of a float."""
        card = self.model
        even = 0 if card.by_class else card.odds_scale.total_at(1)
        reach = max(
            abs(start.points - even)
            + sum(abs(t.points) * t.most_units for t in card.rules if t.label == start.label)
            for start in card.start_terms
        )
        return 2 * reach * math.log(2) / card.odds_scale.double > LARGEST_EXPONENT
