"""The graph that a colony walks on a table, and the sizes of its memory."""

from antrules.published.ant_miner.pheromone import INITIAL_PHEROMONE
from antrules.published.ant_miner.trails import Trails
from antrules.published.common.encoded import Encoded
from antrules.published.common.heuristics import Graph
from antrules.published.common.measures import QUALITY
from antrules.published.common.terms import MAX_TERMS

MAX_LIST_TERMS = 2**18


def term_graph(encoded: Encoded, open_numbers: bool) -> Graph:
    """A vertex for each term `= value`. With `open_numbers`, a numeric column has just one."""
    return Graph.of(encoded.vertices_of(c, open_numbers) for c in range(len(encoded.columns)))


def longest_rule(encoded: Encoded) -> int:
    return min(len(encoded.columns), MAX_TERMS)


def most_rules(encoded: Encoded, min_cases: float) -> int:
    """In a list or a tree, if each takes `min_cases` away."""
    return int(min(len(encoded.rows), encoded.totals.sum() / max(min_cases, 1e-6))) + 1


def list_limits(encoded: Encoded, min_cases: float) -> tuple[int, int]:
    """The most rules in a list, and room for their terms."""
    n_rules = most_rules(encoded, min_cases)
    capacity = min(n_rules * (longest_rule(encoded) + 2), MAX_LIST_TERMS)
    return min(n_rules, capacity // 2), capacity


def edge_trails(graph: Graph, n_positions: int, n_deposits: int) -> Trails:
    n_vertices = len(graph.terms)
    n_sources = (n_vertices + 2) * n_positions
    n_edges = min(n_deposits + 1, n_sources * (n_vertices + len(QUALITY.named) + 1))
    return Trails.of(n_vertices, n_sources, n_edges, INITIAL_PHEROMONE)
