"""Classes: labels that cost least, probabilities with the least log loss, or both."""

import numpy as np
from scipy.special import expit, logit

from antrules.binning.coarse import CoarseCases
from antrules.caching import cached_property
from antrules.colony import tuning
from antrules.colony.engine.criteria import DescriptionLength, FixedPenalty, Stakes
from antrules.colony.objectives import Summary, Utility
from antrules.colony.teachers import Teacher
from antrules.colony.teachers.classes import teacher_for
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.compiled.job import Job
from antrules.model.kinds.classes import rule_probabilities

_LEAST = 1e-4  # probability of any class under any candidate


class ClassObjective:
    """`payoffs[predicted, true]` is what a prediction is worth on a row of weight 1."""

    def __init__(
        self, rows: CoarseCases, payoffs: np.ndarray, name: str, detail: float, ranked: bool
    ) -> None:
        self.label_weight = tuning.FLOOR_WEIGHT * ranked if name == "log_loss" else 1.0
        self.rows, self.name, self.detail, self.totals = rows, name, detail, rows.class_totals()
        self.is_constant = bool(np.count_nonzero(self.totals) < 2)
        spans = np.ptp(payoffs, axis=0)
        # Weighting a class adds no evidence: the stakes sum to Kish's effective sample size.
        scale = spans @ self.totals / (np.square(spans) @ self.totals or 1)
        self.payoffs = (scale * payoffs).astype(np.float32)
        stakes = scale * spans * self.totals
        self.stakes, self._minority_stake = Stakes.of(stakes), stakes.sum() - stakes.max()
        self.is_constant |= name == "accuracy" and bool(np.count_nonzero(spans * self.totals) < 2)
        self.is_graded = name == "log_loss" or (name == "auto" and rows.n_classes == 2)

    def teacher(self, job: Job) -> Teacher | None:
        return teacher_for(self.rows, self.detail, job)

    def observed(self) -> Utility:
        if not self.is_graded:
            return self._labels(DescriptionLength(self.stakes, self._size_weight / self.detail))
        candidates = self._candidates(None)
        penalty = max(tuning.NOISE_PENALTY, self._risk_penalty) / self.detail
        return Utility(
            np.log(candidates), self._real_weights, FixedPenalty(penalty), candidates, True
        )

    def exact(self, soft: SoftLabels) -> Utility:
        # More detail must not make a list of the real labels look like the truth.
        weight = self._size_weight / min(self.detail, 1)
        return self._labels(DescriptionLength(self.stakes, weight, self._teachers_regret(soft)))

    def distilled(self, soft: SoftLabels) -> Utility:
        chances, candidates = soft.predictions, self._candidates(soft.predictions)
        regret, labels = self._teachers_regret(soft), np.arange(len(candidates))
        penalty = self._label_penalty(regret)
        if self.is_graded:  # a faint signal is not worth less detail than a clear one
            signal = self._signal(soft) + tuning.LABEL_NATS * max(self._minority_stake - regret, 0)
            penalty = min(self._risk_penalty, tuning.SIGNAL_PENALTY * signal)
        penalty = max(penalty, regret / tuning.MISTAKES_A_NAT)
        if self.is_graded:
            labels = (candidates @ self.payoffs.T).argmax(axis=1)
        payoffs, scores = self.payoffs * self.label_weight, np.log(candidates)
        if self.name == "auto" and self.is_graded:
            ranks = _rank_scores(candidates[:, 1], chances[1])
            scores = tuning.LOG_LOSS_WEIGHT * scores + tuning.RANK_WEIGHT * ranks
        elif self.name != "log_loss":
            scores *= tuning.LOG_LOSS_WEIGHT / len(chances) * (self.name == "auto")
        share = np.float32(self._real_share(regret))
        weights, n_classes = soft.weights(self.rows.weights) * (1 - share), len(chances)
        factors = np.empty((2 * n_classes, len(weights)), np.float32)
        np.multiply(chances, weights, out=factors[:n_classes])
        _sharpen(payoffs, chances, weights, out=factors[n_classes:])
        real = self._real_weights * share
        factors[:n_classes, : real.shape[1]] += real
        factors[n_classes:, : real.shape[1]] += payoffs @ real
        loadings = np.hstack([scores, np.eye(n_classes)[labels]])
        criterion = FixedPenalty(penalty / self.detail)
        nats_per_unit = 1 if self.is_graded else max(self.stakes.nats_per_mistake(regret), 1)
        luck = 1 / nats_per_unit / penalty
        return Utility(loadings, factors, criterion, candidates, self.is_graded, luck)

    def _real_share(self, regret: float) -> float:
        """Real labels count for more when clean or many, unless much detail would memorise them."""
        clean = max(1 - regret / (self._minority_stake or 1), 0) ** 2
        many = self.stakes.total / (self.stakes.total + tuning.MANY_LABELS)
        return float(
            np.dot(tuning.REAL_SHARE, [not self.is_graded, clean, many])
            / max(1, self.detail) ** 0.5
        )

    def _teachers_regret(self, soft: SoftLabels) -> float:
        """What its labels would lose on as many new rows as there are real ones."""
        held, payoffs = soft.validation_rows, self.payoffs
        chosen = (soft.predictions.take(held, 1).T @ payoffs.T).argmax(1)
        true = self.rows.classes[held]
        lost = payoffs.max(axis=0)[true] - payoffs[chosen, true]
        return float(np.average(lost, weights=self.rows.weights[held]) * self.totals.sum())

    def _signal(self, soft: SoftLabels) -> float:
        """The nats by which the teacher expects to beat the overall shares on the real rows."""
        held, total = soft.validation_rows, self.totals.sum()
        chances, shares = soft.predictions.take(held, 1), self.totals.clip(1e-30)[:, None] / total
        gains = (chances * np.log(chances / shares + 1e-300)).sum(axis=0)  # `rel_entr` is slower
        return max(float(np.average(gains, weights=self.rows.weights[held]) * total), 1)

    def _label_penalty(self, regret: float) -> float:
        """It grows with the noise between a pair of classes, but far more slowly."""
        noise = 2 * regret / np.count_nonzero(self.totals) ** 2
        return tuning.LABEL_PENALTY * (1 + noise) ** tuning.LABEL_PENALTY_GROWTH

    @property
    def _risk_penalty(self) -> float:
        """It grows more slowly than the rows, so a longer table gets more rules."""
        events = (self.totals.sum() - self.totals.max()) / (np.count_nonzero(self.totals) - 1)
        events = min(events, tuning.MOST_EVENTS)
        return tuning.RISK_PENALTY * (events / 100) ** tuning.RISK_PENALTY_GROWTH

    @property
    def _size_weight(self) -> float:
        return 1 + self._minority_stake / tuning.MANY_LABELS

    def _labels(self, criterion: DescriptionLength) -> Utility:
        return Utility(self.payoffs, self._real_weights, criterion, np.eye(len(self.totals)), False)

    @cached_property
    def _real_weights(self) -> np.ndarray:
        """Classes x real rows: a row's weight under its own class."""
        classes = np.arange(len(self.totals), dtype=np.int32)[:, None]
        return (self.rows.classes == classes) * self.rows.weights

    def _candidates(self, chances: np.ndarray | None) -> np.ndarray:
        """Probabilities, candidates x classes. They span any teacher's `chances`."""
        prior, n_classes = self.totals / self.totals.sum(), len(self.totals)
        if self.is_graded and n_classes == 2:
            ends = np.array([min(prior[1], 0.5) / 50, 1 - min(prior[0], 0.5) / 50])
            ends = ends if chances is None else np.partition(chances[1], [2, -3])[[2, -3]]
            low, high = logit(np.clip(ends, _LEAST, 1 - _LEAST))
            risks = expit(np.linspace(low, high, tuning.GRADES * (2 if chances is None else 1)))
            if chances is None:  # or rules would be made only to come nearer to the overall risk
                risks[abs(risks - prior[1]).argmin()] = prior[1]
            return np.column_stack([1 - risks, risks])
        # A class shares its doubt among those that the teacher confuses it with.
        means = np.eye(n_classes) + prior / len(self.rows.classes)
        if chances is not None:
            some = chances[:, :: 1 + chances.shape[1] // 4000]
            means = some @ some.T + 1e-3 * means
        means /= means.sum(axis=1, keepdims=True)
        if self.is_graded:
            identity, n_grades = np.eye(n_classes), max(2 * tuning.GRADES // n_classes, 2)
            others = means * (1 - identity) + 1e-12 * (1 - identity)
            others /= others.sum(axis=1, keepdims=True)
            sure = expit(np.linspace(0, 4, n_grades) - 0.5 * (n_grades > 3))[:, None, None]
            means = (sure * identity + (1 - sure) * others).reshape(-1, n_classes)
        return np.maximum(means, _LEAST)


def _sharpen(
    payoffs: np.ndarray, chances: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Expected payoffs with mild preferences made firmer, or lists would differ by chance there."""
    at_stake = np.ptp(payoffs, axis=0) @ chances + 1e-30
    np.matmul(payoffs, chances, out=out)
    out -= out.max(axis=0)
    out *= tuning.SHARPNESS / at_stake
    np.tanh(out, out=out)
    out *= at_stake * weights


def _rank_scores(risks: np.ndarray, teachers: np.ndarray) -> np.ndarray:
    """A proper scoring rule for the AUC: the payoff of a cut at each of the teacher's own risks."""
    cuts = np.sort(teachers[:: 1 + len(teachers) // 2000])
    passed = cuts.searchsorted(risks)
    false_alarms = np.append(0, np.cumsum(cuts))[passed]
    return np.column_stack([-false_alarms, passed - false_alarms]) / len(cuts)


def summarise_counts(counts: np.ndarray, payoffs: np.ndarray) -> Summary:
    chances, identity = rule_probabilities(counts), np.eye(len(payoffs))
    # Plain accuracy goes by the probabilities themselves, so that they agree with the labels.
    plain = np.array_equal(payoffs, identity)
    labels = (chances if plain else (counts + 1e-9 * counts.sum(axis=0)) @ payoffs.T).argmax(axis=1)
    return Summary(labels, counts.sum(axis=1), np.stack([chances, identity[labels]], axis=1))
