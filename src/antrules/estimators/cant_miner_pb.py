"""cAnt-MinerPB (Otero, Freitas and Johnson, 2013)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from antrules.binning.binned import Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import AntColony
from antrules.estimators.published import PublishedClassifier
from antrules.estimators.published_docs import described
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import lists
from antrules.published.ant_miner.designs import term_graph
from antrules.published.ant_miner.numeric_terms import entropy_cut
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import QUALITY


@described()
@dataclass(repr=False, eq=False, kw_only=True)
class CAntMinerPBClassifier(PublishedClassifier, AntColony):
    """cAnt-MinerPB: each ant builds a whole list, and is rewarded for the list's accuracy.

    The defaults are those of MYRA, the authors' implementation.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    rules_ : RuleList
        The learned rules.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from antrules import CAntMinerPBClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> CAntMinerPBClassifier().fit(X, y).predict(X[[0, 60, 100]]).tolist()
    [0, 1, 2]
    """

    n_ants: int = 5
    max_iterations: int = 500
    stagnation: int = 40
    min_cases: float = 10
    uncovered_share: float = 0.01
    alpha: float = 1.0
    beta: float = 1.0
    evaporation: float = 0.1
    p_best: float = 0.05
    quality: Part = "sensitivity_specificity"
    heuristic: Part = "entropy"
    pruner: Part = "backtrack"
    list_quality: Part = "pessimistic_accuracy"
    update: Callable[..., None] | None = None
    choose: Callable[..., int] | None = None
    missing: str = "no_match"
    max_work: float | None = 1.0
    class_weight: dict[Any, float] | str | None = None
    random_state: Any = 0
    n_jobs: int | None = None
    trace: bool = False

    _parameter_constraints: ClassVar[dict[str, Any]] = AntColony._parameter_constraints

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, self.missing == "impute", False, job.map)
        parts = {"construct": lists.construct_list, "cut": entropy_cut(encoded.cases)}
        design = self._list_design(encoded, term_graph(encoded, True), parts)
        colony = self._search_lists(encoded, design, [QUALITY.choose(self.quality)], job)
        return Decoder(encoded).rule_list(*colony.best_list())
