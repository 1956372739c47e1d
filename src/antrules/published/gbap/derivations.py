"""The moves that a grammar offers on one table, and the rules that paths of moves stand for."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from antrules.compiled.packed import packed
from antrules.published.common.encoded import Encoded
from antrules.published.common.heuristics import Graph, rate_terms
from antrules.published.common.tally import Tally
from antrules.published.common.terms import term_parts
from antrules.published.gbap.grammar import TESTS
from antrules.published.gbap.stages import Choice, Stage, cardinalities
from antrules.published.gbap.states import AND, BY_MOVE, DONE, NOTHING, OR, Moves

MIN_HEURISTIC = 1e-6  # keeps attributes within reach that matter only in combination


def has_thresholds(stages: Sequence[Stage]) -> bool:
    return any("<=" in stage.tests or ">" in stage.tests for stage in stages)


def rate_tests(
    encoded: Encoded, stages: Sequence[Stage], measure: int
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each symbol that stands for tests: its terms, and their heuristic values."""
    columns = range(len(encoded.columns))
    numeric = has_thresholds(stages)
    bounded = np.array([numeric and encoded.has_order(column) for column in columns], bool)
    graph = Graph.of(
        [
            signed
            for term in (encoded.upper_bounds if bounded[column] else encoded.equalities)(column)
            for signed in (term, term + 1)
        ]
        for column in columns
    )
    cases, tally = encoded.cases, packed(Tally.of(encoded.cases))
    heuristic, counts = np.empty(len(graph.terms)), np.empty((3, len(encoded.totals)))
    rate_terms(cases, packed(graph), tally, encoded.everyone, measure, counts, heuristic)
    column, _, _, negated = term_parts(graph.terms)
    kinds = 2 * bounded[column] + negated  # an index into TESTS
    heuristic = np.maximum(heuristic, MIN_HEURISTIC)
    rated = {}
    for symbol, tests in {stage.symbol: stage.tests for stage in stages if stage.tests}.items():
        chosen = np.array([test in tests for test in TESTS])[kinds]
        rated[symbol] = graph.terms[chosen], heuristic[chosen]
    return rated


def moves_of(
    encoded: Encoded,
    stages: tuple[Stage, ...],
    rated: dict[str, tuple[np.ndarray, np.ndarray]],
    count_rules: bool,
    alpha: float,
) -> tuple[Moves, list[str]] | None:
    """The moves, terms first, and the texts of the others. None if no rule can be derived."""
    n_terms = {symbol: len(terms) for symbol, (terms, _) in rated.items()}
    reach = cardinalities(
        stages, n_terms if count_rules else {s: min(n, 1) for s, n in n_terms.items()}
    )
    if not reach[0]:
        return None
    spans, weights, n_moves = {}, [], 0
    for symbol, (terms, heuristic) in rated.items():
        spans[symbol] = (n_moves, n_moves := n_moves + len(terms))
        weight = (heuristic / heuristic.max(initial=MIN_HEURISTIC)) ** alpha
        if has_thresholds(stages):
            weight /= _thresholds_in_column(encoded, terms)
        weights.append(weight)

    table, shares = [], []
    choices: list[Choice] = []
    wheel: list[float] = []
    for index, stage in enumerate(stages):
        if stage.tests:
            table.append((*spans[stage.symbol], stage.choices[0].stage))
            continue
        possible = [choice for choice in stage.choices if reach[choice.stage]]
        table.append((n_moves + len(choices), n_moves + len(choices) + len(possible), BY_MOVE))
        some = [(reach[choice.stage] / reach[index]) ** alpha for choice in possible]
        choices += possible
        shares += some
        wheel += accumulate(some)
    moves = Moves(
        np.array(table, np.int64),
        np.array([DONE] * n_moves + [choice.stage for choice in choices], np.int64),
        np.concatenate(
            [*(terms for terms, _ in rated.values()), np.array([c.action for c in choices], int)]
        ),
        np.concatenate([*weights, shares]),
        np.concatenate([*map(np.cumsum, weights), wheel]),
    )
    return moves, [choice.text for choice in choices]


def _thresholds_in_column(encoded: Encoded, terms: np.ndarray) -> np.ndarray:
    """Dividing by this draws a numeric column about as often as one with two categories."""
    sizes = [
        len(encoded.upper_bounds(column)) / 2 if encoded.has_order(column) else 1
        for column in range(len(encoded.columns))
    ]
    return np.maximum(sizes, 1)[term_parts(terms)[0]]


def conjunctions(actions: Sequence[int]) -> list[list[int]]:
    """A derivation as rules without OR, of which any one may hold."""
    if OR not in actions:
        return [[action for action in actions if action >= 0]]
    return _read(action for action in actions if action != NOTHING)


def _read(actions: Iterator[int]) -> list[list[int]]:
    action = next(actions)
    if action >= 0:
        return [[action]]
    left, right = _read(actions), _read(actions)
    return [one + other for one in left for other in right] if action == AND else left + right
