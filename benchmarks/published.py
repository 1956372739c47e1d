"""The published learners: accuracy, speed, and what their pheromone and swapped parts do.

  accuracy    every learner on `paper`, by ten folds
  pheromone   every learner with and without its pheromone
  gbap        what GBAP's ants build on tic-tac-toe, with and without pheromone
  parts       the time of a built-in part, rewritten as a function
  speed       against LightGBM and JRip, which need the `bench` group
  awkward     processor time on wide, many-class and mostly missing tables; GBAP's memory
  myra        accuracy and size against MYRA, on two or three folds. It takes an hour
  myra-speed  against MYRA, on the first of ten folds

Run those that measure time on a quiet machine.
"""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean, wilcoxon
from sklearn.base import clone, is_regressor

import antrules
from antrules.experiments.datasets import tic_tac_toe
from antrules.frames.table import Table
from benchmarks.parts import REWRITTEN
from benchmarks.peers.protocol import Problem
from benchmarks.scaling import awkward_tables, fit_apart, planted

MODELS = {
    "ant-miner": antrules.AntMinerClassifier(),
    "like_myra": antrules.AntMinerClassifier.like_myra(),
    "cant-miner": antrules.CAntMinerClassifier(),
    "cant-miner-pb": antrules.CAntMinerPBClassifier(),
    "unordered": antrules.UnorderedCAntMinerPBClassifier(),
    "tree": antrules.AntTreeMinerClassifier(),
    "ma": antrules.AntMinerMAClassifier(),
    "ma-lists": antrules.AntMinerMAClassifier(whole_list=True),
    "regressor": antrules.AntMinerRegressor(),
    "gbap": antrules.GBAPClassifier(),
    "gbap-lengths": antrules.GBAPClassifier(cardinality="lengths"),
    "gbap-numeric": antrules.GBAPClassifier(grammar="numeric"),
    "mogbap": antrules.MOGBAPClassifier(),
    "cn2": antrules.CN2Classifier(),
}
MYRA = {
    "like_myra": "AntMiner",
    "cant-miner": "ContinuousAntMiner",
    "cant-miner-pb": "PittsburghContinuousAntMiner",
    "unordered": "UnorderedPittsburghContinuousAntMiner",
    "tree": "AntTreeMiner",
    "ma": "MixedAttributeAntMiner",
    "ma-lists": "PittsburghMixedAttributeAntMiner",
    "regressor": "AntMinerReg",
}
MAX_AMOUNT_ROWS = 5000


def problems(arguments, model):
    suite = "amounts" if is_regressor(model) else "paper"
    for path in sorted((arguments.data / suite).glob("*.parquet")):
        if not arguments.tables or path.stem in arguments.tables:
            problem = Problem.load(path)
            if not problem.is_amount or len(problem.y) < MAX_AMOUNT_ROWS:
                yield path.stem, problem


def has_tables(arguments, name, model):
    """`--tables` may name only tables of classes, or only of amounts."""
    found = next(problems(arguments, model), None) is not None
    if not found:
        print(f"{name}: none of these tables suits it", flush=True)
    return found


def chosen(arguments, among=MODELS):
    """The learners that were asked for, and that have a table to learn from."""
    asked = (name for name in among if not arguments.learners or name in arguments.learners)
    return {name: MODELS[name] for name in asked if has_tables(arguments, name, MODELS[name])}


def score(problem, test, predicted):
    """Accuracy or R², in percent."""
    y = problem.y[test]
    return 100 * (
        1 - np.mean((predicted - y) ** 2) / y.var()
        if problem.is_amount
        else np.mean(predicted == y)
    )


def fits(model, problem, train, test, seeds):
    """The score, rules and conditions with each seed. A tree's conditions are its splits."""
    table = Table.of(problem.X)
    known, unseen = table.take(train), table.take(test)
    for seed in range(seeds if hasattr(model, "random_state") else 1):
        fitted = clone(model).set_params(**({"random_state": seed} if seed else {}))
        rules = fitted.fit(known, problem.y[train]).rules_
        size = fitted.tree_.n_splits if hasattr(fitted, "tree_") else rules.n_conditions
        yield score(problem, test, rules.predict(unseen)), len(rules), size


def cross_validated(arguments, model):
    rows = [
        (name, *figures)
        for name, problem in problems(arguments, model)
        for fold in Problem(problem.X, problem.y, arguments.folds).folds()
        for figures in fits(model, problem, *fold, arguments.seeds)
    ]
    return (
        pd.DataFrame(rows, columns=["table", "score", "rules", "conditions"])
        .groupby("table")
        .mean()
    )


