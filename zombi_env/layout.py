"""Names for the parts of an observation and for action numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zombi_env.engine.codes import Action
from zombi_env.engine.state import Seat, Table, action_count, observation_size
from zombi_env.errors import ZombiError


def observation_dtype(players: int) -> np.dtype[np.void]:
    table, seat = (np.dtype(part) for part in (Table, Seat))
    shape = (players, players)
    return np.dtype([("table", table), ("seats", seat, (players,)), ("bonds", np.int8, shape)])


def named(observations: NDArray[np.int8]) -> Any:
    """One observation, or an array of them, with its features by name and nothing copied.

    `named(observation)["seats"]["alive"]`, `named(batch.observations)["table"]["day"]`.
    """
    sizes = {observation_size(players): players for players in range(6, 17)}
    array = np.ascontiguousarray(observations)
    if array.dtype != np.int8 or array.shape[-1] not in sizes:
        raise ZombiError(f"not an int8 observation: {array.dtype} of shape {array.shape}")
    return array.view(observation_dtype(sizes[array.shape[-1]]))[..., 0]


def action_names(players: int) -> list[str]:
    """Each action's name. `seat+2` is two places round the table from the seat that acts."""
    return [
        *(action.word for action in Action if action < Action.SEAT),
        *(f"seat+{places}" for places in range(players)),
        *(f"spend_{ammo}" for ammo in range(1, 2 * players + 1)),
    ]


def describe_actions(legal: int, seat: int, players: int) -> str:
    names = action_names(players)
    for places in range(players):
        names[Action.SEAT + places] = f"seat {(seat + places) % players}"
    return ", ".join(f"{a} ({names[a]})" for a in range(action_count(players)) if legal >> a & 1)
