"""From Numba's typed code to LLVM's, with short cuts for what kernels do most.

Numba's general indexing writes some fifty instructions for `table[row, column]`, and LLVM then
removes nearly all of them. Writing and removing them is much of the time that compiling takes.
"""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.numpy_support import as_dtype


def contiguous_array(context: Any, builder: Any, kind: Any, data: Any, shape: Sequence[Any]) -> Any:
    """The LLVM value of an array that does not own its data."""
    model = context.data_model_manager[kind]
    array, place = model.get_value_type()(None), model.get_field_position
    item_size = stride = cgutils.intp_t(as_dtype(kind.dtype).itemsize)
    for axis in reversed(range(kind.ndim)):
        array = builder.insert_value(array, shape[axis], [place("shape"), axis])
        array = builder.insert_value(array, stride, [place("strides"), axis])
        stride = builder.mul(stride, shape[axis]) if axis else stride
    fields = {"data": data, "itemsize": item_size, "nitems": reduce(builder.mul, shape)}
    for name, value in fields.items():
        array = builder.insert_value(array, value, place(name))
    return array


class _Lower(Lower):
    def lower_block(self, block: Any) -> None:
        """As Numba's, but without preparing an error message for every statement."""
        self.pre_block(block)
        for statement in block.body:
            self.loc = statement.loc
            self.lower_inst(statement)
        self.post_block(block)

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        """As Numba's, but without asking LLVM for a size that only a debugger needs."""
        return cgutils.alloca_once(self.builder, lltype, name=name)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if op in (operator.pow, operator.ipow):  # only these have special code for constants
            return super().lower_binop(resty, expr, op)
        signature, typing = self.fndesc.calltypes[expr], self.context.typing_context
        function = typing.resolve_value_type(op)
        generate = self.context.get_function(
            function, typing.resolve_function_type(function, signature.args, {})
        )
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        result = generate(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._whole_indices(value, index):
            return super().lower_getitem(resty, expr, value, index, signature)
        (pointer, shape), kind = self._locate(value, index), signature.return_type
        if shape:
            found = contiguous_array(self.context, self.builder, kind, pointer, shape)
        else:
            found = self.context.unpack_value(self.builder, kind, pointer)
        return self.context.cast(self.builder, found, kind, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        indices, array = self._whole_indices(target_var, index_var), self.typeof(target_var.name)
        if not indices or len(indices) < array.ndim:
            return super().lower_setitem(target_var, index_var, value_var, signature)
        value = self._cast_var(value_var, array.dtype)
        pointer = self._locate(target_var, index_var)[0]
        return self.context.pack_value(self.builder, array.dtype, value, pointer)

    def _whole_indices(self, array: Any, index: Any) -> tuple[Any, ...]:
        """The types of the indices, if the short cut serves them and the array; or else none."""
        kind, indices = self.typeof(array.name), self.typeof(index.name)
        indices = getattr(indices, "types", (indices,))
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.aligned
        are_whole = all(isinstance(each, types.Integer) for each in indices)
        return indices if is_plain and are_whole and not self.context.enable_boundscheck else ()

    def _locate(self, array: Any, index: Any) -> tuple[Any, list[Any]]:
        """The address of what the indices select, and its shape."""
        builder, kind, value = self.builder, self.typeof(array.name), self.loadvar(array.name)
        kinds, model = self._whole_indices(array, index), self.context.data_model_manager[kind]
        shape = cgutils.unpack_tuple(builder, model.get(builder, value, "shape"))
        places = [self.loadvar(index.name)]
        if isinstance(self.typeof(index.name), types.BaseTuple):
            places = cgutils.unpack_tuple(builder, places[0])
        offset = None
        for place, place_kind, size in zip(places, kinds, shape, strict=False):
            place = self.context.cast(builder, place, place_kind, types.intp)
            if place_kind.signed:
                is_negative = cgutils.is_neg_int(builder, place)
                place = builder.select(is_negative, builder.add(place, size), place)
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        rest = shape[len(places) :]
        start = reduce(builder.mul, rest, offset)
        return builder.gep(model.get(builder, value, "data"), [start]), rest


@register_pass(mutates_CFG=True, analysis_only=False)
class LoweringPass(NativeLowering):
    _name = "antrules_lowering"
    lowering_class: Any = _Lower
