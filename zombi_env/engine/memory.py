"""Fixed-size records over plain bytes: Numba records when compiled, ctypes structures in Python.

Both read fields as full-width integers, so the rules behave the same either way.
"""

import ctypes
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.int8]
Ints: TypeAlias = NDArray[np.int64]
Int8: TypeAlias = Annotated[int, ctypes.c_int8]
Int32: TypeAlias = Annotated[int, ctypes.c_int32]
Int64: TypeAlias = Annotated[int, ctypes.c_int64]
S = TypeVar("S", bound=ctypes.Structure)


def _c_type(hint: Any) -> Any:
    if typing.get_origin(hint) is not Annotated:
        return hint
    inner, note = typing.get_args(hint)
    return _c_type(typing.get_args(inner)[0]) * note if isinstance(note, int) else note


def struct(cls: type[S]) -> type[S]:
    """Lay out a class's annotated fields. `Annotated[list[T], n]` is an array of n."""
    cls._fields_ = [(name, _c_type(hint)) for name, hint in cls.__annotations__.items()]
    return cls


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, cgutils.voidptr_t)


def reader(cls: type[S]) -> Callable[[Bytes], S]:
    """A function that sees a contiguous row of bytes as a `cls`, without copying."""

    def read(row: Bytes) -> S:
        return cls.from_buffer(row.data)

    def typed(_: Any, row: Any) -> Any:
        record = numba.from_dtype(np.dtype(cls))

        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            start = _address(context, builder, row, values[0])
            return builder.bitcast(start, context.get_value_type(record))

        return record(row), lower

    native = intrinsic(typed)
    overload(read, inline="always", strict=False)(lambda row: lambda row: native(row))
    return read


def maker(cls: type[S]) -> Callable[[], S]:
    """A function that gives a scratch `cls`, which lasts until its caller returns."""

    def make() -> S:
        return cls()

    def typed(_: Any) -> Any:
        record = numba.from_dtype(np.dtype(cls))

        def lower(context: Any, builder: Any, *_: Any) -> Any:
            with builder.goto_entry_block():
                space = builder.alloca(context.get_value_type(record).pointee)
            space.align = 64
            return space

        return record(), lower

    native = intrinsic(typed)
    overload(make, inline="always", strict=False)(lambda: lambda: native())
    return make


def _start(thing: Any) -> int:
    return thing.ctypes.data if isinstance(thing, np.ndarray) else ctypes.addressof(thing)


def copy_bytes(target: Any, at: int, source: Any, start: int, count: int) -> None:
    """Copy between records, their array fields, or contiguous arrays."""
    ctypes.memmove(_start(target) + int(at), _start(source) + int(start), int(count))


def clear_bytes(target: Any, count: int) -> None:
    ctypes.memset(_start(target), 0, count)


def prefetch(target: Any, at: int) -> None:
    """Ask the processor to fetch memory that will be needed soon."""


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit; `bits` is not 0."""
    return int(bits & -bits).bit_length() - 1


def _compile_as(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Give a function above its machine code. `emit` gets addresses and 64-bit integers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            context.cast(builder, value, kind, types.int64)
            if isinstance(kind, types.Integer)
            else _address(context, builder, kind, value)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *operands)
        return context.get_dummy_value() if result is types.none else value

    class Typing(numba.core.typing.templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return result(*arguments)

    numba.core.typing.templates.infer_global(function)(Typing)
    numba.extending.lower_builtin(function, types.VarArg(types.Any))(lower)


def _emit_copy(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    cgutils.raw_memcpy(builder, builder.gep(target, [at]), builder.gep(source, [start]), count, 1)


def _emit_prefetch(builder: Any, target: Any, at: Any) -> None:
    word = cgutils.int32_t
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    call = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(call, [builder.gep(target, [at]), word(1), word(3), word(1)])


_compile_as(copy_bytes, types.none, _emit_copy)
_compile_as(clear_bytes, types.none, lambda b, target, count: cgutils.memset(b, target, count, 0))
_compile_as(prefetch, types.none, _emit_prefetch)
_compile_as(count_bits, types.int64, lambda b, bits: b.ctpop(bits))
_compile_as(lowest_bit, types.int64, lambda b, bits: b.cttz(bits, cgutils.true_bit))
