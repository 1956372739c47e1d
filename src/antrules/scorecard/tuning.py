"""Every tuned number of the scorecard learner. docs/measurements/method.md says on what data.

Evidence is in nats. Coefficients are in log odds, or in standard deviations of an amount.
"""

import math
from typing import NamedTuple


class Pace(NamedTuple):
    settled: float  # a round that gains less than this many penalties is idle
    new_terms: int  # that join the pool in a round, besides changes to chosen terms
    early_rounds: int  # after which thresholds are sharpened, as they are before the last
    table_rounds: int  # at most, before interactions are sought
    sample: float  # rows a round, times the square root of the number of rows


class Priors(NamedTuple):
    """The teacher's."""

    # From tight to loose: the variance of a line across a column, of a random walk across it, and
    # of the effect of a category or of missing values. Each is times the number of totals.
    variances: tuple[tuple[float, ...], ...] = ((0.6, 0.05, 0.1), (0.8, 0.5, 0.15), (3.0, 4.0, 1.5))
    follows_values: bool = False  # whether a number's size counts as much as its rank
    least_evidence: float = 0.0  # for any signal against none, before anything is taught
    # Where the evidence is slight, it must also exceed that of so many shuffles of the rows. Noise
    # then passes at most once in one more than that, however few the rows.
    shuffles: int = 0
    pairs: int = 3  # of columns, at most, that it learns together


class Pricing(NamedTuple):
    """A term pays the least price, what luck could gain, and a part of all there is to explain.

    That part keeps out what is significant on a long table, but matters little.
    """

    part: float
    luck: float  # times the log of the number of rivals, times the targets' share of noise
    opening: float  # likewise, for a column among its rivals
    interaction: float  # multiplies the price of each of its conditions
    # The next four are in usual prices of a condition.
    odd_digit: float  # of a cut, beyond what a person would write
    turn: float
    reversal: float
    objection: float
    spread: float  # of the luck beyond what the loss expects, the share that a term pays for
    least_price: float
    # The real targets' share is sqrt(least_real_share**2 + trust * nats explained), at most 1.
    least_real_share: float
    trust: float
    pace: Pace
    convincing: float = math.inf  # conditions, after which a cut has half as many rivals
    is_relative: bool = False  # whether all there is to explain is the loss without terms
    plain_loss: float = 0.0  # see PLAIN_LUCK
    final_real_share: float = 0.3  # at least, when the points are fitted
    priors: Priors = Priors()


# For classes, all there is to explain is the sum over rows of p * (1 - p). For amounts it is the
# loss without terms, so a condition must add its part to R².
FOR_RISK = Pricing(
    least_price=0.06,
    part=0.0006,
    luck=1.1,
    opening=0.3,
    interaction=1.5,
    odd_digit=0.7,
    turn=2.0,
    reversal=10.0,
    objection=10.0,
    spread=0.0,
    least_real_share=0.15,
    trust=0.00015,
    pace=Pace(1.5, 30, 2, 3, 32.0),  # faint signals are worth more patience
)
FOR_CLASSES = Pricing(
    least_price=0.2,
    part=0.0006,
    luck=0.8,
    opening=0.6,
    interaction=1.0,
    odd_digit=0.2,
    turn=0.0,
    reversal=0.0,
    objection=1.0,
    spread=0.0,
    least_real_share=0.3,
    trust=0.00015,
    pace=Pace(2.5, 22, 1, 2, 32.0),
)
FOR_AMOUNTS = Pricing(
    least_price=0.2,
    part=0.0001,
    luck=0.6,
    opening=0.4,
    interaction=1.1,
    odd_digit=0.2,
    turn=0.7,
    reversal=1.0,
    objection=50.0,
    spread=1.0,
    least_real_share=0.3,
    trust=0.001,
    pace=Pace(1.5, 45, 1, 2, 48.0),
    convincing=10,
    is_relative=True,
)
DOUBT = 0.7  # added to the rate for opening a column, times the probability that it is noise
LEAST_CHANGE = 0.015  # of the total's standard deviation
MIXING = 1.0  # usual prices, for steps beside a column's ramps before the last round
REVERSED = 1.5  # the standard errors by which raw rates must go against a step
CANCELLING = 0.88  # the correlation, with its sign changed, of two lines that cancel
SPARE_COLUMNS = 4  # beyond `max_columns`, in the first rounds
WIDE_ROUNDS = 3
FEW_COLUMNS_PART = 0.3  # of the usual part: a card with capped columns has room for finer tables
USUAL_VARIANCE = 2.0  # times the number of totals; if one varies more, RIDGE falls in proportion
RIDGE = 1.0  # the prior precision of a coefficient during the search

