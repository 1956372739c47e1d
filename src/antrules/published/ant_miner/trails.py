"""Pheromone on the edges between vertices, stored only where ants have deposited."""

import math
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_index, as_int, inlined, subkernel

START = -1  # the vertex before a rule's first
NO_VERTEX = -2  # the source of a position's entries that are not edges, such as rule qualities
UNTOUCHED = -1  # the target of one such entry: the level that all unstored edges share
SOURCE, TARGET, NEXT, BASE = range(4)  # BASE is the edge's UNTOUCHED level
MAX_EDGES = 2**22
MIN_PHEROMONE, MAX_PHEROMONE = 1e-200, 1e200  # long runs would leave the range of floats
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Trails(NamedTuple):
    """A hash table of edges by source: a position in a rule list, and a vertex. Edge 0 is none.

    In Ant-Miner, whose pheromone lies on the vertices, the table is empty and edge n + 1 stands for
    vertex n.
    """

    n_vertices: int
    heads: np.ndarray  # each bucket's first edge
    links: np.ndarray  # each edge's SOURCE, TARGET, NEXT in its bucket, and BASE
    pheromone: np.ndarray
    used: np.ndarray  # 1 where the depositing ant went; all zero between updates
    size: np.ndarray  # one number: the edges stored
    initial: np.ndarray  # one number: the level of a position that gets its first deposit

    @classmethod
    def of(cls, n_vertices: int, n_sources: int, n_edges: int, initial: float) -> "Trails":
        capacity = min(n_edges, MAX_EDGES) + 1
        return cls(
            n_vertices,
            np.zeros(1 << min(n_sources, 2**15).bit_length(), np.int32),
            np.empty((capacity, 4), np.int64),
            np.empty(capacity),
            np.zeros(capacity),
            np.zeros(1, np.int64),
            np.array([initial]),
        )

    def strongest_shares(self) -> np.ndarray:
        """For each vertex, the largest share of a source's pheromone that leads to it."""
        targets = self.links[: self.size[0] + 1, TARGET]
        edges = 1 + np.flatnonzero((targets[1:] >= 0) & (targets[1:] < self.n_vertices))
        index = np.unique(self.links[edges, SOURCE], return_inverse=True)[1]
        levels, untouched = self.pheromone[edges], self.pheromone[self.links[edges, BASE]]
        totals = np.bincount(index, levels - untouched)[index] + untouched * self.n_vertices
        shares = np.full(self.n_vertices, 1 / max(self.n_vertices, 1))
        np.maximum.at(shares, targets[edges], levels / totals)
        return shares


@inlined
def bucket_of(source: int, n_buckets: int) -> int:
    """Fibonacci hashing, for a power of two. A tree's sources differ mostly in their high bits."""
    return as_index(source) * _GOLDEN >> as_index(44) & as_index(n_buckets - 1)


@inlined
def first_edge(trails: Trails, position: int, vertex: int) -> tuple[int, int]:
    """A source's number, and the head of the bucket that holds its edges among others."""
    source = position * (trails.n_vertices + 2) + vertex - NO_VERTEX
    return source, as_int(trails.heads[bucket_of(source, len(trails.heads))])


@inlined
def advantage(trails: Trails, edge: int, beta: float) -> float:
    """How many times as likely its pheromone makes a stored edge as an untouched one."""
    base = trails.links[as_index(edge), BASE]
    ratio = trails.pheromone[as_index(edge)] / trails.pheromone[as_index(base)]
    return min(ratio if beta == 1 else math.pow(ratio, beta), MAX_PHEROMONE)


@subkernel
def _edge(trails: Trails, position: int, vertex: int, target: int, base: int) -> int:
    """Find an edge, or store it at the level of `base`. With no room left it is edge 0."""
    (source, head), links = first_edge(trails, position, vertex), trails.links
    edge = head
    while edge and (links[edge, SOURCE] != source or links[edge, TARGET] != target):
        edge = links[edge, NEXT]
    if edge == 0 and trails.size[0] + 1 < len(links):
        edge = trails.size[0] = trails.size[0] + 1
        links[edge, SOURCE], links[edge, TARGET] = source, target
        links[edge, NEXT], links[edge, BASE] = head, base
        trails.heads[bucket_of(source, len(trails.heads))] = edge
        trails.pheromone[edge] = trails.pheromone[base] if base else trails.initial[0]
    return edge


@subkernel
def drop_faded_edges(trails: Trails) -> None:
    """An edge that is back at the untouched level need not be stored, and slows every draw."""
    links, pheromone, places, n_kept = trails.links, trails.pheromone, trails.used, 0
    for edge in range(1, trails.size[0] + 1):
        trails.heads[bucket_of(links[edge, SOURCE], len(trails.heads))] = 0
    for edge in range(1, trails.size[0] + 1):
        base = int(places[links[edge, BASE]]) if links[edge, BASE] else 0  # it came earlier
        if not base or pheromone[edge] != pheromone[base]:
            places[edge] = n_kept = n_kept + 1
            bucket = bucket_of(links[edge, SOURCE], len(trails.heads))
            links[n_kept, SOURCE], links[n_kept, TARGET] = links[edge, SOURCE], links[edge, TARGET]
            links[n_kept, NEXT], links[n_kept, BASE] = trails.heads[bucket], base
            trails.heads[bucket], pheromone[n_kept] = n_kept, pheromone[edge]
    for edge in range(trails.size[0] + 1):
        places[edge] = 0.0
    trails.size[0] = n_kept


@subkernel
def mark_edge(trails: Trails, position: int, vertex: int, target: int) -> None:
    base = _edge(trails, position, as_int(NO_VERTEX), as_int(UNTOUCHED), as_int(0))
    trails.used[_edge(trails, position, vertex, target, base)] = 1.0
