"""One search, from a checked problem to candidate lists."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial

import numpy as np

from antrules.binning.assembly import assemble
from antrules.binning.coarse import FINE_BINS, CoarseCases
from antrules.binning.grouping import grouped
from antrules.caching import cached_property
from antrules.colony import tuning
from antrules.colony.auditing import Audit
from antrules.colony.context import MOST_RULES, ListOptions, SearchContext
from antrules.colony.decoding import decode
from antrules.colony.engine.packing import CANDIDATE
from antrules.colony.learning import Learned, learn
from antrules.colony.objectives import NumberObjective, Objective, Summary
from antrules.colony.objectives.amounts import AmountObjective
from antrules.colony.objectives.classes import ClassObjective, summarise_counts
from antrules.constraints.binning import bin_problem
from antrules.constraints.candidates import Candidate
from antrules.constraints.problem import Problem
from antrules.errors import AntrulesError
from antrules.frames.columns import MAX_CLASSES
from antrules.model.base import Model
from antrules.model.rule_list import RuleList
from antrules.stats.links import LOG
from antrules.stats.losses import loss_for


class ListFitter(ABC):
    """Each kind of target supplies its objective, and what the rows say of a list's rules.

    An `order` lists rules by their index in `premises`, where the pinned ones come first.
    """

    def __init__(self, problem: Problem, options: ListOptions) -> None:
        self.problem, self.options, self.pinned = problem, options, problem.constraints.pinned
        sample, job = problem.sample, problem.job
        banded = problem.plain_sample.in_bands(tuning.BANDS)
        binned = bin_problem(problem, FINE_BINS, MAX_CLASSES, banded)
        # The search counts a group as one condition, and a cap counts each of its values.
        room = min(problem.max_conditions, problem.max_rule_length)
        rows = CoarseCases.of(grouped(binned, room > MOST_RULES, job), job)
        if self.pinned.rules:
            left = self.pinned.apply(sample.table, warn=False) == len(self.pinned)
            rows = rows.take(np.flatnonzero(left), job)
        self.rows = rows = rows.in_order(job)
        self.support = problem.table_weights()[rows.positions]
        self.learned: Learned | None = None
        self.premises = [rule.conditions for rule in self.pinned.rules]
        self.pinned_outputs = self.pinned.partition_classes[:-1].tolist()

    def candidates(self) -> list[Candidate]:
        self._learn(self._objective)
        problem, labels = self.problem, None
        if self.learned and not self.learned.utility.is_graded:
            labels = self.pinned_outputs + self.learned.found.rules[:-1, CANDIDATE].tolist()
        least = max(problem.min_support, 1e-9)
        audit = Audit(self.premises, labels, problem.constraints, self.options.falling, least)
        order, summary = audit.settle(self._within_caps(), self._summarise)
        rules = self._assembled(order, self._outputs(summary))
        found = Candidate(rules, tuning.FREEDOM, audited=partial(self._audited, audit, order))
        return [self._completed(found, summary, is_graded=labels is None)]

    @property
    @abstractmethod
    def _objective(self) -> Objective: ...

    @abstractmethod
    def _summarise(self, order: list[int]) -> Summary: ...

    @abstractmethod
    def _summary_of(self, counted: Model) -> Summary: ...

    def _completed(self, found: Candidate, summary: Summary, is_graded: bool) -> Candidate:
        """With whatever else the last summary has shown."""
        return found

    def _audited(self, audit: Audit, order: list[int], refined: Model) -> Model | None:
        summary = self._summary_of(refined)
        if not audit.accepts(order, summary):
            return None
        assert isinstance(refined, RuleList)
        return refined.with_numbers([*map(refined.kind.label, self._outputs(summary))])

    def _outputs(self, summary: Summary) -> list[float]:
        return self.pinned_outputs + summary.outputs[len(self.pinned) :].tolist()

    def _learn(self, objective: Objective) -> None:
        problem, rows = self.problem, self.rows
        room = min(problem.max_rules, problem.max_conditions, problem.max_rule_length)
        if room and rows.columns and not objective.is_constant:
            context = SearchContext(rows, rows.bins, self.support, problem, self.options)
            self.learned = learned = learn(context, objective)
            columns = learned.context.rows.columns
            self.premises += decode(learned.found.rules, columns, problem.constraints)

    def _within_caps(self) -> list[int]:
        """The rules that fit. The search took each of the user's groups of values for one."""
        order, room = list(range(len(self.pinned))), self.problem.max_conditions
        for rule in range(len(self.pinned), len(self.premises)):
            size = sum(condition.size for condition in self.premises[rule])
            if size <= min(room, self.problem.max_rule_length):
                order.append(rule)
                room -= size
        return order

    def _deciding(self, order: list[int]) -> np.ndarray:
        """For each row that no pinned rule takes, its rule's place among the learned ones."""
        if (learned := self.learned) is None:
            return np.zeros(len(self.support), np.intp)
        places = [rule - len(self.pinned) for rule in order[len(self.pinned) :]]
        return learned.context.deciding(learned.found.rules[[*places, -1]])

    def _assembled(self, order: list[int], outputs: list[float]) -> RuleList:
        by_name = {column.name: column for column in self.pinned.columns}
        by_name |= {bins.column.name: bins.column for bins in self.rows.columns}
        columns = sorted(by_name.values(), key=lambda column: column.position or 0)
        found = [
            (self.premises[rule], output) for rule, output in zip(order, outputs, strict=False)
        ]
        return assemble(found, outputs[-1], self.problem.sample.target, columns)


