"""What the MaskablePPO recipe shows its network: counts scaled to about 1, and kinds as flags."""

from collections.abc import Iterable

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper

from zombi_env.agents.bots.neural.flat_policy import Inputs
from zombi_env.arrays import Floats
from zombi_env.compiled import Action, Phase, Room, Step, Terms, Vote, observation_size
from zombi_env.layout import observation_dtype
from zombi_env.train.vec_env import SeatVecEnv

HOUSE = (Room.HALL, Room.ATTIC, Room.BASEMENT)
ATTIC_CARDS = range(1, 7)


def chosen_inputs(players: int) -> Inputs:
    """Fields that hold a seat's number are left out: actions count round from one's own seat, and
    a flat network is slow to learn the difference."""
    size = observation_size(players)
    # Each byte of these two observations holds a part of its own column's number.
    low, high = (
        part.astype(np.int8).view(observation_dtype(players))[0]
        for part in np.divmod(np.arange(size), 128)[::-1]
    )

    def columns(*path: str) -> list[int]:
        first, second = low, high
        for name in path:
            first, second = first[name], second[name]
        return list(np.ravel(first) + 128 * np.ravel(second).astype(np.int64))

    counts: list[tuple[int, float]] = []
    flags: list[tuple[int, int]] = []

    def count(among: Iterable[int], scale: float = 1) -> None:
        counts.extend((column, scale) for column in among)

    def flag(among: Iterable[int], values: Iterable[int]) -> None:
        flags.extend((column, value) for column in among for value in values)

    count(columns("table", "zombies"), 1 / 3)
    count(columns("table", "day"), 1 / 10)
    count(columns("table", "deck"), 1 / (2 * players))
    count(columns("table", "ammo"), 1 / 2)
    for name in ("night", "weapons"):
        count(columns("table", name))
    flag(columns("table", "phase"), list(Phase)[1:])
    flag(columns("table", "draft", "step"), list(Step)[1:])
    flag(columns("table", "vote"), Vote)
    flag(columns("table", "round"), [2])
    flag(columns("table", "room"), HOUSE)
    flag(columns("table", "offer_terms"), Terms)
    flag(columns("table", "forecast"), ATTIC_CARDS)
    for name in ("teammate", "alive"):
        count(columns("seats", name))
    count(columns("seats", "team_size"), 1 / 3)
    count(columns("seats", "cards"), 1 / 3)
    count(columns("seats", "pledges"), 1 / 2)
    flag(columns("seats", "room"), HOUSE[1:])
    flag(columns("seats", "applied"), HOUSE)
    count(range(size + Action.SEAT, size + Action.SEAT + players))  # whom the mask lets it name
    return Inputs(players, np.array(counts, np.float32), np.array(flags, np.float32))


class Encoded(VecEnvWrapper):
    """Hands the learner a flat policy's inputs in place of observations."""

    def __init__(self, games: SeatVecEnv, inputs: Inputs) -> None:
        super().__init__(games, Box(-np.inf, np.inf, (len(inputs),), np.float32))
        self._games, self._inputs = games, inputs

    def reset(self) -> Floats:
        return self._inputs(self._games.reset(), self._games.action_masks())

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self._games.step_wait()
        for game in np.flatnonzero(dones):
            del infos[game]["terminal_observation"]  # no game is truncated, so none is valued
        inputs = self._inputs(np.asarray(observations), self._games.action_masks())
        return inputs, rewards, dones, infos
