"""What the MaskablePPO recipe shows its network: counts scaled to about 1, and kinds as flags."""

from collections.abc import Iterable

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper

from zombi_env.agents.bots.neural.flat_policy import Inputs
from zombi_env.arrays import Floats
from zombi_env.compiled import Action, Phase, Room, Step, Terms, Vote, observation_size
from zombi_env.layout import Named, observation_dtype
from zombi_env.train.vec_env import SeatVecEnv

HOUSE = (Room.HALL, Room.ATTIC, Room.BASEMENT)
ATTIC_CARDS = range(1, 7)


def chosen_inputs(players: int) -> Inputs:
    """Choose the observation's columns that the network reads.

    Seat numbers are left out, since actions count from one's own seat and would not match them.
    """
    size = observation_size(players)
    columns = Named(torch.arange(size), observation_dtype(players))
    table, seats = columns["table"], columns["seats"]
    scaled = [
        (table["zombies"], 1 / 3),
        (table["day"], 1 / 10),
        (table["deck"], 1 / (2 * players)),
        (table["ammo"], 1 / 2),
        (table["night"], 1),
        (table["weapons"], 1),
        (seats["teammate"], 1),
        (seats["alive"], 1),
        (seats["team_size"], 1 / 3),
        (seats["cards"], 1 / 3),
        (seats["pledges"], 1 / 2),
        (size + Action.SEAT + torch.arange(players), 1),  # whom the mask lets it name
    ]
    one_hot: list[tuple[torch.Tensor, Iterable[int]]] = [
        (table["phase"], list(Phase)[1:]),
        (table["draft"]["step"], list(Step)[1:]),
        (table["vote"], Vote),
        (table["round"], [2]),
        (table["room"], HOUSE),
        (table["offer_terms"], Terms),
        (table["forecast"], ATTIC_CARDS),
        (seats["room"], HOUSE[1:]),
        (seats["applied"], HOUSE),
    ]
    counts = [(int(at), scale) for part, scale in scaled for at in part.ravel()]
    flags = [(int(at), each) for part, values in one_hot for at in part.ravel() for each in values]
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
