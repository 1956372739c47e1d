"""What the published learners share: binning, weights, threads, and their parameters' checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar

from antrules.binning.binned import MAX_BINS, Binned
from antrules.compiled.job import WORTH_THREADS, Job
from antrules.estimators.base import RuleClassifier, RuleEstimator, thread_count
from antrules.estimators.parameters import Interval, StrOptions
from antrules.frames.cases import Cases
from antrules.published.common.encoded import bin_for_search
from antrules.published.common.functions import Slot
from antrules.published.common.measures import HEURISTIC, QUALITY
from antrules.trace import Trace

COUNT = [Interval(Integral, 1, 2**31, closed="left")]
AMOUNT = [Interval(Real, 0, None, closed="left")]
SHARE = [Interval(Real, 0, 1, closed="left")]
MAX_THRESHOLDS = 1023  # on one column, for the learners that look for a cut at every step


def part_of(slot: Slot) -> list[Any]:
    return [StrOptions(set(slot.named)), callable]


class PublishedEstimator(RuleEstimator):
    """A learner supplies its parameters and `search`."""

    trace_: Trace

    def search(self, binned: Binned, job: Job) -> Any:
        """Find the rules. `binned` goes to `encode`, and `job` takes progress reports."""
        raise NotImplementedError

    def _max_bins(self) -> int:
        return MAX_BINS

    def _learn(self, training: Cases) -> Any:
        if hasattr(self, "trace_"):
            del self.trace_
        class_weight = getattr(self, "class_weight", None)
        binned = bin_for_search(training.with_class_weights(class_weight), self._max_bins())
        large = binned.bins.size >= WORTH_THREADS
        job = Job(thread_count(getattr(self, "n_jobs", None)) if large else 1)
        rules = job.run(lambda job: self.search(binned, job))
        # Class weights steer the search only, so the rows are counted again without them.
        return rules if class_weight is None else replace(rules, counts=None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = False  # scikit-learn takes it to mean whole numbers only
        return tags


@dataclass(repr=False, eq=False, kw_only=True)
class AntEstimator(PublishedEstimator):
    """The parameters of every learner that has ants, and the checks of those that most have."""

    beta: float = 1.0
    update: Callable[..., None] | None = None
    choose: Callable[..., int] | None = None
    random_state: Any = 0
    n_jobs: int | None = None
    trace: bool = False

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{name: [Interval(Real, 0, 20, closed="both")] for name in ("alpha", "beta")},
        **{name: [callable, None] for name in ("update", "choose")},
        "n_ants": COUNT,
        "quality": part_of(QUALITY),
        "heuristic": part_of(HEURISTIC),
        "trace": ["boolean"],
    }


class PublishedClassifier(RuleClassifier, PublishedEstimator):
    """The base of the published learners, and of a search of your own.

    A subclass defines its parameters, as any scikit-learn estimator does, and `search`. The base
    reads and bins the table, and handles weights, threads, progress and Ctrl-C.

    Parameters
    ----------
    None of its own. It honours a subclass's `class_weight` and `n_jobs`.

    Attributes
    ----------
    rules_ : RuleList
        What `search` returned, with its counts.
    classes_ : ndarray
        The labels, sorted.

    Examples
    --------
    >>> from antrules.extending import Decoder, PublishedClassifier, encode
    >>> class FirstTerm(PublishedClassifier):
    ...     def search(self, binned, job):
    ...         encoded = encode(binned, impute=True, discretise=True)
    ...         return Decoder(encoded).rule_list([(encoded.equalities(0)[:1], 0)], default=1)
    >>> len(FirstTerm().fit([["a"], ["a"], ["b"], ["b"]], [0, 0, 1, 1]).rules_)
    1
    """