def against(first, second):
    lead = (first - second).round(9)
    p = wilcoxon(lead).pvalue if lead.any() else 1
    return f"higher on {(lead > 0).sum()} tables, lower on {(lead < 0).sum()}, Wilcoxon p = {p:.2g}"


def accuracy(arguments):
    results = {}
    for name, model in chosen(arguments).items():
        results[name] = cross_validated(arguments, model)
        print(name, results[name].mean().round(2).to_dict(), flush=True)
        if name in ("gbap-numeric", "mogbap") and "gbap" in results:
            for figure in ("score", "conditions"):
                print(
                    f"  {figure} against gbap:",
                    against(results[name][figure], results["gbap"][figure]),
                )


def pheromone(arguments):
    for name, model in chosen(arguments).items():
        if hasattr(model, "beta"):
            on, off = (cross_validated(arguments, clone(model).set_params(beta=b)) for b in (1, 0))
            print(
                f"{name}: {on.score.mean():.2f} / {on.conditions.mean():.1f} with pheromone, "
                f"{off.score.mean():.2f} / {off.conditions.mean():.1f} without; "
                f"{against(on.score, off.score)}",
                flush=True,
            )


def gbap(arguments):
    X, y = tic_tac_toe()
    for cardinality in ("rules", "lengths"):
        for beta in (1, 0):
            rows = []
            for seed in range(arguments.seeds):
                model = antrules.GBAPClassifier(cardinality=cardinality, beta=beta, trace=True)
                trace = model.set_params(random_state=seed).fit(X, y).trace_
                best, paths = trace.runs[0].iteration_quality, trace.strongest_paths[:5]
                new_states = (trace.n_states[-1] - trace.n_states[-21]) / (20 * model.n_ants)
                tests = [
                    [step.split() for step in path.steps if "->" not in step] for path in paths
                ]
                ends = (
                    path.pheromone[-1]
                    for path, some in zip(paths, tests, strict=True)
                    if _contradicts(some)
                )
                at_floor = [level <= model.min_pheromone for level in ends]
                rows.append(
                    (
                        best[:20].mean(),
                        best[-20:].mean(),
                        new_states,
                        paths[0].probability,
                        len(at_floor),
                        sum(at_floor),
                    )
                )
            names = [
                "best fitness, first 20 generations",
                "last 20",
                "new states for each late ant",
            ]
            names += [
                "probability of the top path",
                "contradictory of the top 5",
                "those ending at the floor",
            ]
            print(f"cardinality={cardinality} beta={beta}")
            print(pd.DataFrame(rows, columns=names).mean().to_string(float_format="{:.3g}".format))


def _contradicts(tests):
    """Whether no board can pass all the tests, each of which is (square, sign, mark)."""
    return any(
        not any(
            all((mark == m) == (sign == "=") for s, sign, m in tests if s == square)
            for mark in "xob"
        )
        for square, _, _ in tests
    )


def seconds(model, X, y):
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def parts(arguments):
    for learner, parameter, function in REWRITTEN:
        built_in, ratios, n_same = getattr(antrules, learner)(), [], 0
        if not has_tables(arguments, learner, built_in):
            continue
        own = clone(built_in).set_params(**{parameter: function})
        for _, problem in problems(arguments, own):
            times = [
                min(seconds(m, problem.X, problem.y) for _ in range(2)) for m in (own, built_in)
            ]
            ratios.append(times[0] / times[1])
            n_same += own.rules_ == built_in.rules_
        print(
            f"{learner}({parameter}={function.__name__}): the same rules on {n_same} of "
            f"{len(ratios)} tables; time × {gmean(ratios):.2f} (at most {max(ratios):.2f})",
            flush=True,
        )


def speed(arguments):
    from benchmarks.peers.__main__ import main as run_peers

    on_adult = ["ant-miner", "cant-miner", "cant-miner-pb", "gbap", "mogbap", "cn2"]
    races = [(["gbap"], "lightgbm", ["--suite", "paper"])]
    races.append((on_adult, "jrip", ["--suite", "large", "--tables", "adult"]))
    for names, peer, options in races:
        with tempfile.TemporaryDirectory() as folder:
            csv, learners = f"{folder}/times.csv", ",".join([*names, peer])
            run_peers([str(arguments.data), "--learners", learners, "--csv", csv, *options])
            times = pd.read_csv(csv).groupby("learner").seconds.agg(gmean)
        for name in names:
            print(f"{name}: {times[peer] / times[name]:.3g} times as fast as {peer}")


