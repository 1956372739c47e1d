"""Handing a tuple of arrays to kernels as one pointer.

Numba passes a tuple as seven numbers for each of its arrays, at every call. With the fifty arrays
of a colony, that takes longer to compile, and to run, than the algorithm does. A packed tuple is a
block of addresses and shapes, from which a kernel reads only the fields that it names.
"""

import hashlib
import struct
from array import array
from ctypes import addressof, c_char
from functools import cache, reduce
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

Fields = TypeVar("Fields", bound=tuple)
_WORD = ir.IntType(64)


def packed(fields: Fields) -> Fields:
    """A NamedTuple of numbers, contiguous arrays, None and more such tuples, for kernels.

    Its fields read as before, in Python and in kernels.
    """
    return fields if isinstance(fields, _Packed) else cast(Fields, _Packed(fields))


def address(values: np.ndarray) -> int:
    """Of a contiguous array's first item. `values.ctypes` takes five times as long."""
    assert values.flags.c_contiguous
    if values.size and values.flags.writeable:
        return addressof(c_char.from_buffer(cast(Any, values)))
    return values.ctypes.data


class _Packed:
    def __init__(self, fields: Any) -> None:
        words: list[Any] = []
        kinds: list[Any] = []  # what is needed to read each field's words
        self._inner: list[Any] = []  # so that no address outlives its memory
        for value in fields:
            if isinstance(value, float):
                words.append(value)
                kinds.append(float)
            elif isinstance(value, np.ndarray):
                words += address(value), *value.shape
                kinds.append((value.dtype, value.ndim))
            elif isinstance(value, (tuple, _Packed)):
                self._inner.append(inner := packed(cast(Any, value)))
                words.append(inner._address)
                kinds.append(inner._numba_type_)
            else:
                words.append(int(value or 0))
                kinds.append(int)
        self._numba_type_, layout = _type_of(cast(Any, type(fields)), tuple(kinds))
        self._tuple, self._words = fields, array("q", layout.pack(*words))
        self._address = self._words.buffer_info()[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tuple, name)


class _PackedType(types.Type):
    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        self.fields = fields  # each one's first word and type
        super().__init__(f"{name}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}")


@cache
def _type_of(tuple_class: Any, kinds: tuple[Any, ...]) -> tuple[_PackedType, struct.Struct]:
    """Also how its words are written."""
    fields, codes = {}, ""
    for name, kind in zip(tuple_class._fields, kinds, strict=True):
        if isinstance(kind, tuple):
            kind = types.Array(numba.from_dtype(kind[0]), kind[1], "C")
        fields[name] = len(codes), {int: types.int64, float: types.float64}.get(kind, kind)
        codes += "d" if kind is float else "q" * (1 + getattr(kind, "ndim", 0))
    return _PackedType(tuple_class.__name__, fields), struct.Struct(codes)


extending.register_model(_PackedType)(extending.models.OpaqueModel)


@extending.unbox(_PackedType)
def _unbox(kind: _PackedType, value: Any, c: Any) -> Any:
    number = c.pyapi.object_getattr_string(value, "_address")
    pointer = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return extending.NativeValue(pointer)


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _PackedType

    def generic_resolve(self, kind: _PackedType, name: str) -> Any:  # type: ignore[override]
        return kind.fields[name][1] if name in kind.fields else None


@extending.lower_getattr_generic(_PackedType)
def _read_field(context: Any, builder: Any, kind: _PackedType, block: Any, name: str) -> Any:
    offset, field = kind.fields[name]

    def word(index: int, of: Any) -> Any:
        place = builder.gep(builder.bitcast(block, _WORD.as_pointer()), [_WORD(offset + index)])
        value = builder.load(builder.bitcast(place, of.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # may leave loops
        return value

    if not isinstance(field, types.Array):
        return word(0, context.get_value_type(field))
    data = word(0, context.get_data_type(field.dtype).as_pointer())
    shape = [word(1 + axis, _WORD) for axis in range(field.ndim)]
    item_size = _WORD(context.get_abi_sizeof(context.get_data_type(field.dtype)))
    strides = [reduce(builder.mul, shape[axis + 1 :], item_size) for axis in range(field.ndim)]
    view = context.make_array(field)(context, builder)
    context.populate_array(
        view, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None
    )
    return view._getvalue()
