"""Lanes: 64 floats that compiled code holds in vector registers. In Python they are an array.

A loop over an array would go through memory at every step, which is several times slower.
Each function takes a contiguous float32 array that has LANES entries from `at` on.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from zombi_env.arrays import Floats
from zombi_env.engine.jit.primitives import lower_in_place

LANES = 64
Lanes: TypeAlias = Floats


def load_lanes(array: Floats, at: int) -> Lanes:
    return array.reshape(-1)[at : at + LANES].copy()


def store_lanes(array: Floats, at: int, lanes: Lanes) -> None:
    array.reshape(-1)[at : at + LANES] = lanes


def add_scaled(total: Lanes, scale: float, lanes: Lanes) -> Lanes:
    return total + np.float32(scale) * lanes


def where_positive(test: Lanes, lanes: Lanes) -> Lanes:
    """Return `lanes`, with 0 wherever `test` is 0 or less. A NaN lets its lane through."""
    return np.where(test <= 0, np.float32(0), lanes)


def dot_lanes(first: Lanes, second: Lanes) -> float:
    return float(first @ second)


def nonzero_lanes(lanes: Lanes) -> int:
    """Return the bit set of the lanes that are not 0."""
    return sum(1 << lane for lane in lanes.nonzero()[0].tolist())


class _LanesType(types.Type):  # type: ignore[misc]
    """What Numba calls Lanes."""


_TYPE, _VECTOR = _LanesType("lanes"), ir.VectorType(ir.FloatType(), LANES)
_ZEROS = _VECTOR([0.0] * LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _compile_as(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Compile calls of `function` to what `emit` builds from pointers, numbers and vectors."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def operand(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Number):
                wanted = types.int64 if isinstance(kind, types.Integer) else types.float32
                return context.cast(builder, value, kind, wanted)
            return value

        value = emit(builder, *map(operand, signature.args, values))
        return context.get_dummy_value() if result is types.none else value

    lower_in_place(function, result, lower)


def _place(builder: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), _VECTOR.as_pointer())


def _picked(builder: Any, vector: Any, places: list[int]) -> Any:
    """Build a vector of these lanes of another."""
    picks = ir.VectorType(cgutils.int32_t, len(places))(places)
    return builder.shuffle_vector(vector, vector, picks)


def _emit_add_scaled(builder: Any, total: Any, scale: Any, lanes: Any) -> Any:
    scales = builder.insert_element(_ZEROS, scale, cgutils.int32_t(0))
    product = builder.fmul(_picked(builder, scales, [0] * LANES), lanes, flags=["contract"])
    return builder.fadd(total, product, flags=["contract"])


def _emit_dot(builder: Any, first: Any, second: Any) -> Any:
    """Add up the products by halves, in an order that no processor changes."""
    sums = builder.fmul(first, second)
    while half := sums.type.count // 2:
        halves = (_picked(builder, sums, [*range(at, at + half)]) for at in (0, half))
        sums = builder.fadd(*halves)
    return builder.extract_element(sums, cgutils.int32_t(0))


def _emit_where_positive(builder: Any, test: Any, lanes: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<=", test, _ZEROS), _ZEROS, lanes)


def _emit_nonzero(builder: Any, lanes: Any) -> Any:
    return builder.bitcast(builder.fcmp_unordered("!=", lanes, _ZEROS), ir.IntType(LANES))


_compile_as(load_lanes, _TYPE, lambda b, array, at: b.load(_place(b, array, at), align=4))
_compile_as(
    store_lanes, types.none, lambda b, array, at, new: b.store(new, _place(b, array, at), 4)
)
_compile_as(add_scaled, _TYPE, _emit_add_scaled)
_compile_as(where_positive, _TYPE, _emit_where_positive)
_compile_as(dot_lanes, types.float32, _emit_dot)
_compile_as(nonzero_lanes, types.int64, _emit_nonzero)