def awkward(arguments):
    def processor_seconds(model, X, y):
        y = pd.factorize(y)[0].astype(float) if is_regressor(model) else y
        model.fit(X[:100], y[:100])
        start = time.process_time()
        model.fit(X, y)
        return round(time.process_time() - start, 1)

    models = chosen(arguments)
    for title, X, y in awkward_tables():
        print(title, {n: processor_seconds(m, X, y) for n, m in models.items()}, flush=True)
    X, y = planted(1_000)
    for name in models.keys() & {"gbap", "mogbap"}:
        for n in (100, 1_000, 10_000):
            cost = fit_apart(clone(models[name]).set_params(n_generations=n), X, y)[0]
            print(f"{name}, {n:,} generations: {cost.extra_mb:.1f} MB")


def myra_peer(arguments, name, problem):
    from benchmarks.peers.in_java import Myra

    peer = Myra(MYRA[name], arguments.myra)
    peer.load(problem)
    return peer


def myra(arguments):
    """MYRA's fits are kept in --cache. Without --myra, only the folds that are there count."""
    for name, model in chosen(arguments, list(MYRA)[3:]).items():
        rows = []
        for table, problem in problems(arguments, model):
            n_folds = 3 if name == "tree" else 2
            for index, (train, test) in enumerate(Problem(problem.X, problem.y, n_folds).folds()):
                path = arguments.cache / f"{MYRA[name]}_{table}_{n_folds}_{index}.json"
                if not path.exists() and arguments.myra:
                    fit = myra_peer(arguments, name, problem).fit(train, test, 0)
                    path.parent.mkdir(exist_ok=True)
                    path.write_text(
                        json.dumps({"pred": fit.predicted.tolist(), "conditions": fit.conditions})
                    )
                if path.exists():
                    saved = json.loads(path.read_text())
                    theirs = score(problem, test, np.array(saved["pred"])), saved["conditions"]
                    ours = np.mean(list(fits(model, problem, train, test, arguments.seeds)), axis=0)
                    rows.append((table, ours[0], ours[2], *theirs))
        found = pd.DataFrame(
            rows, columns=["table", "score", "size", "MYRA's score", "MYRA's size"]
        )
        means = found.groupby("table").mean()
        print(name, means.assign(folds=found.table.value_counts()).round(2).to_string(), sep="\n")
        print(
            means.mean().round(2).to_dict(), against(means.score, means["MYRA's score"]), flush=True
        )


def myra_speed(arguments):
    for name, model in chosen(arguments, MYRA).items():
        times = {}
        for table, problem in problems(arguments, model):
            peer, (train, test) = myra_peer(arguments, name, problem), problem.folds()[0]
            deadline = time.perf_counter() + 2 * (not times)  # Java compiles as it runs
            while time.perf_counter() < deadline:
                peer.fit(train[:: len(train) // 100], test[:1], 0)
            X, y = problem.X.iloc[train], problem.y[train]
            ours = [seconds(clone(model).set_params(random_state=seed), X, y) for seed in range(6)]
            times[table] = np.median(ours[1:]), peer.fit(train, test, 0).cost.seconds
            print(f"  {table}: {race(*times[table])}", flush=True)
        print(f"{name}: {race(*gmean(list(times.values())))}", flush=True)


def race(ours, theirs):
    return f"{ours:.4f} s against {theirs:.3f} s, {theirs / ours:.1f} times"


def main():
    jobs = (accuracy, pheromone, gbap, parts, speed, awkward, myra, myra_speed)
    by_name = {job.__name__.replace("_", "-"): job for job in jobs}
    parser = argparse.ArgumentParser(
        "python -m benchmarks.published",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("part", choices=by_name)
    add("data", type=Path, metavar="DATA_DIR")
    add("--learners", type=lambda text: text.split(","), help=f"some of {', '.join(MODELS)}")
    add("--tables", type=lambda text: text.split(","), help="only these")
    add("--seeds", type=int, default=3)
    add("--folds", type=int, default=10, help="for accuracy and pheromone")
    add("--myra", metavar="CLASSPATH", help="MYRA's classes (github.com/febo/myra)")
    add("--cache", type=Path, default=Path(tempfile.gettempdir(), "myra-fits"), metavar="DIR")
    arguments = parser.parse_args()
    if arguments.part == "myra-speed" and not arguments.myra:
        parser.error(f"{arguments.part} needs --myra")
    warnings.simplefilter("ignore")
    by_name[arguments.part](arguments)


if __name__ == "__main__":
    main()