# The teacher.
MOST_TAUGHT = 3_000_000  # cells times further totals; beyond that there is no teacher
SWEEPS = 7  # at most
CONVERGED = 0.001  # a sweep's gain, as a part of that of all the sweeps
MIXTURE_COUNT = 3.0  # columns that each of its priors is taken to have before any is seen
FIRST_COLUMNS = 10  # that are taken to matter before the rows are seen
LENIENCE = 3.0  # added to the log odds that a column matters
# A card that is fitted to the real targets alone is tried if it loses less than PLAIN_TRIAL for
# each condition saved. It is taken if it gains PLAIN_GAIN for each condition of the taught card,
# less PLAIN_LUCK, which luck would gain, for each one saved. Or, given a `plain_loss`, it may lose
# that share of what the taught card explains, up to that luck. Where a few steps are all the
# signal, the rest is then shed.
PLAIN_TRIAL = 0.75
PLAIN_GAIN = 1.0
PLAIN_LUCK = 2.5

# Pairs of columns that matter together.
MOST_HALVES = 48  # of columns, whose pairs are tested at once
COMMON_SHARE = 0.1  # of the rows, from which a category is a half
PAIR_EVIDENCE = 3.0  # beyond luck, for which the teacher learns a pair,
PAIR_PARTS = 4  # with each column in so many parts

# Columns of many categories.
MANY_VALUES = 20
GROUP_EVIDENCE = 5.0  # that their effects differ
GROUP_WIDTH = 0.45  # in standard deviations of the effects; rounding then loses under 2% of them
MOST_GROUPS = 7  # on each side of the others

# The amount of search.
BINS = 0.7  # times the square root of the number of rows,
BIN_RANGE = (32, 160)  # within these limits
END_ROWS = 10  # that lie near or beyond each end of a curve
LAST_SAMPLE = 3.0  # times the usual sample, in the last round
MOST_ROUNDS = 14
PATIENCE = (2, 4)  # idle rounds that end the search; more on a long table, to extend weak terms too
TABLES_SETTLED = 5.0  # usual prices; once a round gains less, interactions are sought
LONG_TABLE = 100_000  # rows
FULL_SAMPLE_TOTALS = 3  # with more totals, the sample falls as the square root of their number,
FULL_SEARCH_TOTALS = 10  # and likewise MOST_ROUNDS
# On a table of so many rows, this share of the totals are fitted at once, so that threads can help.
SHARED_TURN_ROWS, SHARED_TURN = 50_000, 1 / 4
PARENTS = 0.25  # extended in a round, for each chosen condition,
PARENT_RANGE = (3, 12)  # within these limits
COLUMNS = 16  # on which a parent is extended
LEAST_PROMISE = 0.1  # of a penalty, which a proposal must gain for each condition
RELATIVES_EVERY = 3  # rounds; the chosen terms' parts and opposites then join the pool
RESERVE = 20  # terms that stay in the pool without being chosen
SHARP_GAIN = 4.0  # for which a threshold leaves the grid of round numbers
CLEAR_GAIN = 6.0  # for which it leaves the place that a teacher gave it

# The ants.
MOST_REMOVED = 4  # terms that an ant replaces before local search
