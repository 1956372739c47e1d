"""Ant-Tree-Miner (Otero, Freitas and Johnson, 2012)."""

from dataclasses import dataclass
from typing import Any, ClassVar

from antrules.binning.assembly import assemble
from antrules.binning.binned import Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import WholeModelColony
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import StrOptions
from antrules.estimators.published import part_of
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import lists, pheromone
from antrules.published.ant_miner.colony import Design
from antrules.published.ant_miner.designs import most_rules
from antrules.published.ant_miner.extras import TreeScratch
from antrules.published.ant_miner.trails import Trails
from antrules.published.common.encoded import encode
from antrules.published.common.functions import Part
from antrules.published.tree.decoding import read_tree
from antrules.published.tree.growing import construct_tree, mark_tree
from antrules.published.tree.splits import SPLIT_HEURISTIC, find_split, rate_columns, tree_graph

MAX_NODES, MAX_COUNTS = 2**21, 2**25  # in one tree; counts are nodes × classes


@described
@dataclass(repr=False, eq=False, kw_only=True)
class AntTreeMinerClassifier(WholeModelColony):
    """Ant-Tree-Miner: each ant grows a decision tree, drawing the column of every split.

    A missing value takes the branch that had most training cases. The defaults are those of MYRA,
    the authors' implementation.

    Parameters
    ----------
    min_cases : float
        A split needs two branches with so many cases. Row weights count.
    heuristic : str or function
        How promising a column looks on all the cases: "gain_ratio", "information_gain", "none", or
        a function of (counts, n_tests).
    pruner : str
        "pessimistic" is that of C4.5, with subtree raising. Or "none".

    Attributes
    ----------
    rules_ : RuleList
        A rule for each leaf. The default decides only rows with a category never seen.
    tree_ : Tree
        The same model, which prints as a tree.

    Examples
    --------
    >>> from antrules import AntTreeMinerClassifier
    >>> X = [["sun"]] * 6 + [["rain"]] * 4
    >>> print(AntTreeMinerClassifier().fit(X, ["go"] * 6 + ["stay"] * 4).tree_)
    x0 = "rain": stay
    x0 = "sun" or missing: go
    """

    min_cases: float = 3
    heuristic: Part = "gain_ratio"
    pruner: str = "pessimistic"

    rules_stand_alone: ClassVar[bool] = True  # a reader needs only the rule that decides
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "heuristic": part_of(SPLIT_HEURISTIC),
        "pruner": [StrOptions({"pessimistic", "none"})],
    }

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, False, False)
        quality = lists.LIST_QUALITY.choose(self.list_quality)
        graph, n_rows = tree_graph(encoded), len(encoded.rows)
        widest = int(encoded.cases.n_levels[~graph.is_open].max(initial=3))
        n_nodes = min((n_rows + 1) * widest, MAX_NODES, MAX_COUNTS // len(encoded.totals))
        parts = self._common_parts(pheromone.max_min) | {
            "construct": construct_tree,
            "split": find_split,
            "mark": mark_tree,
            "heuristic": SPLIT_HEURISTIC.choose(self.heuristic),
            "list_quality": quality,
        }
        shape = n_nodes, len(encoded.columns), len(encoded.totals), len(encoded.everyone)
        n_edges = 2 * most_rules(encoded, self.min_cases) * self.max_iterations  # two for a split
        design = Design(
            graph,
            parts,
            Trails.of(len(graph.terms), 4 * n_rows, n_edges, 1.0),
            n_nodes,
            {"is_tree": True},
            max_rules=min(n_nodes, n_rows),
            memo_slots=512,
            extras=lambda: {"tree": TreeScratch.of(*shape, self.pruner != "none")},
            prepare=rate_columns,
        )
        colony = self._start(encoded, design, [], job)
        colony.prepare(encoded.everyone)
        self._run(colony)
        self._keep_trace(colony, quality)
        self.tree_, leaves = read_tree(encoded, colony.solutions.row())
        default = int(encoded.totals.argmax())
        return assemble(leaves, default, encoded.training.target, encoded.originals)
