"""One learner's work on one table. Each learner has a process of its own for the whole run."""

import ast
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from antrules.estimators import ALGORITHMS, REGRESSORS
from benchmarks.peers import additive, at_risk
from benchmarks.peers.in_python import Estimator, LightGBM, Ours, Tree
from benchmarks.peers.in_r import C50
from benchmarks.peers.protocol import Learner, Problem
from benchmarks.peers.scores import summarise, summarise_amounts, summarise_risk

WEKA = {"jrip": "JRip", "part": "PART"}
MYRA = {
    "myra-antminer": "AntMiner",
    "myra-cantminer": "ContinuousAntMiner",
    "myra-cantminer-pb": "PittsburghContinuousAntMiner",
}
IN_PYTHON = {
    **dict.fromkeys((*ALGORITHMS, *REGRESSORS, "like_myra"), Ours),
    "lightgbm": LightGBM,
    "tree": Tree,
    "cart": Tree,
    "linear": additive.Linear,
    "ridge": additive.Ridge,
    "fastriskscore": additive.FastRiskScore,
    "figs": additive.Figs,
    "ebm": additive.Ebm,
    "optbinning": additive.Optbinning,
    "fasterrisk": additive.FasterRisk,
    "cubist": additive.Cubist,
    "cox": at_risk.Cox,
}
FOR_AMOUNTS = (*REGRESSORS, "lightgbm", "tree", "cart", "linear", "ridge", "figs", "ebm", "cubist")
NAMES = (*IN_PYTHON, "c50", *WEKA, *MYRA)
BY_SUITE = {
    "risk": summarise_risk,
    "cohorts": summarise_risk,
    "amounts": summarise_amounts,
    "survival": at_risk.summarise_survival,
    "exposure": at_risk.summarise_exposure,
}
FIRST_WARM_UP_SECONDS = 3  # Java compiles a method only after many calls


@dataclass(frozen=True)
class Setup:
    seeds: int
    threads: int
    rscript: str
    myra: str | None
    split_seed: int = 0
    warms_up: bool = True


def parse_learner(spec: str) -> tuple[str, dict[str, Any]]:
    """`colony:max_conditions=10:detail=2` is a name and its parameters."""
    name, *settings = spec.split(":")
    parameters: dict[str, Any] = {}
    for setting in settings:
        key, _, text = setting.partition("=")
        parameters[key] = text
        with suppress(ValueError, SyntaxError):  # otherwise it is text
            parameters[key] = ast.literal_eval(text)
    return name, parameters


def learner_for(spec: str, suite: str, threads: int) -> Estimator:
    """One of those that run in Python."""
    name, parameters = parse_learner(spec)
    return at_risk.LEARNERS.get(suite, IN_PYTHON)[name](name, parameters, threads)


@cache
def _learner(spec: str, suite: str, setup: Setup) -> Learner:
    name, _ = parse_learner(spec)
    if name in WEKA or name in MYRA:
        from benchmarks.peers.in_java import Myra, Weka

        return Weka(WEKA[name]) if name in WEKA else Myra(MYRA[name], setup.myra)
    if name == "c50":
        return C50(setup.rscript)
    return learner_for(spec, suite, setup.threads)


def run(spec: str, suite: str, path: Path, n_folds: int | None, setup: Setup) -> dict[str, float]:
    warnings.simplefilter("ignore", UserWarning)  # about classes with fewer rows than folds
    is_first_table = not _learner.cache_info().currsize
    learner, problem = _learner(spec, suite, setup), Problem.load(path)
    learner.load(problem)
    folds = (problem.cohorts if suite == "cohorts" else problem.folds)(setup.split_seed)[:n_folds]
    learner.counts_objections = False
    if setup.warms_up:
        is_in_java = is_first_table and spec in (*WEKA, *MYRA)
        _warm_up(learner, *folds[0], FIRST_WARM_UP_SECONDS if is_in_java else 0)
    learner.counts_objections = suite in BY_SUITE
    # Models of different folds are compared on every row; one fold needs only its test rows.
    scored = np.arange(len(problem.y)) if len(folds) > 1 else folds[0][1]
    fits = [
        [learner.fit(train, scored, seed) for train, _ in folds]
        for seed in range(setup.seeds if learner.is_seeded else 1)
    ]
    tests = [np.searchsorted(scored, test) for _, test in folds]
    return BY_SUITE.get(suite, summarise)(fits, tests, problem.y[scored])


def _warm_up(learner: Learner, train: np.ndarray, test: np.ndarray, seconds: float) -> None:
    sample = np.sort(np.random.default_rng(0).permutation(train)[: learner.warm_up_rows])
    deadline = time.perf_counter() + seconds
    learner.fit(sample, test[:10], 0)
    while time.perf_counter() < deadline:
        learner.fit(sample, test[:10], 0)
