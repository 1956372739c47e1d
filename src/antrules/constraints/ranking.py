"""A model of classes as a ranking of rows for one class, and as a cut through that ranking."""

from dataclasses import replace
from typing import Any

import numpy as np

from antrules.constraints.problem import Problem
from antrules.frames.table import Table
from antrules.model.inspection.cutting import ScorecardRanking
from antrules.model.rule_list import RuleList


def ranking_of(model: Any, problem: Problem) -> "ListRanking | ScorecardRanking":
    assert problem.positive is not None
    if isinstance(model, RuleList):
        return ListRanking(model, problem)
    return ScorecardRanking(model, problem.positive)


class ListRanking:
    """Rows rank by their rule's probability. Pinned rules rank by their labels, which stay."""

    def __init__(self, rules: RuleList, problem: Problem) -> None:
        assert problem.positive is not None and problem.payoffs is not None
        rules = rules.with_counts(problem.count(rules)) if rules.counts is None else rules
        probabilities, classes = rules.probabilities(), rules.target.classes
        self._rules, self._label = rules, classes[problem.positive]
        self._scores = probabilities[:, problem.positive].copy()
        worth = probabilities @ problem.payoffs.T
        worth[:, problem.positive] = -np.inf
        self._others = [classes[at] for at in worth.argmax(axis=1)]
        for at, rule in enumerate(problem.constraints.pinned.rules):
            self._scores[at] = np.inf if rule.label == self._label else -np.inf
            self._others[at] = rule.label

    def scores(self, table: Table) -> np.ndarray:
        return self._scores[self._rules.apply(table, warn=False)]

    def cut_at(self, score: float) -> RuleList:
        """The list that predicts the class for rows of this score or more."""
        pairs = zip(self._scores, self._others, strict=True)
        *labels, default = (self._label if own >= score else other for own, other in pairs)
        pairs = zip(self._rules.rules, labels, strict=True)
        rules = tuple(replace(rule, label=label) for rule, label in pairs)
        return replace(self._rules, rules=rules, default=default)
