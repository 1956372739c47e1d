"""Numba's compiler, cut down to what bare kernels need, so that the first fit comes sooner.

Kernels are plain loops over arrays. The passes for closures, array expressions, `with` blocks and
reference counts are left out, and each question about types is answered only once.
"""

from functools import cache
from typing import Any

from numba import types
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager
from numba.core.targetconfig import ConfigStack
from numba.core.typing import Context

from antrules.compiled.libraries import KernelLibrary, SubkernelLibrary
from antrules.compiled.lowering import LoweringPass

_PASSES = (
    untyped.TranslateByteCode,
    untyped.FixupArgs,
    untyped.IRProcessing,
    untyped.DeadBranchPrune,
    untyped.GenericRewrites,
    untyped.ReconstructSSA,
    typed.NopythonTypeInference,
    typed.PreLowerStripPhis,
    typed.AnnotateTypes,
    LoweringPass,
    typed.NoPythonBackend,
)


class _CachedTyping(Context):
    """A view of Numba's typing context. Inference asks about each operation several times."""

    def __init__(self, shared: Context) -> None:
        self.__dict__ = shared.__dict__

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        if kws or not all(isinstance(each, types.Type) or type(each) is int for each in args):
            return super().resolve_function_type(func, args, kws)
        signature, versions = self._resolve_call(
            func, tuple(args), bool(ConfigStack().top().fastmath)
        )
        # Numba lowers `max` and its like to the version that was last typed, under any options.
        getattr(func, "_impl_keys", {}).update(versions)
        return signature

    @cache  # noqa: B019 (there is one instance)
    def _resolve_call(self, func: Any, args: tuple[Any, ...], fastmath: bool) -> Any:
        signature = super().resolve_function_type(func, args, {})
        is_function = signature and isinstance(func, types.Function)
        return signature, {signature.args: func.get_impl_key(signature)} if is_function else {}

    resolve_getattr = cache(Context.resolve_getattr)
    resolve_setitem = cache(Context.resolve_setitem)


_cached_typing = cache(_CachedTyping)


class KernelCompiler(CompilerBase):
    """For functions whose machine code is called, from Python or by its address."""

    library: Any = KernelLibrary

    def define_pipelines(self) -> list[PassManager]:
        state, passes = self.state, PassManager("nopython")
        state.typingctx = _cached_typing(state.typingctx)
        state.targetctx = state.targetctx.subtarget(typing_context=state.typingctx)
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class SubkernelCompiler(KernelCompiler):
    """For functions that are only ever linked into kernels."""

    library = SubkernelLibrary
