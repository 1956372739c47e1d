"""Calling compiled code by its address, which is how a colony takes its parts.

A function as an argument would defeat the disk cache. With addresses, a colony is compiled once for
all choices of its parts, and only the chosen parts are compiled at all. Numba's documented `cfunc`
would swallow a user's exception, so this uses its internal calling convention.
"""

from functools import cache
from typing import Any

from numba import types

from antrules.compiled.bits import intrinsic
from antrules.compiled.jit import Function, kernel, require_compiler
from antrules.compiled.second_process import Version, compile_together


def part(function: Function) -> Function:
    """A kernel that allocates nothing, and that other kernels call by its address."""
    return kernel(function)


def compile_at(function: Any, signature: Any) -> int:
    """The address of a jitted function's code for a signature. It lasts as long as the function."""
    require_compiler()
    function.compile(signature)
    compiled = function.overloads[signature.args]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


address_of = cache(compile_at)  # for the built-in parts


@cache
def addresses_of(*versions: Version) -> tuple[int, ...]:
    """Of built-in parts, each with its whole signature. Put the largest first and last."""
    compile_together(versions)
    return tuple(address_of(*version) for version in versions)


def _caller(result: Any) -> Any:
    @intrinsic
    def call(typing_context: Any, address: Any, arguments: Any) -> Any:
        kinds = [types.unliteral(kind) for kind in arguments]

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            convention = context.call_conv
            shape = convention.get_function_type(result, kinds)
            function = builder.inttoptr(args[0], shape.as_pointer())
            values = [builder.extract_value(args[1], index) for index in range(len(kinds))]
            status, value = convention.call_function(builder, function, result, kinds, values)
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
            return value

        return result(types.int64, arguments), generate

    return call


# call_int(address, (a, b)) calls a function that was compiled for exactly the types of a and b.
call_int, call_float, call_void = map(_caller, (types.int64, types.float64, types.none))
