"""The seat network in NumPy. train/league/network.py is the same network in torch."""

from typing import NamedTuple, Self

import numpy as np

from zombi_env.agents.bots.neural.critic_features import CRITIC_WIDTH
from zombi_env.agents.bots.neural.features import SEAT_WIDTH, TABLE_WIDTH, SeatFeatures
from zombi_env.agents.bots.neural.featurize import features_of
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.interface.bot import ACTIONS
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import MAX_PLAYERS, Action

PLAIN = int(Action.SEAT)  # actions that name no seat and spend nothing
UNSEATED = ACTIONS - MAX_PLAYERS
ME, TEAMMATE = (vars(SeatFeatures)[name].offset for name in ("me", "teammate"))
POOL_SCALES = np.array([[1], [1 / 3], [1 / 6]], np.float32)
CHUNK = 512  # sights at a time, to stay in the processor's cache


class Shape(NamedTuple):
    """The widths of three layers, and how many of each kind of feature the network reads."""

    seat: int
    trunk: int
    hidden: int
    seat_inputs: int = SEAT_WIDTH
    table_inputs: int = TABLE_WIDTH
    critic_inputs: int = CRITIC_WIDTH

    @classmethod
    def of(cls, weights: Weights) -> Self:
        """Read the shape from the weights, which may be older than the last features added."""
        rows = {name: len(np.atleast_1d(array)) for name, array in weights.items()}
        seat, trunk, hidden = rows["seat.bias"], rows["trunk.bias"], rows["thought.bias"]
        critic = rows.get("critic.weight", CRITIC_WIDTH + hidden) - hidden
        inputs = rows["seat.weight"], rows["trunk.weight"] - 3 * seat, critic
        known = SEAT_WIDTH, TABLE_WIDTH, CRITIC_WIDTH
        if not all(0 < count <= most for count, most in zip(inputs, known, strict=True)):
            raise ValueError(f"it reads {inputs} features, and this release has {known}")
        return cls(seat, trunk, hidden, *inputs)

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each layer's inputs and outputs."""
        return {
            "seat": (self.seat_inputs, self.seat),
            "trunk": (self.table_inputs + 3 * self.seat, self.trunk),
            "thought": (self.trunk, self.hidden),
            "heads": (self.hidden, self.seat + UNSEATED),
        }


def memberships(seats: Bytes) -> Floats:
    """Each seat's weight in three pools: oneself, one's team, and the others."""
    weights = np.empty((len(seats), 3, seats.shape[1]), np.float32)
    weights[:, 0], weights[:, 1] = seats[:, :, ME], seats[:, :, TEAMMATE]
    weights[:, 2] = 1 - weights[:, 1]
    weights *= POOL_SCALES
    return weights


class SeatPolicy(LeaguePolicy):
    """Each seat is encoded alike and pooled. A pointer head scores the actions that name seats."""

    network = "seats"

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        super().__init__(weights, seed)
        self.shape = Shape.of(weights)
        for name, shape in self.shape.layers().items():
            found = weights[f"{name}.weight"].shape, weights[f"{name}.bias"].shape
            if found != (shape, shape[1:]) or not shape[1]:
                raise ValueError(f"layer {name} has shapes {found}, not {(shape, shape[1:])}")

    def layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights[f"{name}.weight"]
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def encode(self, sights: Bytes) -> tuple[Bytes, Bytes]:
        return features_of(sights)

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Floats, Floats]:
        count, players, _ = rest.shape
        rows = rest[:, :, : self.shape.seat_inputs].astype(np.float32).reshape(count * players, -1)
        each = _relu(self.layer("seat", rows)).reshape(count, players, -1)
        pooled = (memberships(rest) @ each).reshape(count, -1)
        tables = tables[:, : self.shape.table_inputs]
        trunk = _relu(self.layer("trunk", np.concatenate([tables, pooled], 1, dtype=np.float32)))
        hidden = _relu(self.layer("thought", trunk))
        heads = self.layer("heads", hidden)
        query, unseated = heads[:, :-UNSEATED], heads[:, -UNSEATED:]
        pointed = np.einsum("nsw,nw->ns", each, query)
        return np.concatenate([unseated[:, :PLAIN], pointed, unseated[:, PLAIN:]], 1), hidden

    def logits(self, sights: Bytes) -> Floats:
        tables, seats = features_of(sights)
        parts = (slice(at, at + CHUNK) for at in range(0, len(sights), CHUNK))
        return np.concatenate([self.forward(tables[part], seats[part])[0] for part in parts])


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)
