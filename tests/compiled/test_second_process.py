import importlib
import sys
from threading import Event
from types import SimpleNamespace

import numba
import pytest
from numba import int64

from antrules.compiled import second_process
from antrules.compiled.second_process import compile_together

SOURCE = """
from antrules.compiled.jit import kernel
@kernel
def doubled(number):
    return 2 * number
"""


@pytest.fixture
def doubled(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(second_process, "cpu_count", lambda: 2)
    (tmp_path / "toy_parts.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("toy_parts").doubled
    del sys.modules["toy_parts"]


@pytest.fixture
def slow(monkeypatch):
    """A kernel that keeps this process busy until the second one has ended."""
    ended, hand_over = Event(), second_process._hand_over
    monkeypatch.setattr(second_process, "_hand_over", lambda rest: (hand_over(rest), ended.set()))
    uncached = SimpleNamespace(holds=lambda _: False)
    return SimpleNamespace(_cache=uncached, compile=lambda _: ended.wait())


def test_the_second_process_leaves_its_kernels_in_the_cache(slow, doubled):
    compile_together([(slow, ()), (doubled, (int64,)), (doubled, numba.float64(numba.float64))])
    assert (doubled(21), doubled(0.25)) == (42, 0.5)
    assert (len(doubled.stats.cache_hits), len(doubled.stats.cache_misses)) == (2, 0)


@pytest.mark.parametrize("obstacle", ["no Python", "no cache", "a crash"])
def test_this_process_compiles_what_the_second_cannot(
    slow, doubled, tmp_path, monkeypatch, obstacle
):
    if obstacle == "no Python":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    elif obstacle == "no cache":
        (tmp_path / "cache").write_text("a file in the folder's place")
    else:
        (tmp_path / "toy_parts.py").write_text("raise SystemExit(1)")
    compile_together([(slow, ()), (doubled, (int64,))])
    assert doubled.signatures == [(int64,)]
    assert len(doubled.stats.cache_misses) == 1


def test_cached_kernels_start_no_process(doubled, monkeypatch):
    versions = [(doubled, (int64,)), (doubled, (numba.float64,))]
    for kernel, types in versions:
        kernel.compile(types)
    started = []
    monkeypatch.setattr(second_process, "_hand_over", started.append)
    compile_together(versions)
    assert not started
