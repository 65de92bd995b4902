"""Names for the parts of an observation and for action numbers."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.arrays import Bytes
from zombi_env.compiled import NONE, Action, Seat, action_count, observation_size
from zombi_env.engine.codes import MOST
from zombi_env.engine.drafts import write_sights
from zombi_env.engine.ranges import first_impossible
from zombi_env.engine.state import HABITS_OFFSET, SEATS_OFFSET, Habits, Table, as_sight
from zombi_env.errors import ZombiError

_SIZES = {observation_size(players): players for players in range(6, 17)}
_SEAT, _HABITS = np.dtype(Seat), np.dtype(Habits)


def table_size(features: int) -> int:
    """Return the number of players whose observation has this many features."""
    return _SIZES[features]


@functools.cache
def observation_dtype(players: int) -> np.dtype[np.void]:
    seats, bonds = ("seats", _SEAT, (players,)), ("bonds", np.int8, (players, players))
    return np.dtype([("table", np.dtype(Table)), seats, bonds])


def seat_columns(sight: Bytes, players: int) -> NDArray[Any]:
    """Return a sight's seats in place. Whole columns, as `["alive"]`, are far quicker than rows."""
    return np.ndarray(players, _SEAT, sight.data, SEATS_OFFSET)


def habit_columns(sight: Bytes, players: int) -> NDArray[Any]:
    """The same for a sight's habits."""
    return np.ndarray(players, _HABITS, sight.data, HABITS_OFFSET)


def _as_int8(observations: ArrayLike) -> NDArray[Any]:
    """Convert float32 observations back to int8, unless a wrapper has rescaled them."""
    array = np.ascontiguousarray(observations)
    if array.dtype == np.float32 and (array == array.clip(NONE, MOST).round()).all():
        return array.astype(np.int8)
    return array


def named(observations: NDArray[Any]) -> Any:
    """Return observations as a NumPy structured array, so that features can be read by name.

    Args:
        observations: An array of shape (..., features). If it is int8, it is not copied.

    Returns:
        An array of shape (...) with the fields `table`, `seats` and `bonds`. For example,
        `named(batch.observations)["seats"]["alive"]` has the shape (games, players).
    """
    array = _as_int8(observations)
    if array.dtype != np.int8 or array.shape[-1] not in _SIZES:
        raise ZombiError(f"not an int8 observation: {array.dtype} of shape {array.shape}")
    return array.view(observation_dtype(_SIZES[array.shape[-1]]))[..., 0]


def check_observations(observations: ArrayLike, masks: ArrayLike) -> tuple[Bytes, Bytes]:
    """Return observations and masks as int8, or raise if compiled code could not trust them."""
    rows, legal = _as_int8(observations), np.ascontiguousarray(masks, np.int8)
    if rows.dtype != np.int8 or rows.ndim != 2 or legal.ndim != 2 or len(rows) != len(legal):
        raise ZombiError(
            f"expected int8 observations and their masks, a row for each game, "
            f"not {rows.dtype} of shape {rows.shape} and masks of shape {legal.shape}"
        )
    if rows.shape[1] not in _SIZES or legal.shape[1] != action_count(_SIZES[rows.shape[1]]):
        raise ZombiError(f"no table has {rows.shape[1]} features and {legal.shape[1]} actions")
    if (bad := first_impossible(rows, legal)) != NONE:
        raise ZombiError(f"observation {bad} names a seat, room or card that does not exist")
    return rows, legal


def observe_sights(sights: Bytes) -> tuple[Bytes, Bytes]:
    """The observations and masks of some sights at one table size."""
    players = as_sight(sights[0]).table.players
    observations = np.empty((len(sights), observation_size(players)), np.int8)
    masks = np.empty((len(sights), action_count(players)), np.int8)
    write_sights(sights, observations, masks)
    return observations, masks


def action_names(players: int) -> list[str]:
    """Return the names of the 15 + 3 * players actions. `seat+2` is two seats after the actor."""
    return [
        *(action.word for action in Action if action < Action.SEAT),
        *(f"seat+{places}" for places in range(players)),
        *(f"spend_{ammo}" for ammo in range(1, 2 * players + 1)),
    ]


def describe_actions(legal: int, seat: int, players: int) -> str:
    """List the actions in the bit set `legal`, by number and name, for an error message."""
    names = action_names(players)
    for places in range(players):
        names[Action.SEAT + places] = f"seat {(seat + places) % players}"
    return ", ".join(f"{a} ({names[a]})" for a in range(action_count(players)) if legal >> a & 1)
