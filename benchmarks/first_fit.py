"""Each learner's first `antrules fit` on a machine, which compiles, and its second.

    python -m benchmarks.first_fit [--learners colony gbap] [--repeat 3]

The table has 1,000 rows. Each learner starts from an empty cache and a read-only install, with
Python's bytecode cached, as after an install with pip.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import antrules
from antrules.estimators import ALGORITHMS, REGRESSORS
from benchmarks.command_line import ANTRULES, with_bytecode
from benchmarks.generated import generate

IMPORTS = "import antrules.cli.fit, numba; from antrules import *; numba.njit(lambda: max(0, 1))()"


def read_only_install(folder):
    """The environment that runs it, and a function that says whether it is still untouched."""
    install = folder / "install"
    shutil.copytree(Path(antrules.__file__).parent, install / "antrules")
    files = set(install.rglob("*"))
    for file in files:
        file.chmod(0o555)
    environment = with_bytecode(folder) | {"PYTHONPATH": str(install), "NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", IMPORTS], env=environment, check=True)
    return environment, lambda: files == set(install.rglob("*"))  # permissions do not stop root


def first_and_second(command, environment):
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for should_compile in (True, False):
            start = time.perf_counter()
            done = subprocess.run(
                command,
                env=environment | {"XDG_CACHE_HOME": cache},
                capture_output=True,
                check=True,
            )
            seconds.append(time.perf_counter() - start)
            assert (b"Compiling" in done.stderr) == should_compile, done.stderr
    return seconds


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--learners", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    parser.add_argument("--repeat", type=int, default=1, help="the best of this many runs counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), generate(0, 1_000)
        environment, is_untouched = read_only_install(folder)
        table.to_parquet(folder / "classes.parquet")
        table.assign(y=table.y.cat.codes + table.x0).to_parquet(folder / "amounts.parquet")
        print(f"{'':34}first  second  compiling (seconds)")
        for learner in arguments.learners:
            for task in ("classes", "amounts")[: 1 + (learner in REGRESSORS)]:
                command = [ANTRULES, "fit", folder / f"{task}.parquet", "-t", "y", "-a", learner]
                command += ["-o", folder / "model.rules"]
                runs = [first_and_second(command, environment) for _ in range(arguments.repeat)]
                first, second = map(min, zip(*runs, strict=True))
                print(
                    f"{learner:25}{task:8}{first:6.1f}{second:8.1f}{first - second:11.1f}",
                    flush=True,
                )
        assert is_untouched()


if __name__ == "__main__":
    main()
