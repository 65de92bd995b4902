"""Operations on bits, bytes and shared counters, each in Python and as machine code."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from zombi_env.arrays import Ints


def _address(thing: Any) -> int:
    """Return the memory address of an array's data, or of a ctypes object."""
    return thing.ctypes.data if isinstance(thing, np.ndarray) else ctypes.addressof(thing)


def copy_bytes(target: Any, at: int, source: Any, start: int, count: int) -> None:
    """Copy between records, their array fields, or contiguous arrays."""
    ctypes.memmove(_address(target) + int(at), _address(source) + int(start), int(count))


def clear_bytes(target: Any, count: int) -> None:
    ctypes.memset(_address(target), 0, count)


def prefetch(target: Any, at: int) -> None:
    """Ask the processor to fetch memory that will be needed soon."""


def matching(rows: Any, at: int, stride: int, count: int, value: int) -> int:
    """Of the first `count` of 16 rows, the set of those whose byte `at` equals `value`."""
    column = np.frombuffer(rows, np.int8)[at::stride][:count]
    return sum(1 << row for row, byte in enumerate(column.tolist()) if byte == value)


def shared_read(counter: Ints) -> int:
    """Return `counter[0]`. The three `shared_` functions are atomic once compiled."""
    return int(counter[0])


def shared_write(counter: Ints, value: int) -> None:
    counter[0] = value


def shared_add(counter: Ints, value: int) -> int:
    """Add to `counter[0]`, and return its previous value."""
    counter[0] += value
    return int(counter[0]) - value


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit; `bits` is not 0."""
    return int(bits & -bits).bit_length() - 1


def nth_bit(bits: int, skip: int) -> int:
    """The position of the lowest set bit after `skip` of them; `bits` has more than that."""
    for _ in range(skip):
        bits &= bits - 1
    return lowest_bit(bits)


def address_of(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, cgutils.voidptr_t)


def lower_in_place(function: Any, result: Any, lower: Callable[..., Any]) -> None:
    """Have each call of `function` in compiled code replaced by what `lower` emits.

    Numba's own inlining would not do: it also drops writes to a record's array fields as dead.
    """

    class Typing(numba.core.typing.templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return result(*arguments)

    numba.core.typing.templates.infer_global(function, types.Function(Typing))
    numba.extending.lower_builtin(function, types.VarArg(types.Any))(lower)


def _compile_as(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Compile calls of `function` to the LLVM IR that `emit` builds from pointers and int64s."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            context.cast(builder, value, kind, types.int64)
            if isinstance(kind, types.Integer)
            else address_of(context, builder, kind, value)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *operands)
        return context.get_dummy_value() if result is types.none else value

    lower_in_place(function, result, lower)


def _emit_memcpy(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    cgutils.raw_memcpy(builder, builder.gep(target, [at]), builder.gep(source, [start]), count, 1)


def _emit_prefetch(builder: Any, target: Any, at: Any) -> None:
    word = cgutils.int32_t
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    call = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(call, [builder.gep(target, [at]), word(1), word(3), word(1)])


def _emit_atomic_read(builder: Any, counter: Any) -> Any:
    number = ir.IntType(64)
    return builder.load_atomic(builder.bitcast(counter, number.as_pointer()), "seq_cst", 8)


def _emit_atomic_update(operation: str, builder: Any, counter: Any, value: Any) -> Any:
    place = builder.bitcast(counter, value.type.as_pointer())
    return builder.atomic_rmw(operation, place, value, "seq_cst")


def _emit_nth_bit(builder: Any, bits: Any, skip: Any) -> Any:
    """Build LLVM IR for `nth_bit` from x86's bit-deposit instruction, PDEP."""
    shape = ir.FunctionType(bits.type, [bits.type, bits.type])
    deposit = cgutils.get_or_insert_function(builder.module, shape, "llvm.x86.bmi.pdep.64")
    chosen = builder.call(deposit, [builder.shl(bits.type(1), skip), bits])
    return builder.cttz(chosen, cgutils.true_bit)


def _emit_matching(builder: Any, rows: Any, at: Any, stride: Any, count: Any, value: Any) -> Any:
    """Build LLVM IR for `matching` as one vector comparison. A loop is twice as slow."""
    lanes, word = ir.VectorType(cgutils.int8_t, 16), count.type
    column = cgutils.alloca_once_value(builder, lanes(None))
    for begin, end in ((0, 9), (9, 12), (12, 16)):  # empty seats would cost cache misses
        with builder.if_then(builder.icmp_signed(">", count, word(begin))):
            gathered = builder.load(column)
            for row in range(begin, end):
                place = builder.add(at, builder.mul(stride, word(row)))
                byte = builder.load(builder.gep(rows, [place]))
                gathered = builder.insert_element(gathered, byte, word(row))
            builder.store(gathered, column)
    wanted = builder.insert_element(lanes(None), builder.trunc(value, lanes.element), word(0))
    wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(cgutils.int32_t, 16)(None))
    same = builder.bitcast(builder.icmp_signed("==", builder.load(column), wanted), ir.IntType(16))
    return builder.and_(builder.zext(same, word), builder.sub(builder.shl(word(1), count), word(1)))


_compile_as(shared_read, types.int64, _emit_atomic_read)
_compile_as(shared_write, types.none, functools.partial(_emit_atomic_update, "xchg"))
_compile_as(shared_add, types.int64, functools.partial(_emit_atomic_update, "add"))
_compile_as(matching, types.int64, _emit_matching)
_compile_as(copy_bytes, types.none, _emit_memcpy)
_compile_as(clear_bytes, types.none, lambda b, target, count: cgutils.memset(b, target, count, 0))
_compile_as(prefetch, types.none, _emit_prefetch)
_compile_as(count_bits, types.int64, lambda b, bits: b.ctpop(bits))
_compile_as(lowest_bit, types.int64, lambda b, bits: b.cttz(bits, cgutils.true_bit))
# Where one instruction does it, there is no loop for the processor to guess wrong.
if "+bmi2" in (numba.config.CPU_FEATURES or get_host_cpu_features()) and not numba.config.CPU_NAME:
    _compile_as(nth_bit, types.int64, _emit_nth_bit)
else:
    register_jitable(_nrt=False)(nth_bit)
