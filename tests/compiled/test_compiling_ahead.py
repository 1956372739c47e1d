import subprocess
import sys

PROGRAM = """
import importlib, pkgutil
from antrules.cli.compile import compile
from antrules.compiled.disk_cache import KernelCache

compile(["colony", "scorecard", "segments"])
for name in ("binning", "colony", "frames", "refinement", "scorecard", "subgroups"):
    package = importlib.import_module(f"antrules.{name}")
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(importlib.import_module(found.name)).values():
            if isinstance(getattr(value, "_cache", None), KernelCache):
                print(value.__name__, len(value.signatures))
"""


def test_compile_reaches_every_kernel_of_the_default_searches():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    versions = [line.split() for line in done.stdout.splitlines()]
    assert len(versions) > 20
    assert [name for name, count in versions if count == "0"] == []
