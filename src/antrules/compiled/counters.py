"""A counter that threads share, from which each takes the number of its next task."""

from typing import Any

from numba import types

from antrules.compiled.bits import intrinsic


@intrinsic
def claim(typing_context: Any, counter: Any) -> Any:
    """Add one to an array of one int64, in a single step, and return what it held."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cell = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", cell, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate
