"""Every learner on long, wide and awkward tables, and under Ctrl-C (Linux only).

  growth      time and extra memory for ten times the rows, and for ten times the columns
  awkward     wide, many-class, high-cardinality, rare-class and mostly-missing tables
  interrupt   from SIGINT to the end of `antrules fit`, while it searches and while it compiles
  large       lists and scorecards on 10 million rows, and on a tenth; it runs only when named

A candidate is an ant's rule. cAnt-MinerPB's are estimated as its ants times its list's length.
Where a learner does not count its candidates, its time is divided by the rules that it finds.
"""

import argparse
import ctypes
import multiprocessing
import signal
import subprocess
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.metrics import log_loss, mean_squared_error

import antrules
from antrules.estimators import ALGORITHMS, LEARNERS, REGRESSORS
from benchmarks.command_line import ANTRULES, with_bytecode
from benchmarks.generated import PLANTED, WITH_RARE, generate
from benchmarks.peers.protocol import measured

OUR_OWN = ("colony", "scorecard")  # their work is set by the table, so their whole time counts
PEERS = {"classes": "LGBMClassifier", "amounts": "LGBMRegressor"}
LEAST_MB = 1  # smaller amounts cannot be told from the allocator's own
LONGER = {  # so that the search is still running when the signal comes
    "ant-miner": ("--set", "convergence=3000"),
    **dict.fromkeys(("gbap", "mogbap"), ("--set", "n_generations=15000")),
}


