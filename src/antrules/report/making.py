"""Working out everything that a report says, before any of it is drawn."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
from joblib import effective_n_jobs
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from antrules.compiled.job import Job
from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.base import RuleEstimator
from antrules.experiments.data import Dataset
from antrules.experiments.held_out import Trial, examine, has_pins, learn_apart
from antrules.experiments.metrics import event_of
from antrules.experiments.runner import Running
from antrules.experiments.splits import require_whole
from antrules.frames.cases import Cases
from antrules.frames.table import Table
from antrules.frames.weights import read_weights
from antrules.model.base import Model
from antrules.model.inspection.cautions import CalendarWarning, Caution, cautions
from antrules.model.inspection.challenges import Challenge, column_challenge, model_challenge
from antrules.model.inspection.labelling import Labels, with_labels
from antrules.model.kinds import kind_of
from antrules.model.kinds.measures import limits_of
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard
from antrules.progress import stage
from antrules.report import facts, goals
from antrules.report.example import typical_case
from antrules.report.formats import counted
from antrules.report.kinds import KINDS
from antrules.report.peers import peer_fits
from antrules.report.performance import Performance
from antrules.report.sources import Source
from antrules.report.stakes import Stakes
from antrules.report.studies import study, usual_bootstraps, with_optimism
from antrules.report.subgroups import named_or_given, subgroup_columns, subgroups
from antrules.report.summary import Report
from antrules.report.weighing import weighed


def make_report(
    model: RuleEstimator | PublicModel,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    test_share: float = 0.25,
    positive: Any = None,
    by: Any = None,
    challenger: Any = None,
    ignore: Collection[str] = (),
    cutoff: float | None = None,
    gain: float | None = None,
    loss: float | None = None,
    labels: Labels | None = None,
    show_rows: int = 0,
    learner: RuleEstimator | None = None,
    resamples: int = 20,
    bootstraps: int | None = None,
    curve: bool = True,
    peers: bool = True,
    title: str | None = None,
    **running: Unpack[Running],
) -> Report:
    """Report on a model and the rows (X, y), or the Dataset X, that it is made from.

    An unfitted estimator is fitted on all but `test_share` of the rows, and tested on those. A
    fitted estimator, a RuleList or a Scorecard is reported as it is, and has held-out figures only
    with `test`, a pair (X, y) or Dataset of new rows. Ready-made rules are studied with the learner
    that their file describes, or with `learner`, which may also name other floors.

    `positive` is the event; by default the model's own. `by` names columns to form subgroups by,
    or is one. `challenger` is another model, or names or is a column of scores. No learner sees
    that column, nor those in `ignore`. `gain` and `loss` are what an approved case earns without
    the event, and loses with it. `labels` are as for `with_labels`.
    `cutoff` gives a scorecard of two classes another. `show_rows` lists so many mistaken rows.

    `bootstraps` repeat the search to correct for optimism: by default up to 50, and at most three
    times the `resamples`. So `resamples=0`, `curve=False` and `peers=False` fit no further models.
    """
    require_whole(
        show_rows=(show_rows, 0), resamples=(resamples, 0), bootstraps=(bootstraps or 0, 0)
    )
    learner, stakes = goals.learner_of(model, learner), Stakes.of(gain, loss)
    is_finished = isinstance(model, PublicModel) or hasattr(model, "rules_")
    whole = Dataset.of(X, y, model, whole=is_finished)
    if test is not None:
        whole = replace(whole, test=Dataset.of(test, None, model, whole=True))
    by_columns, rival = subgroup_columns(by, whole.tested.table), _rival(challenger, whole)
    hidden = [*ignore, *[challenger] * (isinstance(challenger, str) and not is_finished)]
    data = whole.without(hidden)
    with stage(0, 0.05):
        trial = _trial(model, data, test_share)
    training, tested = trial.training, trial.test or trial.training
    rules = with_labels(trial.rules, labels or {})
    if cutoff is not None:
        rules = _with_cutoff(rules, cutoff, training)
    kind = KINDS[rules.kind.name]
    stated = _stated(rules, training, kind.assessor.needs_counting(rules))
    learned, truth = _aligned_cases(stated, training, tested)
    goal = goals.reported_goal(rules, learner, positive)
    assessor = kind.assessor(rules, stated, goal, event_of(goal.positive, learned))
    measures, event = kind_of(truth.target).measures, assessor.event
    if stakes and event is None:
        raise AntrulesError("A gain and a loss need a target of classes, with one as the positive.")
    served, leading = measures.served(goal, learned), assessor.leading(measures.key(goal, learned))

    def of_tested(columns: Table) -> Table:
        return columns if trial.test_rows is None else columns.take(trial.test_rows)

    def challenged() -> Challenge | None:
        compared = [*dict.fromkeys([served, *leading])]
        ours = decisions.said, truth, compared, goal, event
        if isinstance(rival, Model):  # it may use columns that the learner did not see
            return model_challenge(rival, of_tested(whole.tested.table), *ours)
        return None if rival is None else column_challenge(of_tested(rival), *ours)

    def grouped() -> dict[str, dict[str, Performance]]:
        return {
            name: assessor.by_group(decisions, subgroups(of_tested(column)))
            for name, column in by_columns.items()
        }

    with warnings.catch_warnings(), threadpool_limits(1, "blas"), stage(0.05, 0.1):
        warnings.simplefilter("ignore", AntrulesWarning)  # `check` says them
        warnings.simplefilter("ignore", ConvergenceWarning)  # of a peer, which is not tuned
        apparent = assessor.decisions(learned)
        decisions = assessor.decisions(truth) if trial.test else apparent
        wrong = assessor.mistakes(decisions) if show_rows else np.arange(0)
        fits = []
        if peers and trial.test:
            forbidden = np.ravel(getattr(learner, "forbid", ())).tolist()
            fits = peer_fits(assessor.peers(learned, goal, event), decisions, forbidden)
        tasks: list[Callable[[], Any]] = [
            *fits,
            partial(assessor.bin_intervals, learned),
            partial(assessor.analysis, apparent, decisions),
            partial(assessor.by_line, apparent),
            lambda: assessor.by_line(decisions) if trial.test else None,
            challenged,
            grouped,
        ]
        job = Job(effective_n_jobs(running.get("n_jobs", -1) or 1))
        *others, bins, analysis, seen, unseen, challenge, groupings = job.run(
            lambda job: job.gather(*tasks)
        )
        alone = assessor.alone(decisions, unseen or seen)
    if learner is not model:
        learner = goals.serving(learner, goal)
    if bootstraps is None:
        bootstraps = min(usual_bootstraps(training), 3 * resamples)
    with stage(0.1, 0.6):
        studies = study(rules, learner, training, resamples, curve, **running)
    with stage(0.6, 1):
        figures = partial(assessor.validated, leading)
        studies = with_optimism(
            studies, learner, training, apparent, figures, bootstraps, **running
        )
    label = kind_of(truth.target).label
    return Report(
        rules=rules,
        stated=stated,
        training=seen,
        test=unseen,
        alone=alone,
        intervals=assessor.intervals(decisions, unseen) if unseen else {},
        is_held_out=trial.is_held_out,
        origin=trial.origin,
        split_by=_split_by(data, trial),
        n_copies=trial.n_copies,
        n_suspects=trial.n_suspects,
        n_alike=trial.n_alike,
        event=None if event is None else truth.target.classes[event],
        served=served,
        measures=leading,
        limits=limits_of(goal),
        stakes=stakes,
        baseline=measures.baseline(goal, learned, truth).summary(event),
        baseline_answers={n: label(y) for n, y in measures.baseline_answers(goal, learned).items()},
        peers=tuple(others),
        challenge=challenge,
        cautions=_cautions(rules, training, learned),
        problems=rules.check(training.table, training.y, training.weights).problems,
        groupings=groupings,
        mistakes=facts.mistakes(rules, decisions, wrong[:show_rows]),
        studies=studies,
        analysis=analysis,
        bin_intervals=bins,
        example=typical_case(rules, training.table),
        is_weighted=data.weights is not None or tested.weights is not None,
        columns=facts.column_facts(rules, training.table),
        test_columns=facts.column_facts(rules, tested.table),
        unused_columns=facts.unused_columns(rules, training.table),
        learner=type(learner).__name__,
        learner_made_rules=learner is model,
        settings=facts.settings_of(learner),
        sources=_sources(whole, rival),
        title=title,
    )


def _rival(challenger: Any, data: Dataset) -> Model | Table | None:
    if isinstance(challenger, RuleEstimator) and not hasattr(challenger, "rules_"):
        raise AntrulesError("The challenger must be fitted already, or be a column of scores.")
    challenger = getattr(challenger, "rules_", challenger)
    if challenger is None or isinstance(challenger, Model):
        return challenger
    return named_or_given(challenger, data.tested.table, "compare with")


def _sources(data: Dataset, rival: Model | Table | None) -> dict[str, Source]:
    def of(role: str, cases: Cases) -> Source:
        size = counted(len(cases.y), "row"), counted(len(cases.table.names), "input column")
        return Source.of_cases(role, " and ".join(size), cases)

    sources = {"training": of("Data" if data.test is None else "Training data", data.cases)}
    if data.test is not None:
        sources["test"] = of("Test data", data.test_cases)
    if isinstance(rival, Model):
        sources["challenger"] = Source.of_model("Challenger", rival)
    return sources


def _trial(model: RuleEstimator | PublicModel, data: Dataset, test_share: float) -> Trial:
    if isinstance(model, PublicModel):
        return examine(model, data, bool(model.goal.pins))
    if hasattr(model, "rules_"):
        return examine(model.rules_, data, has_pins(model))
    with warnings.catch_warnings(action="ignore", category=Caution):  # `_cautions` says them
        return learn_apart(model, data, test_share)


def _with_cutoff(card: PublicModel, cutoff: float, training: Dataset) -> PublicModel:
    """Counted anew, as its bands are split at the cut-off."""
    if not isinstance(card, Scorecard) or card.cutoff is None or not np.isfinite(cutoff):
        raise AntrulesError("A cut-off is a total of points, for a scorecard of two classes.")
    goal = replace(card.goal, positive=card.positive)
    moved = replace(card, cutoff=cutoff, counts=None, goal=goal)
    if card.counts is None:
        return moved
    weights = read_weights(training.weights, len(training))
    return moved.with_counts(moved.count(training.table, card.kind.read(training.y)[1], weights))


def _stated(rules: PublicModel, training: Dataset, needs_counting: bool) -> PublicModel:
    """A scorecard as a table. An edited model may state no risks until the rows count it."""
    if needs_counting:
        with warnings.catch_warnings(action="ignore", category=AntrulesWarning):  # as `check` warns
            rules = rules.refit(training.table, training.y, training.weights)
    return rules.as_table() if isinstance(rules, Scorecard) else rules


def _aligned_cases(rules: PublicModel, training: Dataset, tested: Dataset) -> list[Cases]:
    """With the same classes for both: the model's, and then any that only the tables have."""
    tables = [data.cases for data in (training, tested)]
    target = tables[1].aligned(tables[0].aligned(rules.target).target).target
    return [weighed(cases.aligned(target)) for cases in tables]


def _cautions(rules: PublicModel, training: Dataset, truth: Cases) -> tuple[str, ...]:
    found = cautions(rules, training.table, truth.y)
    if training.times is not None:  # this is the test that it asks for
        found = [caution for caution in found if not isinstance(caution, CalendarWarning)]
    for caution in found:
        warnings.warn(caution, stacklevel=3)
    return tuple(caution.finding for caution in found)


def _split_by(data: Dataset, trial: Trial) -> str:
    given = {"table": data.test, "groups": data.groups, "times": data.times}
    ways = [way for way, value in given.items() if value is not None]
    return ways[0] if ways else "chance" if trial.training.groups is None else "copies"
