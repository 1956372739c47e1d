"""The options that choose a learner and set its parameters."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import antrules
from antrules.cli.console import announce_compiling
from antrules.cli.parameters import Option
from antrules.errors import AntrulesError, did_you_mean
from antrules.estimators import ALGORITHMS, REGRESSORS

Setting = tuple[str, str, Any]  # the flag that was typed, the learner's parameter, and its value
_AS_TYPED = (
    "positive",
    "objective",
    "quantile",
    "points_to_double",
    "max_rules",
    "max_conditions",
    "max_rule_length",
    "detail",
    "forbid",
)


def _repeatable(*names: str, metavar: str, help: str) -> Any:
    return Option(*names, metavar=metavar, help=f"{help} Repeatable.")


@dataclass(frozen=True, kw_only=True)
class ConstraintOptions:
    """The goal, caps and constraints of the list and scorecard learners."""

    positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="The event of interest. Default: the rarer of two classes."),
    ] = None
    objective: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For a list of classes: auto, accuracy or log_loss. For amounts: "
            "squared_error, absolute_error, quantile or poisson.",
        ),
    ] = None
    quantile: Annotated[
        float | None, Option(metavar="Q", help="Predict this quantile of the amount, such as 0.9.")
    ] = None
    no_linear: Annotated[
        bool, Option("--no-linear", help="A scorecard of amounts with steps only, and no slopes.")
    ] = False
    points_to_double: Annotated[
        int | None,
        Option(metavar="N", help="A scorecard's points that double the odds. Default: 5."),
    ] = None
    falling: Annotated[
        bool, Option("--falling", help="A list whose risk only decreases from top to bottom.")
    ] = False
    max_rules: Annotated[int | None, Option(metavar="N", help="At most this many rules.")] = None
    max_conditions: Annotated[
        int | None, Option(metavar="N", help="At most this many conditions in all.")
    ] = None
    max_rule_length: Annotated[
        int | None, Option(metavar="N", help="At most this many conditions in a rule.")
    ] = None
    detail: Annotated[
        float | None, Option(metavar="X", help="From 0.25, terse, to 8, generous. Default: 1.")
    ] = None
    class_weight: Annotated[
        list[str] | None,
        _repeatable(metavar="CLASS=X", help="How much a class counts; or 'balanced'."),
    ] = None
    cost: Annotated[
        list[str] | None,
        _repeatable(metavar="TRUE:PREDICTED=X", help="The cost of one kind of mistake."),
    ] = None
    min_precision: Annotated[
        str | None, Option(metavar="CLASS=X", help="A floor on one class's precision on new rows.")
    ] = None
    min_recall: Annotated[
        str | None, Option(metavar="CLASS=X", help="A floor on one class's recall on new rows.")
    ] = None
    max_share: Annotated[
        str | None, Option(metavar="CLASS=X", help="Flag the likeliest rows, up to this share.")
    ] = None
    forbid: Annotated[
        list[str] | None, _repeatable(metavar="COLUMN", help="A column that no rule may test.")
    ] = None
    no_negations: Annotated[bool, Option("--no-negations", help="No != and no 'not in'.")] = False
    min_support: Annotated[
        str | None, Option(metavar="N", help="The fewest rows that a rule may decide.")
    ] = None
    increasing: Annotated[
        list[str] | None,
        _repeatable(
            metavar="COLUMN[=CLASS]",
            help="Higher values never lower the amount or the class's chance.",
        ),
    ] = None
    decreasing: Annotated[
        list[str] | None,
        _repeatable(
            metavar="COLUMN[=CLASS]",
            help="Higher values never raise the amount or the class's chance.",
        ),
    ] = None
    pin: Annotated[
        Path | None, Option(metavar="FILE", help="Your own rules, which the model keeps.")
    ] = None

    def settings(self, amounts: bool = False) -> Iterator[Setting]:
        for name in _AS_TYPED:
            if getattr(self, name) is not None:
                yield _flag(name), name, getattr(self, name)
        if self.quantile is not None:
            if self.objective not in (None, "quantile"):
                raise AntrulesError(f"--quantile does not go with --objective {self.objective}.")
            yield "--quantile", "objective", "quantile"
        if self.no_linear:
            yield "--no-linear", "linear", False
        if self.falling:
            yield "--falling", "falling", True
        for name in ("min_precision", "min_recall", "max_share"):
            if getattr(self, name) is not None:
                yield _flag(name), name, _numbers(_flag(name), [getattr(self, name)])
        if self.min_support is not None:
            yield "--min-support", "min_support", parse_value(self.min_support)
        if self.no_negations:
            yield "--no-negations", "negations", False
        if self.class_weight == ["balanced"]:
            yield "--class-weight", "class_weight", "balanced"
        elif self.class_weight:
            yield "--class-weight", "class_weight", _numbers("--class-weight", self.class_weight)
        if self.cost:
            yield "--cost", "costs", self._costs()
        if self.increasing or self.decreasing:
            yield "--increasing or --decreasing", "monotone", self._monotone(amounts)
        if self.pin:
            yield "--pin", "pinned", _rule_text(self.pin)

    def _costs(self) -> dict[str, dict[str, float]]:
        costs: dict[str, dict[str, float]] = {}
        for pair, cost in _numbers("--cost", self.cost or []).items():
            if pair.count(":") != 1:
                raise AntrulesError(
                    f"--cost takes TRUE:PREDICTED=NUMBER, but {pair!r} is not two classes. "
                    "If a class has a colon in it, use --set costs={...}."
                )
            true, predicted = pair.split(":")
            costs.setdefault(true.strip(), {})[predicted.strip()] = cost
        return costs

    def _monotone(self, amounts: bool) -> dict[str, Any]:
        monotone: dict[str, Any] = {}
        for direction in ("increasing", "decreasing"):
            for text in getattr(self, direction) or []:
                column = text
                trend: Any = direction
                if not amounts:
                    column, label = split_assignment(_flag(direction), text, "COLUMN=CLASS")
                    trend = (label, direction)
                if monotone.setdefault(column, trend) != trend:
                    raise AntrulesError(f"Column {column!r} can be monotone in only one way.")
        return monotone


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Every option of a learner except --algorithm."""

    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same result.")
    ] = 0
    jobs: Annotated[
        int, Option(metavar="N", help="Threads to use. Default: every core.", show_default=False)
    ] = -1
    assignments: Annotated[
        list[str] | None,
        _repeatable("--set", metavar="NAME=VALUE", help="Any parameter of the learner."),
    ] = None
    constraints: ConstraintOptions

    def settings(self, amounts: bool = False) -> Iterator[Setting]:
        yield from self.constraints.settings(amounts)
        for text in self.assignments or []:
            name, value = split_assignment("--set", text, "NAME=VALUE")
            yield f"--set {name}", name.replace("-", "_"), parse_value(value)

    def build(self, algorithm: str | None, amounts: bool = False) -> Any:
        """An unfitted estimator, whose parameters have been checked."""
        from antrules.estimators.parameters import check_parameters

        name = algorithm_name(algorithm, amounts)
        estimator = getattr(antrules, (REGRESSORS if amounts else ALGORITHMS)[name])()
        announce_compiling()
        known, task = estimator.get_params(), " for amounts" * amounts
        usual = {"random_state": self.seed, "n_jobs": self.jobs}
        parameters = {key: value for key, value in usual.items() if key in known}
        for flag, parameter, value in self.settings(amounts):
            if flag == "--positive" and not amounts and parameter not in known:
                continue  # a published search has no use for it
            if parameter not in known:
                hint = did_you_mean(parameter, known) if flag.startswith("--set") else ""
                hint = hint or f" Its parameters, for --set, are: {', '.join(known)}."
                raise AntrulesError(f"The algorithm {name} does not take {flag}{task}.{hint}")
            parameters[parameter] = value
        check_parameters(estimator.set_params(**parameters))
        return estimator


