"""What the families of stand-ins share: each seat's temperament, and nothing of how they play."""

from typing import Self

import numpy as np

from zombi_env.agents.bots.scripted.base import Script
from zombi_env.agents.interface.agent import Turns
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import as_sight, entry, mix


@entry
def _keys_by_seating(sights: Bytes, seed: int, keys: Ints) -> None:
    """Write a random number for each sight that stays the same through its seat's game."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        key = mix(seed, sight.table.me)
        for seat in range(sight.table.players):
            key = mix(key, sight.seats[seat].team)
        keys[index] = key


class StandIn(Script):
    """A script whose variant is a seat's temperament: 63 random bits that last for its game.

    An arena draws them with the deal. Elsewhere they come from the bot's seed and the seating.
    """

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._seed = int(self._rng.integers(2**63))

    def seeded(self, seed: int | None) -> Self:
        return type(self)(seed)

    def decide(self, turns: Turns) -> Ints:
        return self.play(turns.sights, turns.seat_keys, turns.keys)

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        temperaments = np.empty(len(sights), np.int64)
        _keys_by_seating(sights, self._seed, temperaments)
        return self.play(sights, temperaments, keys)
