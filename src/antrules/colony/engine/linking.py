"""Compiling the engine's kernels, and giving them each other's addresses."""

from functools import cache
from typing import Any

from numba import boolean, float64, int32, int64, typeof, uint64, void

from antrules.colony.engine import steps
from antrules.colony.engine.candidates import choose_all_candidates, choose_candidate
from antrules.colony.engine.deciding import decide
from antrules.colony.engine.growing import grow_rule
from antrules.colony.engine.histograms import fill_histogram, list_changes
from antrules.colony.engine.moves import make_move, perform, propose
from antrules.colony.engine.pheromone import lay_pheromone
from antrules.colony.engine.placing import place_rule
from antrules.colony.engine.polishing import polish
from antrules.colony.engine.problem import MoveSettings
from antrules.colony.engine.scratch import Scratch
from antrules.compiled.calls import address_of
from antrules.compiled.second_process import compile_together


def linked(scratch: Scratch) -> Scratch:
    scratch.steps[:] = _addresses(typeof(scratch), typeof(scratch.features))
    return scratch


@cache
def _addresses(scratch: Any, features: Any) -> list[int]:
    common = scratch, typeof(MoveSettings(1.0))
    rules, rowsets = int64[:, ::1], uint64[:, ::1]
    # Two processes work from the two ends, so kernels with common subkernels are neighbours.
    signatures: dict[Any, Any] = {
        grow_rule: int64(*common, int64),
        polish: float64(*common, int64, float64),
        fill_histogram: void(scratch, int64, int64, int64),
        decide: (features, rules, rowsets, int32[::1]),
        lay_pheromone: (float64[:, ::1], rules, float64[::1]),
        perform: (*common, int64, int64, rules, rowsets),
        propose: float64(*common, int64, int64, float64),
        make_move: float64(*common, int64, int64, boolean),
        list_changes: int64(scratch, int64, int64),
        place_rule: float64(*common, int64, float64),
        choose_candidate: float64(*common, int64, float64),
        choose_all_candidates: void(scratch),
    }
    compile_together(signatures.items())
    called = {
        steps.MAKE_MOVE: make_move,
        steps.PROPOSE: propose,
        steps.GROW_RULE: grow_rule,
        steps.POLISH: polish,
        steps.PLACE_RULE: place_rule,
        steps.LIST_CHANGES: list_changes,
        steps.FILL_HISTOGRAM: fill_histogram,
        steps.CHOOSE_CANDIDATE: choose_candidate,
        steps.CHOOSE_ALL: choose_all_candidates,
    }
    return [address_of(kernel, signatures[kernel]) for _, kernel in sorted(called.items())]
