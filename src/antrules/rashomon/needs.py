"""What giving up each column costs, and which columns stand in for each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from antrules.model.base import Model
from antrules.model.inspection.figures import importances
from antrules.rashomon.association import association, group_codes
from antrules.rashomon.refits import Names, Refits, columns_of

_MOST_STAND_INS = 3
_RELATED = 0.3  # Cramér's V; a column that is less related only takes the room that was left
_TAKEN_OVER = 1 / 3  # of a column's importance, that one which stands in for it gains at least


@dataclass(frozen=True)
class Need:
    """Costs are in the measure's units, against the best model. One that is infinite means that
    the constraints cannot be met.
    """

    cost: float  # of the best model that was found without the column
    is_needed: bool  # whether that is beyond noise
    is_pinned: bool = False
    stand_ins: tuple[str, ...] = ()  # those that take its place
    cost_with_stand_ins: float | None = None  # of giving those up too


def needs_of(refits: Refits, models: Sequence[Model], most_cost: float) -> dict[str, Need]:
    """For each column of the best model. Each takes a new search or a few."""
    columns = sorted(columns_of(refits.best))
    found = refits.map(partial(_need, refits, models, most_cost), columns)
    needs = dict(zip(columns, found, strict=True))
    for column, need in [*needs.items()]:  # the lesser of two twins has no importance to follow
        twin = need.stand_ins[0] if len(need.stand_ins) == 1 else None
        if twin in needs and not needs[twin].stand_ins:
            needs[twin] = replace(
                needs[twin], stand_ins=(column,), cost_with_stand_ins=need.cost_with_stand_ins
            )
    return needs


def _need(refits: Refits, models: Sequence[Model], most_cost: float, column: str) -> Need:
    if column in refits.pinned:
        return Need(float("inf"), is_needed=True, is_pinned=True)
    cost = _cost(refits, models, frozenset([column]))
    stand_ins = _stand_ins(refits, models, column, most_cost)
    together = _cost(refits, models, frozenset([column, *stand_ins])) if stand_ins else None
    return Need(cost, cost > most_cost, False, stand_ins, together)


def _cost(refits: Refits, models: Sequence[Model], names: Names) -> float:
    known = [model for model in models if not columns_of(model) & names]
    return min(map(refits.cost, [refits.without(names), *known]))


def _stand_ins(
    refits: Refits, models: Sequence[Model], column: str, most_cost: float
) -> tuple[str, ...]:
    """Follow the column's importance from heir to heir, until losing one more costs much.

    They stand in for it if most of that cost comes only when all of them are gone.
    """
    heirs: list[str] = []
    before = importances(refits.best)
    share, cases = before.get(column, 0), refits.judge.cases
    codes = group_codes(cases.table.select([column]))
    while len(heirs) < _MOST_STAND_INS:
        gone = frozenset([column, *heirs])
        if (model := refits.without(gone)) is None:
            break
        after = importances(model)
        gains = {n: after[n] - before.get(n, 0) for n in sorted(after.keys() - refits.pinned)}
        gaining = [name for name in gains if gains[name] >= _TAKEN_OVER * share]
        related = [name for name in gaining if association(cases, name, codes) >= _RELATED]
        if not related:
            break
        heir = max(related, key=gains.__getitem__)
        heirs.append(heir)
        together = _cost(refits, models, gone | {heir})
        apart = sum(max(_cost(refits, models, part), 0) for part in (gone, frozenset(heirs)))
        if together > most_cost / 2:
            return tuple(heirs) if together > 2 * apart else ()
        before = after
    return ()
