"""One fit, from a checked problem to a rule list."""

from dataclasses import replace

import numpy as np

from antrules.binning.assembly import assemble
from antrules.binning.binned import bin_table
from antrules.binning.coarse import FINE_BINS, Rows
from antrules.binning.grouping import grouped
from antrules.colony import tuning
from antrules.colony.auditing import Audit
from antrules.colony.context import SearchContext, Settings
from antrules.colony.decoding import decode
from antrules.colony.engine.packing import CANDIDATE
from antrules.colony.learning import Learned, learn
from antrules.colony.objectives import Objective, Summary
from antrules.colony.objectives.amounts import AmountObjective
from antrules.colony.objectives.classes import ClassObjective, summarise_counts
from antrules.constraints.problem import Problem
from antrules.frames.columns import MAX_CLASSES
from antrules.model.rule_list import RuleList
from antrules.refinement.refining import refined


class ListFitter:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings, self.pinned = problem, settings, problem.constraints.pinned
        sample, job = problem.sample, problem.job
        banded = replace(sample.in_bands(tuning.BANDS), amounts=sample.amounts)
        binned = bin_table(banded, FINE_BINS, problem.usable, job.map, MAX_CLASSES)
        rows = Rows.of(grouped(binned), job)
        if self.pinned.rules:
            left = self.pinned.apply(sample.table, warn=False) == len(self.pinned)
            rows = rows.take(np.flatnonzero(left))
        self.rows = rows = rows.in_order()
        self.support = problem.table_weights()[rows.positions]
        self.learned: Learned | None = None

    def classes(self, name: str, payoffs: np.ndarray) -> RuleList:
        problem, rows, n_pinned = self.problem, self.rows, len(self.pinned)
        detail = self.settings.detail
        self._learn(ClassObjective(rows, payoffs / problem.rates, name, detail, problem.ranked))
        given = [problem.sample.class_index(rule.label) for rule in self.pinned.rules]
        counts: np.ndarray = np.zeros(0)

        def summarise(order: list[int]) -> Summary:
            nonlocal counts
            if problem.is_whole and not n_pinned:  # far faster than reading the table again
                cells = self._deciding(order) * rows.n_classes + rows.classes
                counts = np.bincount(cells, self.support, (len(order) + 1) * rows.n_classes)
                counts = counts.reshape(-1, rows.n_classes)
            else:
                counts = problem.count(self._assembled(order, [0] * (len(order) + 1)))
            return summarise_counts(counts, payoffs)

        labels = None
        if self.learned and not self.learned.task.is_graded:
            labels = given + self.learned.found.rules[:-1, CANDIDATE].tolist()
        order, summary = self._audit(labels).settle(summarise)
        rules = self._assembled(order, given + summary.outputs[n_pinned:].tolist())
        rules = rules.with_counts(counts.astype(np.int64) if (counts % 1 == 0).all() else counts)
        losses = -np.log(summary.scores[:, 0]) if labels is None else -payoffs[summary.outputs]
        if (better := refined(rules, problem, losses=losses)) is rules:
            return rules
        summary = summarise_counts(np.array(better.counts), payoffs)
        if not self._audit(labels).accepts(order, summary):
            return rules
        for rule, own in zip(order, better.rules, strict=True):
            self.premises[rule] = own.conditions
        rules = self._assembled(order, given + summary.outputs[n_pinned:].tolist())
        return replace(rules, counts=better.counts)

    def _learn(self, objective: Objective) -> None:
        problem, rows = self.problem, self.rows
        self.premises = [rule.conditions for rule in self.pinned.rules]
        room = min(problem.max_rules, problem.max_conditions, problem.max_rule_length)
        if room and rows.columns and not objective.is_constant:
            context = SearchContext(rows, rows.bins, self.support, problem, self.settings)
            teacher = objective.teacher(problem.job) if self.settings.teacher else None
            self.learned = learned = learn(context, objective, teacher)
            columns, monotone = learned.context.rows.columns, problem.constraints.monotone
            self.premises += decode(learned.found.rules, columns, monotone)

    def _deciding(self, order: list[int]) -> np.ndarray:
        """For each row that no pinned rule takes, its rule's place among the learned ones."""
        if (learned := self.learned) is None:
            return np.zeros(len(self.support), np.intp)
        places = [rule - len(self.pinned) for rule in order[len(self.pinned) :]]
        return learned.context.deciding(learned.found.rules[[*places, -1]])

    def _audit(self, labels: list[int] | None) -> Audit:
        problem, least = self.problem, max(self.problem.min_support, 1e-9)
        return Audit(self.premises, labels, problem.constraints, self.settings.falling, least)

    def _assembled(self, order: list[int], outputs: list) -> RuleList:
        by_name = {column.name: column for column in self.pinned.columns}
        by_name |= {bins.column.name: bins.column for bins in self.rows.columns}
        columns = sorted(by_name.values(), key=lambda column: column.position or 0)
        found = [
            (self.premises[rule], output) for rule, output in zip(order, outputs, strict=False)
        ]
        return assemble(found, outputs[-1], self.problem.sample.target, columns)

    def amounts(self, name: str, quantile: float) -> RuleList:
        sample, given = self.problem.sample, [rule.label for rule in self.pinned.rules]
        assert sample.amounts is not None
        amounts = sample.amounts[self.rows.positions]
        objective = AmountObjective(self.rows, amounts, name, quantile, self.settings.detail)
        self._learn(objective)
        if not len(amounts):  # the pinned rules take every row
            return self._assembled([*range(len(given))], [*given, given[-1]])

        def summarise(order: list[int]) -> Summary:
            own = objective.summarise(
                self._deciding(order), len(order) + 1 - len(given), self.support
            )
            outputs = np.concatenate([np.array(given, np.float64), own.outputs])
            return Summary(
                outputs, np.append(np.zeros(len(given)), own.support), outputs[:, None, None]
            )

        order, summary = self._audit(None).settle(summarise)
        rules = self._assembled(order, summary.outputs.tolist())
        if (better := refined(rules, self.problem, name, quantile)) is rules:
            return rules
        summary = Summary(better.label_array, summary.support, better.label_array[:, None, None])
        return better if self._audit(None).accepts(order, summary) else rules
