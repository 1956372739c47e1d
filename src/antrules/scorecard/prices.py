"""What a term must gain to be worth its place: more than luck could, and enough to matter."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_int, kernel
from antrules.compiled.packed import packed
from antrules.scorecard import tuning
from antrules.scorecard.columns import Columns
from antrules.scorecard.factors import LONGEST_TERM, NO_FACTOR, cut_in_kernel, unpack_in_kernel
from antrules.scorecard.facts import ColumnFacts
from antrules.scorecard.gram import SQUARE, SURPRISED_SQUARE, SURPRISED_SUM
from antrules.scorecard.sample import Sample


class Prices(NamedTuple):
    """Those of one round, in nats."""

    cut_luck: np.ndarray  # by column: what the luckiest of its cuts or values could gain
    opening: np.ndarray  # by column
    is_open: np.ndarray  # by column: whether others use it, so that it counts towards no cap
    base: float = 0.0  # of any condition
    least: float = 0.0  # with the least luck
    usual: float = 0.0  # with typical luck; also of a curve's pieces beyond one for each ramp
    column_luck: float = 0.0  # what the luckiest column could gain
    noise: float = 0.0  # the share of all that luck which is left in the targets
    surprise: float = 0.0  # of the luck beyond what the loss expects, the share that is paid
    interaction: float = 1.0  # multiplies its price
    odd_digit: float = 0.0
    turn: float = 0.0
    reversal: float = 0.0
    objection: float = 0.0
    mixing: float = 0.0  # of steps and ramps in one column; infinite for a fault
    min_support: float = 0.0
    least_change: float = 0.0  # in points; through interactions, a column may wobble by less


class Pricer:
    """`explainable` is all there is to explain, in the loss's units; None if it is information."""

    def __init__(
        self,
        columns: Columns,
        pricing: tuning.Pricing,
        explainable: float | None,
        detail: float,
        min_support: float,
    ) -> None:
        self.pricing, self.explainable = pricing, explainable
        self.detail, self.min_support = detail, float(min_support)
        self.log_rivals, self.log_columns = np.log(columns.n_rivals), math.log(len(columns) or 1)
        self.doubt = tuning.DOUBT * math.log(columns.n_bins.sum() or 1)

    def prices(
        self,
        sample: Sample,
        relevance: np.ndarray,
        is_open: np.ndarray,
        rival_totals: float,
        n_chosen: int,
        is_last: bool,
    ) -> Prices:
        pricing, noise, luck = self.pricing, sample.noise, self.pricing.luck / self.detail
        explainable = sample.information
        if self.explainable is not None:
            explainable = self.explainable / sample.dispersion
        base = (pricing.least_price + pricing.part * explainable) / self.detail
        # The more conditions have proved real, the likelier it is that the next one is.
        proved = math.log1p(n_chosen / pricing.convincing)
        cut_luck = luck * np.maximum(self.log_rivals - proved, 0.5)
        by_column, column_luck = cut_luck.tolist(), luck * self.log_columns
        usual = base + noise * (sum(by_column) / len(by_column) + column_luck)
        doubt = (self.doubt + math.log(rival_totals)) * noise / self.detail
        opening = pricing.opening * self.log_columns * noise / self.detail
        prices = Prices(
            cut_luck,
            opening + doubt - doubt * relevance,
            is_open,
            base,
            base + noise * min(by_column),
            usual,
            column_luck,
            noise,
            pricing.spread,
            pricing.interaction,
            pricing.odd_digit * usual,
            pricing.turn * usual,
            pricing.reversal * usual,
            pricing.objection * usual,
            np.inf if is_last else tuning.MIXING * usual,
            self.min_support,
            tuning.LEAST_CHANGE * sample.spread,
        )
        return packed(prices)


@partial(kernel, nogil=False)  # handing the GIL over would take longer
def price_terms(
    terms: np.ndarray,
    gram: np.ndarray,
    sums: np.ndarray,
    columns: ColumnFacts,
    prices: Prices,
    sizes: np.ndarray,
    penalties: np.ndarray,
) -> None:
    """Each term's conditions, with one for each value of a group, and its price."""
    for term in range(len(terms)):
        is_joint = terms[term, 1] != NO_FACTOR
        size, luck, digits = as_int(0), 0.0, 0.0
        for at in range(LONGEST_TERM):
            factor = terms[term, at]
            if factor != NO_FACTOR:
                column, _, low, high, _ = unpack_in_kernel(factor)
                size += columns.sizes[column, low]
                luck += prices.cut_luck[column] * (low <= high) + prices.column_luck * is_joint
                digits += columns.oddness[column, cut_in_kernel(factor)]
        price = size * prices.base + prices.noise * luck + prices.odd_digit * digits
        price *= prices.interaction if is_joint else 1.0
        # The sandwich variance of its gain over the loss's own, which a few huge amounts can make
        # large. They mislead a teacher too, so it does not lessen this further luck.
        mean = gram[0, term] / gram[0, 0]
        surprised = sums[SURPRISED_SQUARE, term] - 2 * mean * sums[SURPRISED_SUM, term]
        surprised += mean * mean * sums[SURPRISED_SQUARE, 0]
        variance = sums[SQUARE, term] - mean * gram[0, term]
        if size and 0 < variance < surprised:
            luck += 0.0 if is_joint else prices.column_luck
            price += prices.surprise * (surprised / variance - 1) * luck
        sizes[term], penalties[term] = size, price