@dataclass(frozen=True, kw_only=True)
class Learner:
    algorithm: Annotated[
        str | None,
        Option(
            "--algorithm",
            "-a",
            metavar="NAME",
            help=f"One of {', '.join(ALGORITHMS | REGRESSORS)}. Default: colony for classes, "
            "and scorecard for amounts.",
        ),
    ] = None
    tuning: Tuning

    def build(self, amounts: bool = False) -> Any:
        return self.tuning.build(self.algorithm, amounts)


def algorithm_name(typed: str | None, amounts: bool) -> str:
    name = (typed or ("scorecard" if amounts else "colony")).lower()
    fitting, everything = REGRESSORS if amounts else ALGORITHMS, ALGORITHMS | REGRESSORS
    if name not in everything:
        hint = did_you_mean(name, everything) or f" There are: {', '.join(everything)}."
        raise AntrulesError(f"There is no algorithm {name!r}.{hint}")
    if name not in fitting:
        task, other = ("amounts", "classes") if amounts else ("classes", "amounts")
        raise AntrulesError(
            f"The algorithm {name} predicts {other}, and the target holds {task}. Choose one of "
            f"{', '.join(fitting)}, or give --task {other}."
        )
    return name


def parse_value(text: str) -> Any:
    """A Python literal such as 3, 0.5, None or {"a": 2}; true and false; or else the text."""
    words = {"true": True, "false": False, "none": None}
    try:
        return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def split_assignment(flag: str, text: str, form: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise AntrulesError(f"{flag} takes {form}, not {text!r}.")
    return name.strip(), value.strip()


def _numbers(flag: str, texts: list[str]) -> dict[str, float]:
    numbers = {}
    for text in texts:
        label, _, number = text.rpartition("=")  # the last one, for classes such as <=50K
        try:
            numbers[label.strip()] = float(number)
        except ValueError:
            label = ""
        if not label:
            raise AntrulesError(f"{flag} takes a class, then = and a number, not {text!r}.")
    return numbers


def _rule_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise AntrulesError(f"{path} is not UTF-8 text. Save the rules as UTF-8.") from None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
