"""Our cut-down compiler must mean by a function what Python means."""

import gc
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from antrules.compiled.bare import bare_kernel, bare_subkernel
from antrules.compiled.jit import kernel


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def shuffle(cube, i, j, k):
    plane, row = cube[i], cube[i, j]
    cube[i, j, k], plane[-1, 0] = cube[0, -1, k], row[k - 1]
    row[1] = plane[j][k]
    cube[0, 0] = cube[-1, -1, -1]
    plane[0, np.uint8(2)] = 1
    return plane.size, len(plane), len(row), row[1:][0], plane[:, 1][2]


@pytest.mark.parametrize("dtype", [np.bool_, np.uint16, np.float32])
@pytest.mark.parametrize("step", [1, 2])
def test_indexing_is_numpys(dtype, step):
    compiled = bare_kernel(shuffle)
    for indices in [(1, 2, 3), (-1, -3, -2), (0, 1, 0)]:
        numbers = np.random.default_rng(0).integers(0, 2 if dtype is np.bool_ else 999, (2, 3, 10))
        ours, theirs = (numbers.astype(dtype)[:, :, ::step] for _ in range(2))
        assert compiled(ours, *indices) == shuffle(theirs, *indices)
        assert (ours == theirs).all()


def arithmetic(a, b):
    a += 1
    return a // b, a % b, a / b, a**2, a**-1.0, a * 0.5, a < b, a >> 1, a & 3, (a, b) == (b, a)


def test_arithmetic_is_pythons():
    compiled = bare_kernel(arithmetic)
    for a, b in [(7, 2), (-9, 4), (2, 3), (5, -3)]:
        assert compiled(a, b) == pytest.approx(arithmetic(a, b))


def test_one_functions_fastmath_does_not_reach_anothers_builtins():
    def larger(a, b):
        return max(a, b)

    kernel(larger)(1.0, 2.0)
    for compile_fast in (kernel, numba.njit):
        compile_fast(lambda a, b: max(a, b), fastmath=True)(1.0, 2.0)
    strict = kernel(lambda a, b: max(a, b) + 1)
    strict(1.0, 2.0)
    (compiled,) = strict.overloads.values()
    assert not any(" fast " in each.get_llvm_str() for each in compiled.library._linking_libraries)


def test_a_subkernel_has_no_machine_code_but_any_jitted_function_can_call_it():
    doubled = bare_subkernel(lambda number: 2 * number)
    assert numba.njit(lambda number: doubled(number) + 1)(20) == 41
    (compiled,) = doubled.overloads.values()
    assert compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name) == 0


def test_garbage_is_collected_again_after_compiling_fails():
    with pytest.raises(TypingError):
        bare_kernel(lambda number: number[0])(1)
    assert gc.isenabled()


def test_a_cached_kernel_runs_and_raises_without_numbas_compiler(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "import sys, numpy\n"
        "from antrules.compiled.bare import bare_kernel\n"
        "@bare_kernel\n"
        "def check(values):\n"
        "    if values[0]: raise ValueError('refused')\n"
        "try: check(numpy.ones(1))\n"
        "except ValueError as error: print(error, 'numba.np.linalg' in sys.modules)\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = [subprocess.check_output([sys.executable, program], env=environment) for _ in "12"]
    assert [each.split() for each in printed] == [[b"refused", b"True"], [b"refused", b"False"]]


def test_a_kernels_copy_of_a_subkernel_is_hidden_from_other_callers():
    """LLVM changes the arguments of that copy, so a call that found it by name would crash."""

    @bare_subkernel
    def total(unused, values):
        result = 0.0
        for value in values:
            result += value
        return result

    def twice(values):
        return total(values[1:], values) + total(values[2:], values[1:])

    kind = numba.float64[::1]
    total.compile((kind, kind))
    (compiled,) = total.overloads.values()
    compiled.library.get_function(compiled.fndesc.mangled_name).add_function_attribute("noinline")
    assert bare_kernel(twice)(np.arange(1.0, 4)) == numba.njit(twice)(np.arange(1.0, 4)) == 11
