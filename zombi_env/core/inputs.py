"""Actions and keywords, in the forms that other libraries hand over."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.arrays import Ints
from zombi_env.errors import IllegalMoveError, one_of


def read_actions(actions: ArrayLike, count: int) -> Ints:
    """A row or a column of integers, from a list, an array or a tensor."""
    try:
        given = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise IllegalMoveError(
            f"actions must be one array of {count} integers: {error!s:.200}"
        ) from None
    if given.shape not in ((count,), (count, 1)) or given.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"actions must be {count} integers, one for each game, "
            f"not {given.dtype} of shape {given.shape}"
        )
    return np.ascontiguousarray(given, np.int64).ravel()


def read_action(action: Any) -> int:
    """An integer, or an array or tensor of one."""
    try:
        return operator.index(action)
    except TypeError:
        if math.prod(getattr(action, "shape", (0,))) == 1 and type(action.item()) is int:
            return int(action.item())
    raise IllegalMoveError(f"action {action!r:.40} is illegal: an action is one integer")


def replaces(illegal: str) -> bool:
    """Parse the `illegal` keyword, and return whether illegal actions are to be replaced."""
    return one_of("illegal", illegal, ("raise", "replace")) == "replace"


def read_dtype(dtype: Any) -> np.dtype[Any]:
    """The type of observations, as a name or as NumPy's."""
    name = getattr(dtype, "__name__", dtype)
    return np.dtype(one_of("dtype", name, ("int8", "float32")))
