"""Asking the processor for memory before it is needed, where it could not guess the address."""

from typing import Any

from llvmlite import ir
from numba import types

from antrules.compiled.bits import intrinsic

_FOR_READING, _ALL_CACHES, _DATA = map(ir.IntType(32), (0, 3, 1))


@intrinsic
def prefetch(typing_context: Any, array: Any, at: Any) -> Any:
    """Start to load `array.flat[at]` of a contiguous array into the cache. It changes no result."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        arguments = [address, _FOR_READING, _ALL_CACHES, _DATA]
        shape = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape), arguments)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate
