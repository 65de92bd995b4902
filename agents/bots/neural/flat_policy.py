"""A plain multilayer network for one table size, as Stable-Baselines3 trains it."""

import functools
import itertools
import threading

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from zombi_env.agents.bots.neural.policy import Policy, Weights
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import action_count, as_sight, observation_size
from zombi_env.errors import BotError
from zombi_env.layout import observe_sights

ACTIVATIONS = ("tanh", "relu")
_blas = functools.cache(lambda: ThreadpoolController().select(user_api="blas"))
_BLAS_LOCK = threading.Lock()  # the limit is the whole process's


class Inputs:
    """A network's inputs, taken from the columns of an observation followed by its mask.

    First come the `counts`, each a row of (column, scale) that gives their product. Then the
    `flags`, each a row of (column, value) that gives 1 where they are equal.
    """

    def __init__(self, players: int, counts: Floats, flags: Floats) -> None:
        self.players, self.counts, self.flags = players, counts, flags
        if counts.shape[1:] != (2,) or flags.shape[1:] != (2,):
            raise ValueError("its inputs are not rows of a column and a number")
        columns, self._numbers = np.concatenate([counts, flags], dtype=np.float32).T.copy()
        self._width = observation_size(players) + action_count(players)
        if not np.isin(columns, np.arange(self._width)).all():
            raise ValueError(f"an input names a column that {players} players do not have")
        self._columns = columns.astype(np.int64)

    def __len__(self) -> int:
        return len(self._columns)

    def __call__(self, observations: ArrayLike, masks: ArrayLike) -> Floats:
        rows = np.concatenate([observations, masks], 1, dtype=np.int8)
        if rows.shape[1] != self._width:
            raise BotError(f"these are not observations and masks of {self.players} players")
        picked, split = rows.take(self._columns, 1), len(self.counts)
        counts = picked[:, :split] * self._numbers[:split]
        return np.hstack([counts, picked[:, split:] == self._numbers[split:]], dtype=np.float32)


def flat_weights(inputs: Inputs, layers: list[tuple[Floats, Floats]], activation: str) -> Weights:
    """What a policy file holds. Each layer is a weight and a bias, shaped as in torch."""
    weights = {
        "players": np.array([inputs.players], np.float32),
        "activation": np.array([ACTIVATIONS.index(activation)], np.float32),
        "counts": inputs.counts,
        "flags": inputs.flags,
    }
    for number, (weight, bias) in enumerate(layers):
        weights |= {f"{number}.weight": weight, f"{number}.bias": bias}
    return weights


class FlatPolicy(Policy):
    network = "flat"

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        super().__init__(weights, seed)
        players, activation = weights["players"].item(), weights["activation"].item()
        if players not in range(6, 17) or activation not in range(len(ACTIVATIONS)):
            raise ValueError(f"it has {players:g} players and activation {activation:g}")
        self._inputs = Inputs(int(players), weights["counts"], weights["flags"])
        self._relu = ACTIVATIONS[int(activation)] == "relu"
        self._layers: list[tuple[Floats, Floats]] = []
        width = len(self._inputs)
        for number in itertools.takewhile(lambda n: f"{n}.weight" in weights, itertools.count()):
            weight, bias = weights[f"{number}.weight"], weights[f"{number}.bias"]
            if bias.ndim != 1 or weight.shape != (len(bias), width):
                raise ValueError(f"layer {number} has shape {weight.shape} after {width} values")
            self._layers.append((np.ascontiguousarray(weight.T), bias))
            width = len(bias)
        if not self._layers or width != action_count(int(players)):
            raise ValueError(f"no last layer gives the {action_count(int(players))} actions")

    def logits(self, sights: Bytes) -> Floats:
        players = self._inputs.players
        if len(sights) and (seated := as_sight(sights[0]).table.players) != players:
            raise BotError(
                f"this policy was trained for {players} players and cannot play with {seated}: "
                "a flat network fits one table size"
            )
        values = self._inputs(*observe_sights(sights))
        # The matrices are small, and on a busy core more threads are slower.
        with _BLAS_LOCK, _blas().limit(limits=1):
            for number, (weight, bias) in enumerate(self._layers):
                if number:
                    values = np.maximum(values, 0) if self._relu else np.tanh(values)
                values = values @ weight + bias
        return values
