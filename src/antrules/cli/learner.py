"""The options that choose a learner and set its parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import antrules
from antrules.cli.constraints import Goal, Limits, Setting, Size
from antrules.cli.parameters import Option, parse_value, repeatable, split_assignment
from antrules.errors import AntrulesError, did_you_mean
from antrules.estimators import ALGORITHMS, FORMS, LEARNERS, REGRESSORS, algorithm_of

if TYPE_CHECKING:
    from antrules.model.base import Model

_DEFAULTS = dict.fromkeys(LEARNERS, "scorecard") | {"classes": "colony"}
_ALL = ALGORITHMS | REGRESSORS
AUTO = "auto"


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Every option of a learner except --algorithm."""

    heading: ClassVar[str] = "Learner"

    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same result on this machine.")
    ] = 0
    jobs: Annotated[
        int, Option(metavar="N", help="Threads to use. Default: every core.", show_default=False)
    ] = -1
    assignments: Annotated[
        list[str] | None,
        repeatable("--set", metavar="NAME=VALUE", help="Any parameter of the learner."),
    ] = None
    goal: Goal = field(default_factory=Goal)
    size: Size = field(default_factory=Size)
    limits: Limits = field(default_factory=Limits)

    def settings(self, kind: str) -> Iterator[Setting]:
        yield from self.goal.settings()
        yield from self.size.settings()
        yield from self.limits.settings(has_classes=kind == "classes")
        for text in self.assignments or []:
            name, value = split_assignment("--set", text, "NAME=VALUE")
            yield f"--set {name}", name.replace("-", "_"), parse_value(value)

    def build(
        self, algorithm: str | None, kind: str = "classes", like: "Model | None" = None
    ) -> Any:
        """An unfitted estimator, whose parameters have been checked.

        It starts from what the model `like` records, if that is of its form.
        """
        name = algorithm_name(algorithm, kind)
        estimator = getattr(antrules, LEARNERS[kind][name])()
        if like is not None and FORMS.get(name) == like.form:
            from antrules.estimators.recorded import learner_of

            estimator = learner_of(like)
        known = estimator.get_params()
        usual = {"random_state": self.seed, "n_jobs": self.jobs}
        parameters = {key: value for key, value in usual.items() if key in known}
        for flag, parameter, value in self.settings(kind):
            if flag == "--positive" and kind == "classes" and parameter not in known:
                continue  # a published search has no use for it
            if parameter not in known:
                hint = did_you_mean(parameter, known) if flag.startswith("--set") else ""
                hint = hint or f" Its parameters, for --set, are: {', '.join(known)}."
                if flag in ("--scale", "--max-points") and kind == "classes":
                    hint = " That is for --algorithm scorecard."
                task = "" if kind == "classes" else f" for {kind}"
                raise AntrulesError(f"The algorithm {name} does not take {flag}{task}.{hint}")
            parameters[parameter] = value
        estimator.set_params(**parameters)._check_parameters()
        return estimator


@dataclass(frozen=True, kw_only=True)
class Learner:
    heading: ClassVar[str] = Tuning.heading

    algorithm: Annotated[
        str | None,
        Option(
            "--algorithm",
            "-a",
            metavar="NAME",
            help=f"One of {', '.join(_ALL)}. Default: colony for classes, "
            "and scorecard otherwise. For fit, auto takes whichever of those two "
            "cross-validates better.",
        ),
    ] = None
    tuning: Tuning

    def build(self, kind: str = "classes") -> Any:
        return self.tuning.build(self.algorithm, kind)

    def build_like(self, model: "Model") -> Any:
        """With the form and the settings that the model records, unless options say otherwise."""
        usual = algorithm_of(model.form)
        return self.tuning.build(self.algorithm or usual, model.kind.name, like=model)

    @property
    def is_auto(self) -> bool:
        return (self.algorithm or "").lower() == AUTO

    def forms(self, kind: str) -> dict[str, Any]:
        """By algorithm, the learner of each form that takes the options. The usual one is first."""
        learners, refusals = {}, []
        for name in sorted(FORMS, key=lambda name: name != _DEFAULTS[kind]):
            try:
                learners[name] = self.tuning.build(name, kind)
            except AntrulesError as refusal:
                refusals.append(refusal)
        if not learners:
            raise refusals[0]
        return learners


def algorithm_name(typed: str | None, kind: str) -> str:
    name = (typed or _DEFAULTS[kind]).lower()
    if name == AUTO:
        raise AntrulesError(
            "--algorithm auto is for `antrules fit` on one file. Name colony or scorecard here; "
            "`antrules compare` shows how both do."
        )
    if name not in _ALL:
        hint = did_you_mean(name, _ALL) or f" There are: {', '.join(_ALL)}."
        raise AntrulesError(f"There is no algorithm {name!r}.{hint}")
    if name not in LEARNERS[kind]:
        other = next(other for other, names in LEARNERS.items() if name in names)
        raise AntrulesError(
            f"The algorithm {name} predicts {other}, and the target holds {kind}. Choose one of "
            f"{', '.join(LEARNERS[kind])}, or give --task {other}."
        )
    return name
