"""Fixed-size records over plain bytes: Numba records when compiled, ctypes structures in Python.

Both read fields as full-width integers, so the rules behave the same either way.
"""

import ctypes
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar

import numba
import numpy as np

from zombi_env.arrays import Bytes
from zombi_env.engine.jit.primitives import address_of, lower_in_place

Int8: TypeAlias = Annotated[int, ctypes.c_int8]
Int32: TypeAlias = Annotated[int, ctypes.c_int32]
Int64: TypeAlias = Annotated[int, ctypes.c_int64]
S = TypeVar("S", bound=ctypes.Structure)


def _c_type(hint: Any) -> Any:
    """Return the ctypes type for a struct field's annotation: a number, an array or a struct."""
    if typing.get_origin(hint) is not Annotated:
        return hint
    inner, note = typing.get_args(hint)
    return _c_type(typing.get_args(inner)[0]) * note if isinstance(note, int) else note


def struct(cls: type[S]) -> type[S]:
    """Lay out a class's annotated fields. `Annotated[list[T], n]` is an array of n."""
    cls._fields_ = [(name, _c_type(hint)) for name, hint in cls.__annotations__.items()]
    return cls


def reader(cls: type[S]) -> Callable[[Bytes], S]:
    """A function that sees a contiguous row of bytes as a `cls`, without copying."""
    record = numba.from_dtype(np.dtype(cls))

    def read(row: Bytes) -> S:
        return cls.from_buffer(row.data)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = address_of(context, builder, signature.args[0], values[0])
        return builder.bitcast(start, context.get_value_type(record))

    lower_in_place(read, record, lower)
    vars(read)["struct"] = cls  # for the cache's key
    return read


def maker(cls: type[S]) -> Callable[[], S]:
    """A function that gives a scratch `cls`, which lasts until its caller returns."""
    record = numba.from_dtype(np.dtype(cls))

    def make() -> S:
        return cls()

    def lower(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(context.get_value_type(record).pointee)
        space.align = 64
        return space

    lower_in_place(make, record, lower)
    vars(make)["struct"] = cls
    return make