class ClassListFitter(ListFitter):
    _counts: np.ndarray  # behind the last summary

    @cached_property
    def _objective(self) -> Objective:
        problem, name = self.problem, str(self.problem.goal.objective)
        if problem.ranked:  # a floor needs bands of risk to cut between
            name = "auto" if problem.sample.n_classes == 2 and name != "log_loss" else "log_loss"
        payoffs = self._payoffs / problem.rates
        return ClassObjective(self.rows, payoffs, name, self.options.detail, problem.ranked)

    @property
    def _payoffs(self) -> np.ndarray:
        return np.asarray(self.problem.payoffs)

    def _summarise(self, order: list[int]) -> Summary:
        rows, size = self.rows, len(order) + 1
        if self.problem.is_whole and not self.pinned.rules:  # far faster than reading the table
            cells = self._deciding(order) * rows.n_classes + rows.classes
            self._counts = np.bincount(cells, self.support, size * rows.n_classes).reshape(size, -1)
        else:
            self._counts = self.problem.count(self._assembled(order, [0] * size))
        return summarise_counts(self._counts, self._payoffs)

    def _summary_of(self, counted: Model) -> Summary:
        return summarise_counts(np.array(counted.counts), self._payoffs)

    def _completed(self, found: Candidate, summary: Summary, is_graded: bool) -> Candidate:
        counts = self._counts if (self._counts % 1).any() else self._counts.astype(np.int64)
        losses = -np.log(summary.scores[:, 0]) if is_graded else -self._payoffs[summary.outputs]
        return replace(found, model=found.model.with_counts(counts), losses=losses)


class AmountListFitter(ListFitter):
    @cached_property
    def _objective(self) -> NumberObjective:
        amounts, goal = self.problem.sample.y, self.problem.goal
        loss = loss_for(goal.objective, goal.quantile, power=goal.power)
        if loss.link is LOG and amounts.min() < 0:
            raise AntrulesError(f'objective="{goal.objective}" needs amounts of zero or more.')
        amounts = amounts[self.rows.positions]
        least_rows = self.problem.min_support / self.support.mean() if len(amounts) else 0
        return AmountObjective(self.rows, amounts, loss, self.options.detail, least_rows)

    def _summarise(self, order: list[int]) -> Summary:
        given = self.pinned_outputs
        if not len(self.support):  # the pinned rules take every row
            return _of_amounts(np.array([*given, given[-1]]), np.zeros(len(given) + 1))
        n_learned = len(order) + 1 - len(given)
        learned = self._objective.summarise(self._deciding(order), n_learned, self.support)
        support = np.append(np.zeros(len(given)), learned.support)
        return _of_amounts(np.append(given, learned.outputs), support)

    def _summary_of(self, counted: Model) -> Summary:
        return _of_amounts(counted.partition_classes, counted.kind.rows(counted.counts))


def _of_amounts(amounts: np.ndarray, support: np.ndarray) -> Summary:
    return Summary(amounts, support, amounts[:, None, None])
