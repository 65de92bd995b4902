"""Names for the parts of an observation and for action numbers."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.arrays import Bytes
from zombi_env.compiled import NONE, Action, Seat, action_count, observation_size
from zombi_env.engine.codes import MOST
from zombi_env.engine.drafts import write_sights
from zombi_env.engine.ranges import first_impossible
from zombi_env.engine.state import HABITS_OFFSET, SEATS_OFFSET, Habits, Table, as_sight, state_size
from zombi_env.errors import ZombiError

_SIZES = {observation_size(players): players for players in range(6, 17)}
_STATE_SIZES = {state_size(players): players for players in range(6, 17)}
_SEAT, _HABITS = np.dtype(Seat), np.dtype(Habits)


def table_size(features: int) -> int:
    """Return the number of players whose observation has this many features."""
    return _SIZES[features]


@functools.cache
def observation_dtype(players: int) -> np.dtype[np.void]:
    seats, bonds = ("seats", _SEAT, (players,)), ("bonds", np.int8, (players, players))
    return np.dtype([("table", np.dtype(Table)), seats, bonds])


@functools.cache
def state_dtype(players: int) -> np.dtype[np.void]:
    secrets = np.dtype([(name, np.int8) for name in ("weapons", "ammo", "ballot", "extra")])
    scout = [(name, np.int8) for name in ("forecast", "whisper")]
    cards = ("drawn", np.int8, (3,)), ("deck", np.int8, (players // 2 + 2 * players,))
    board = [(name, observation_dtype(players)[name]) for name in ("table", "seats", "bonds")]
    return np.dtype([*board, ("secrets", secrets, (players,)), *scout, *cards])


class Named(Mapping[str, Any]):
    """A part of some observations or states, in torch tensors, as `named` gives it.

    `tensor` is the whole part, with its features along the last axis.
    """

    def __init__(self, tensor: Any, layout: np.dtype[np.void]) -> None:
        self.tensor = tensor
        self._fields: Mapping[str, Any] = layout.fields or {}

    def __getitem__(self, name: str) -> Any:
        kind, start = self._fields[name][:2]
        part = self.tensor[..., start : start + kind.itemsize]
        if kind.base.names:
            return Named(part.unflatten(-1, (*kind.shape, -1)), kind.base)
        return part.unflatten(-1, kind.shape) if kind.shape else part[..., 0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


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


def named(observations: Any) -> Any:
    """Return observations or global states in a form whose features can be read by name.

    Args:
        observations: An array or a torch tensor of shape (..., features). Only a float32 array is
            copied.

    Returns:
        For an array, a NumPy structured array of shape (...), with the fields `table`, `seats` and
        `bonds`, and for a state its secrets too. For a tensor, a mapping with the same keys. For
        example, `named(batch.observations)["seats"]["alive"]` has the shape (games, players).
    """
    is_tensor = hasattr(observations, "unflatten")
    array = observations if is_tensor else _as_int8(observations)
    size = array.shape[-1] if array.ndim else 0
    if size not in _SIZES | _STATE_SIZES:
        raise ZombiError(f"no observation or state has the shape {tuple(array.shape)}")
    if not is_tensor and array.dtype != np.int8:
        raise ZombiError(
            f"not an int8 observation, or a float32 one of whole numbers: {array.dtype}"
        )
    layout = observation_dtype(_SIZES[size]) if size in _SIZES else state_dtype(_STATE_SIZES[size])
    return Named(array, layout) if is_tensor else array.view(layout)[..., 0]


def check_observations(observations: ArrayLike, masks: ArrayLike) -> tuple[Bytes, Bytes]:
    """Return observations and masks as int8, or raise if compiled code could not trust them."""
    try:
        rows, legal = _as_int8(observations), np.ascontiguousarray(masks, np.int8)
    except ValueError as error:
        raise ZombiError(f"expected rows of numbers, all of one table size: {error}") from None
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
