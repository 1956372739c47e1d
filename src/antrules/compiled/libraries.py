"""From LLVM's code to machine code, once for each kernel.

Numba would optimise every function twice and make machine code of it, then do both again inside
each of its callers, and theirs. Only the outermost copy ever runs.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary


class KernelLibrary(JITCodeLibrary):
    """A kernel, optimised together with private copies of all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the code, since each caller copies it."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                # An `internal` copy would keep its name, and later code would be linked to it.
                function.linkage = llvm.Linkage.private
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class SubkernelLibrary(KernelLibrary):
    """Code that waits to be linked into a kernel."""

    codegen: Any = SimpleNamespace(set_env=lambda *_: None)  # it has no machine code to write to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