def planted(n_rows, n_columns=20, rules=PLANTED):
    """Columns past the first twenty are of the same kinds, and say nothing of the label."""
    X, *others = (generate(part, n_rows, rules) for part in range(n_columns // 20))
    y = X.pop("y")
    noise = (other.drop(columns="y").add_suffix(f"_{n}") for n, other in enumerate(others))
    return pd.concat([X, *noise], axis=1), y


def awkward_tables():
    random = np.random.default_rng(0)
    yield "5,000 columns", *planted(500, 5_000)
    X, y = planted(10_000)
    yield "300 classes", X, (X.x0 * 20).astype(int) * 15 + (X.x1 * 15).astype(int)
    yield "90% missing", X.mask(random.random(X.shape) < 0.9), y
    yield "a class of 0.1%", *planted(10_000, rules=WITH_RARE)
    X, y = planted(100_000)
    codes = pd.Categorical.from_codes(random.permutation(len(X)) // 2, map(str, range(50_000)))
    yield "50,000 values", X[["region", "plan", "age"]].assign(code=codes), y


def learner(name, **parameters):
    """Warm, and with those of the parameters that it has."""
    model = getattr(antrules, ALGORITHMS[name])()
    model.set_params(**{k: v for k, v in parameters.items() if k in model.get_params()})
    return model.fit(*planted(10_000 if name in OUR_OWN else 300))  # long tables have own kernels


def learners(names, trace=False):
    """By name. Our own learners come with their regressors."""
    models = {name: learner(name, trace=trace and "ant-miner" in name) for name in names}
    for name in (own for own in OUR_OWN if own in names):
        X, y = planted(10_000)
        models[f"{name} amounts"] = getattr(antrules, REGRESSORS[name])().fit(X, amounts_of(y))
    return models


def amounts_of(y):
    return pd.factorize(y, sort=True)[0] + np.random.default_rng(0).normal(size=len(y))


def first_rows(X, y, n_rows):
    """An outcome of several parts is a dict."""
    is_compound = isinstance(y, dict)
    return X[:n_rows], {part: y[part][:n_rows] for part in y} if is_compound else y[:n_rows]


def fit_apart(model, X, y, limit=None, describe=lambda model: None):
    """The cost of a fit in a process of its own, and a description. None past the time limit."""
    y = amounts_of(y) if is_regressor(model) and isinstance(y, pd.Series) else y
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def fit():
        model.fit(*first_rows(X, y, 200))  # a new process first has to map its parent's pages
        sender.send("ready")
        ctypes.CDLL(None).malloc_trim(0)  # or the fit would reuse freed memory unseen
        with measured() as cost:
            model.fit(X, y)
        sender.send((cost, describe(model)))

    process = multiprocessing.get_context("fork").Process(target=fit)
    process.start()
    sender.close()
    try:
        receiver.recv()
        return receiver.recv() if receiver.poll(limit) else None
    finally:
        process.kill()
        process.join()


def candidates(model):
    if isinstance(model, antrules.GBAPClassifier):
        return model.n_ants * model.n_generations
    if not hasattr(model, "trace_"):
        return len(model.rules_) + 1
    in_lists = isinstance(model, antrules.CAntMinerPBClassifier)
    return model.trace_.n_ants * (len(model.rules_) if in_lists else 1)


def growth(arguments):
    n_rows = arguments.rows
    base = planted(n_rows)
    larger = {"rows": planted(10 * n_rows), "columns": planted(n_rows, 200)}
    print(f"From {n_rows:,} rows of 20 columns. Target: at most 12x the time and the memory.")
    for name, model in learners(arguments.learners, trace=True).items():
        is_own = name.startswith(OUR_OWN)
        describe = (lambda _: 1) if is_own else candidates
        fit = partial(fit_apart, model, limit=3 * arguments.limit, describe=describe)
        small = fit(*base)
        for what, table in larger.items():
            title = f"{name:18}10x {what:8}"
            if not (large := small and fit(*table)):
                print(f"{title} stopped after {3 * arguments.limit:g} s  MISSED")
                continue
            (before, n_before), (after, n_after) = small, large
            total = after.seconds / before.seconds
            each = total * n_before / n_after
            memory = max(after.extra_mb, LEAST_MB) / max(before.extra_mb, LEAST_MB)
            times = f"{total:5.1f}x" + ("" if is_own else f", {each:4.1f}x a candidate")
            print(
                f"{title}{after.seconds:7.2f} s {times:26}{after.extra_mb:5.0f} MB {memory:4.1f}x"
                + verdict(max(each, memory) <= 12)
            )


def awkward(arguments):
    print(f"Each fit may take {arguments.limit:g} s.")
    models = learners(arguments.learners)
    for title, X, y in awkward_tables():
        for name, model in models.items():
            figures = "stopped"
            if done := fit_apart(model, X, y, arguments.limit, lambda model: len(model.rules_)):
                figures = f"{done[0].seconds:6.2f} s {done[0].extra_mb:5.0f} MB {done[1]:5} rules"
            print(f"{title:16}{len(X):8,} rows  {name:18}{figures}{verdict(done)}")


def fit_command(folder, n_rows):
    generate(0, n_rows).to_parquet(data := folder / f"{n_rows}.parquet")
    return [ANTRULES, "fit", data, "-t", "y", "--jobs", "1", "-o", folder / "model.rules"]


def interrupt(arguments):
    long, short = (fit_command(arguments.folder, n_rows) for n_rows in (400_000, 1_000))
    print("From SIGINT to the end of the process. Target: at most 1 s.")
    for name in arguments.learners:
        learner(name)
        empty = {"NUMBA_CACHE_DIR": str(arguments.folder / f"interrupted {name}")}
        for state, command, cache in (("searching", long, {}), ("compiling", short, empty)):
            with subprocess.Popen(
                [*command, "-a", name, *LONGER.get(name, ())],
                env=arguments.environment | cache,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
            ) as process:
                # The table's summary comes just before the fit.
                next((line for line in process.stderr if not cache or b"Compiling" in line), None)
                time.sleep(1 if cache else 2)
                with measured() as cost:
                    process.send_signal(signal.SIGINT)
                    said = process.stderr.read()
                    process.wait()
            if process.returncode == 0:
                print(f"{name:14}{state}  not measured: the fit ended first")
                continue
            clean = process.returncode == 130 and b"Traceback" not in said
            print(
                f"{name:14}{state}{cost.seconds:6.2f} s, status {process.returncode}"
                + verdict(clean and cost.seconds <= 1)
            )


def large(arguments):
    import lightgbm

    threads = arguments.threads
    for task in arguments.tasks:
        (X, y), (new, truth) = smooth(0, arguments.large_rows, task), smooth(1, 1_000_000, task)
        describe, peer = partial(held_out_figure, X=new, y=truth), None
        print(f"{task}: {len(X):,} rows of {X.nbytes / 1e6:.0f} MB, {threads} thread(s).")
        if task in PEERS and not arguments.no_peer:
            boosted = getattr(lightgbm, PEERS[task])(n_jobs=threads, verbose=-1)
            peer, loss = fit_apart(boosted, X, y, describe=describe)
            print(f"{'LightGBM':20}{peer.seconds:5.1f} s, {peer.extra_mb:.0f} MB extra, {loss}")
        for name in (LEARNERS[task][own] for own in OUR_OWN if own in arguments.learners):
            model = getattr(antrules, name)(n_jobs=threads)
            model.fit(*first_rows(X[:, :1], y, 450_000))  # so that every kernel is loaded
            tenth, _ = fit_apart(model, *first_rows(X, y, len(X) // 10))
            ours, loss = fit_apart(model, X, y, describe=describe)
            share = ours.extra_mb * 2**20 / X.nbytes
            growth = ours.seconds / tenth.seconds, ours.extra_mb / max(tenth.extra_mb, LEAST_MB)
            lead = peer and peer.seconds / ours.seconds
            print(
                f"{name:20}{ours.seconds:5.1f} s"
                + (f", {lead:.1f}x{verdict(lead >= 10)}" if lead else ""),
                f"{ours.extra_mb:.0f} MB extra, {share:.2f} of the input{verdict(share <= 0.5)}",
                f"{growth[0]:.1f}x / {growth[1]:.1f}x a tenth's{verdict(max(growth) <= 12)}",
                loss,
                sep="; ",
                flush=True,
            )


def smooth(seed, n_rows, task):
    """Five lines, a step and a product of two columns, which no short model explains."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((n_rows, 10), np.float32)
    score = X[:, :5] @ np.float32([1, -0.8, 0.6, 0.4, -0.3]) + 1.5 * (X[:, 5] > 0.8137)
    score += (X[:, 6] + 0.5) * X[:, 7]
    if task == "amounts":
        return X, score + random.standard_normal(n_rows)
    if task == "classes":
        return X, (score + random.logistic(size=n_rows) > 1).astype(np.int8)
    rates, spans = np.exp(score / 3 - 2), random.uniform(0.1, 1, n_rows)
    if task == "rates":
        return X, {"y": random.poisson(rates * spans), "exposure": spans}
    lives = random.standard_exponential(n_rows) / rates
    return X, {"y": np.minimum(lives, 5 * spans), "event": lives < 5 * spans}


def held_out_figure(model, X, y):
    size = f", {model.rules_.n_conditions} conditions" if hasattr(model, "rules_") else ""
    if isinstance(y, dict):
        return f"score {model.score(X, y):.4f}{size}"
    if hasattr(model, "classes_"):
        return f"log loss {log_loss(y, model.predict_proba(X)):.4f}{size}"
    return f"squared error {mean_squared_error(y, model.predict(X)):.4f}{size}"


def verdict(met):
    return "" if met else "  MISSED"


def main():
    parts = {"growth": growth, "awkward": awkward, "interrupt": interrupt}
    usual, parts["large"] = list(parts), large
    parser = argparse.ArgumentParser(
        "python -m benchmarks.scaling",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--parts", nargs="+", choices=parts, default=usual)
    add("--learners", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    add("--rows", type=int, default=1_000, help="of the smallest table in `growth`")
    add("--limit", type=float, default=5, help="seconds for a fit; `growth` allows three times it")
    add("--large-rows", type=int, default=10_000_000)
    add("--tasks", nargs="+", choices=LEARNERS, default=list(LEARNERS), help="for `large`")
    add("--no-peer", action="store_true", help="leave LightGBM out of `large`")
    add("--threads", type=int, default=1, help="for `large`; the others use one")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        arguments.folder, arguments.environment = Path(folder), with_bytecode(folder)
        for part in arguments.parts:
            print(f"\n{part}", flush=True)
            parts[part](arguments)


if __name__ == "__main__":
    main()
