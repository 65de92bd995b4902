"""Giving a Python function machine code of its own, for compiled callers."""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils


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
