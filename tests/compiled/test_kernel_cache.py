import errno
import importlib
import os
import re
import subprocess
import sys
from collections import namedtuple
from pathlib import Path
from types import ModuleType

import numba
import pytest

import antrules
from antrules.compiled.fingerprint import EXTENSIONS, fingerprint
from antrules.compiled.jit import kernel

SOURCES = {
    "toy_constants": "RATE = 2\nUNUSED = 0\n",
    "toy_helpers": """
import numpy as np
from numba.extending import register_jitable
import toy_constants
from antrules.compiled.jit import subkernel
TABLE = np.array([10, 20])
@register_jitable
def shifted(number, by=100):
    return number + by
@subkernel
def scaled(number):
    "Scale it."
    return shifted(toy_constants.RATE * number) + TABLE[1]
def plain():
    return 5
""",
    "toy_kernel": """
from antrules.compiled.jit import kernel
from toy_helpers import scaled
@kernel
def run(number):
    return scaled(number)
""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("RATE = 2", "RATE = 3", 123),
        ("[10, 20]", "[10, 30]", 132),
        ("by=100", "by=200", 222),
        ("number + by", "number - by", -78),
        ("TABLE[1]", "TABLE[0]", 112),
        ("UNUSED = 0", "UNUSED = 1", 122),
        ("return 5", "return 6", 122),
        ("Scale it.", "Multiply it.", 122),
        ("@kernel", "# A comment\n@kernel", 122),
    ],
)
def test_only_an_edit_to_what_a_kernel_reaches_compiles_it_again(
    tmp_path, monkeypatch, old, new, expected
):
    def run(version, edit):
        (tmp_path / version).mkdir()
        for name, source in SOURCES.items():
            (tmp_path / version / f"{name}.py").write_text(edit(source))
            sys.modules.pop(name, None)
        monkeypatch.syspath_prepend(tmp_path / version)
        compiled = importlib.import_module("toy_kernel").run
        return compiled(1), bool(compiled.stats.cache_hits)

    assert run("before", str) == (122, False)
    assert run("after", lambda source: source.replace(old, new)) == (expected, expected == 122)


def test_the_order_of_an_arguments_fields_is_part_of_the_key():
    def low_of(span):
        return span.low

    for fields, expected in (("low high", 1), ("high low", 2)):
        assert kernel(low_of)(namedtuple("Span", fields)(1, 2)) == expected


def test_the_key_ignores_which_of_its_modules_a_library_has_bound_to_a_name():
    assert fingerprint(numba.core.types) == fingerprint(ModuleType("numba.types"))
    assert fingerprint(ModuleType("ours.one")) != fingerprint(ModuleType("ours.other"))


def test_no_other_module_extends_numba_behind_the_fingerprints_back():
    registers = re.compile(r"\b(overload\w*|lower_(builtin|getattr\w*|cast)|register_model)\(")
    sources = Path(antrules.__file__).parent.rglob("*.py")
    found = {path for path in sources if registers.search(path.read_text())}
    assert found == set(EXTENSIONS)


def doubled(number):
    return 2 * number


def loads_from_disk():
    """Whether a new process would find the kernel. It must give the right result either way."""
    compiled = kernel(doubled)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


def test_another_release_of_numba_compiles_again(monkeypatch):
    assert [loads_from_disk(), loads_from_disk()] == [False, True]
    monkeypatch.setattr(numba, "__version__", "99.0")
    assert [loads_from_disk(), loads_from_disk()] == [False, True]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda code: code[:400], lambda code: code[:500] + bytes(4096) + code[4596:]],
    ids=["emptied", "cut short", "4 KB zeroed"],
)
def test_a_damaged_kernel_is_compiled_again(folder, damage):
    loads_from_disk()
    (file,) = folder.rglob("doubled-*")
    file.write_bytes(damage(file.read_bytes()))
    assert [loads_from_disk(), loads_from_disk()] == [False, True]


def test_a_cache_that_cannot_be_made_is_done_without(folder):
    folder.write_text("a file is in the way")
    assert [loads_from_disk(), loads_from_disk()] == [False, False]


def test_a_cache_that_cannot_be_written_is_still_read(monkeypatch):
    def refuse(*args, **keywords):
        raise OSError(errno.EROFS, "Read-only file system")

    loads_from_disk()
    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert loads_from_disk()
    assert kernel(doubled)(0.5) == 1


def test_another_process_loads_what_one_has_compiled(folder):
    script = (
        "import numpy as np; from antrules.compiled import bitsets, jit\n"
        "count = jit.kernel(lambda words: max(bitsets.count(words), 1))\n"
        "print(count(np.array([7], np.uint64)), len(count.stats.cache_hits))"
    )

    def run(hash_seed):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(folder), "PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", script], env=variables).split()

    assert [run("1"), run("2")] == [[b"3", b"0"], [b"3", b"1"]]
