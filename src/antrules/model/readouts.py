"""How a scorecard's totals are read: as the prediction, against a cutoff, or against each other."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.model.matching.one_row import RowFunction, number_literal
from antrules.stats.ranks import ranked
from antrules.stats.rounding import plain_number

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.kinds import TargetKind

WIDEST_ODDS = 2**12  # beyond these odds, either way, totals share a band; saved files depend on it
_MOST_DOUBLINGS = 100
_AMOUNT_BANDS = 5
_LONGEST_RISK_TABLE = 10_000
ONLY_TWO_CLASSES = "This is only for a scorecard of two classes."


class Readout(ABC):
    """From totals to predictions, and to the bands in which rows are counted."""

    def __init__(self, card: "AdditiveModel") -> None:
        self.card = card

    @property
    @abstractmethod
    def bands(self) -> tuple[Any, ...]: ...

    @abstractmethod
    def outcomes_at(self, totals: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def row_lines(self, function: RowFunction) -> Iterator[str]:
        """The statements that return one row's prediction, from its totals t0, t1 and so on."""

    def probabilities_at(self, totals: np.ndarray) -> np.ndarray | None:
        return None

    def event_risks(self, totals: np.ndarray) -> np.ndarray | None:
        """The one risk that sums up each total, if there is one."""
        return None

    def risk_table(self) -> list[tuple[float, ...]]:
        raise AntrulesError(ONLY_TWO_CLASSES)

    def _whole_totals(self) -> list[int]:
        least, most = self.card.usual_totals(WIDEST_ODDS**2)
        stride = 1 + int((most - least) // _LONGEST_RISK_TABLE)
        return [*range(math.floor(least), math.ceil(most) + 1, stride)]

    def cutoff_for(self, given: float | None) -> float | None:
        """The total from which the scorecard predicts the class of its scale, if it has one."""
        return None

    @property
    def has_whole_bands(self) -> bool:
        """Whether a band can be named by its first and last total."""
        return False

    @cached_property
    def edges(self) -> np.ndarray:
        """Between the bands in which a pass sums the rows."""
        return np.array([low for low, _ in self.bands[1:]], np.float64)

    @property
    def n_summed_bands(self) -> int:
        return len(self.edges) + 1

    @property
    def band_outcomes(self) -> np.ndarray:
        return self.outcomes_at(np.array([low for low, _ in self.bands]))

    def bands_at(self, totals: np.ndarray) -> np.ndarray:
        if totals.dtype.kind != "i":
            return self.edges.searchsorted(totals, "right")
        distinct, places = ranked(totals)  # counting takes far less time than searching
        return self.edges.searchsorted(distinct, "right").take(places)

    def sums(
        self, totals: np.ndarray, kind: "TargetKind", y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        """One row for each of the summed bands."""
        centres = self.card.centres[len(self.card) + 1 :]
        return kind.sums(self.bands_at(totals), centres, y, weights)

    def counted(self, sums: np.ndarray) -> "AdditiveModel":
        """The scorecard with the counts of these sums."""
        return replace(self.card, counts=self.card.kind.counts(sums, self.card.centres))


class DirectReadout(Readout):
    """The total is the prediction. Each band holds about a fifth of the counted rows."""

    @cached_property
    def bands(self) -> tuple[Any, ...]:
        edges = self.card.edges
        return tuple(pairwise([-math.inf, *edges, math.inf])) if edges else ()

    def outcomes_at(self, totals: np.ndarray) -> np.ndarray:
        low, high = self.card.limits
        return totals if low is None and high is None else np.clip(totals, low, high)

    def row_lines(self, function: RowFunction) -> Iterator[str]:
        for op, limit in zip("<>", self.card.limits, strict=True):
            if limit is not None:
                yield f"if t0 {op} {number_literal(limit)}: return {number_literal(limit)}"
        yield "return t0"

    @cached_property
    def edges(self) -> np.ndarray:
        """At first those of many narrow bands, as a pass cannot know where the rows lie."""
        if self.card.edges:
            return np.array(self.card.edges, np.float64)
        least, most = self.card.total_range
        is_range = least < most and math.isfinite(most - least)
        return self.card.link.grid(least, most) if is_range else np.zeros(0)

    def counted(self, sums: np.ndarray) -> "AdditiveModel":
        """Bands are merged at the edges that come nearest to equal shares of the rows."""
        card = self.card
        sums, by_band = np.split(sums, [len(card) + 1])
        below, edges = np.cumsum(card.kind.rows(by_band)), tuple[float, ...]()
        if len(inner := np.flatnonzero((below[:-1] > 0) & (below[:-1] < below[-1]))):
            wanted = below[-1] * np.arange(1, _AMOUNT_BANDS) / _AMOUNT_BANDS
            chosen = np.unique([inner[np.abs(below[inner] - rows).argmin()] for rows in wanted])
            edges = tuple(map(plain_number, self.edges[chosen]))
            sums = np.vstack([sums, np.add.reduceat(by_band, [0, *(chosen + 1)])])
        return replace(card, counts=card.kind.card_counts(card, sums), edges=edges)


class CutoffReadout(Readout):
    """One total gives the odds of two classes. Bands are a doubling wide, split at the cutoff."""

    @cached_property
    def bands(self) -> tuple[Any, ...]:
        card, cutoff = self.card, self.card.required_cutoff()
        width = max(1, round(card.odds_scale.double)) if card.is_whole else card.odds_scale.double
        first, last = (int((total - cutoff) // width) for total in card.usual_totals(WIDEST_ODDS))
        steps = range(first + 1, last + 1)[:_MOST_DOUBLINGS]
        edges = {plain_number(round(cutoff + k * width, 9)) for k in steps}
        edges = {edge for edge in edges if abs(edge - cutoff) > width / 2} | {cutoff}
        return tuple(pairwise([-math.inf, *sorted(edges), math.inf]))

    @property
    def has_whole_bands(self) -> bool:
        return self.card.is_whole

    def outcomes_at(self, totals: np.ndarray) -> np.ndarray:
        return ((totals >= self.card.required_cutoff()) == bool(self.card.scored_class)).view(
            np.int8
        )

    def probabilities_at(self, totals: np.ndarray) -> np.ndarray:
        signs = np.array([1.0, -1.0] if self.card.scored_class else [-1.0, 1.0])
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(self.card.odds_scale.log_odds(totals)[:, None] * signs))

    def event_risks(self, totals: np.ndarray) -> np.ndarray:
        return self.probabilities_at(totals)[:, self.card.target.classes.index(self.card.positive)]

    def risk_table(self) -> list[tuple[float, ...]]:
        totals = self._whole_totals()
        risks = self.probabilities_at(np.array(totals, np.float64))[:, self.card.scored_class]
        return [*zip(totals, risks.tolist(), strict=True)]

    def cutoff_for(self, given: float | None) -> float:
        """By default at even odds, where a tie goes to the first class, as in `argmax`."""
        card, cutoff = self.card, given
        if cutoff is None:
            cutoff = round(card.odds_scale.total_at(1), 9)
            cutoff += card.is_whole and card.scored_class and float(cutoff).is_integer()
        elif math.isinf(cutoff):
            least, most = card.total_range
            cutoff = math.floor(most) + 1 if cutoff > 0 else math.floor(least)
        return plain_number(math.ceil(cutoff) if card.is_whole else cutoff)

    def row_lines(self, function: RowFunction) -> Iterator[str]:
        classes, scored = function.constant(self.card.target.classes), self.card.scored_class
        cutoff = number_literal(self.card.required_cutoff())
        yield f"return {classes}[{scored} if t0 >= {cutoff} else {1 - scored}]"


class HighestReadout(Readout):
    """Each class has a total, and the highest wins. The bands are the predicted classes."""

    @property
    def bands(self) -> tuple[Any, ...]:
        return self.card.target.classes

    @property
    def n_summed_bands(self) -> int:
        return len(self.bands)

    @property
    def band_outcomes(self) -> np.ndarray:
        return np.arange(len(self.bands))

    def outcomes_at(self, totals: np.ndarray) -> np.ndarray:
        return (totals + np.array(self.card.offsets or 0)).argmax(axis=1)

    bands_at = outcomes_at

    def probabilities_at(self, totals: np.ndarray) -> np.ndarray:
        log_odds = self.card.odds_scale.log_odds(totals)
        odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def row_lines(self, function: RowFunction) -> Iterator[str]:
        offsets = enumerate(self.card.offsets or [0] * len(self.bands))
        totals = (f"t{place}" + f" + {number_literal(by)}" * bool(by) for place, by in offsets)
        yield f"totals = [{', '.join(totals)}]"
        yield f"return {function.constant(self.bands)}[totals.index(max(totals))]"
