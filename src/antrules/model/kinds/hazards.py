"""The time to an event as a rate: each row's events over the hazard that it lived through.

With that hazard held, Cox's partial likelihood is Poisson's, so points are fitted as a tariff's.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.codings import RATES
from antrules.frames.passes import Passes
from antrules.stats.losses import MOST_LOG
from antrules.stats.survival import LifeTable

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.terms import Scale


def ratios_at(scale: "Scale", totals: np.ndarray) -> np.ndarray:
    """Each total's hazard, as a multiple of the baseline's."""
    return np.exp(scale.log_odds(totals.astype(np.float64)).clip(-MOST_LOG, MOST_LOG))


def with_baseline_held(card: "AdditiveModel", passes: Passes) -> Passes:
    """The rows as rates, under Breslow's baseline for a scorecard's points."""
    cohort, scaled = passes.total(partial(_life_tables, card))
    return passes.converted(partial(_as_rates, _with_events(cohort), scaled))


def _with_events(cohort: LifeTable) -> LifeTable:
    if not cohort.events.any():
        raise AntrulesError("No row has the event, so no hazards can be fitted to these rows.")
    return cohort


def _life_tables(card: "AdditiveModel", cases: Cases) -> np.ndarray:
    scaled = cases.row_weights() * ratios_at(card.odds_scale, card.totals(cases.table, warn=False))
    return np.array([LifeTable.of(cases.y, weights) for weights in (cases.weights, scaled)], object)


def _as_rates(cohort: LifeTable, scaled: LifeTable, cases: Cases) -> Cases:
    y = np.empty(len(cases.y), RATES.dtype)
    y["amount"], y["exposure"] = cases.y["event"], cohort.lived_through(scaled, cases.y)
    return replace(cases, y=y)
