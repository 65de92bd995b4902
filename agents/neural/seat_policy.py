"""The seat network in NumPy. train/league/network.py is the same network in torch."""

import numpy as np

from zombi_env.agents.bot import ACTIONS
from zombi_env.agents.neural.features import SEAT_WIDTH, TABLE_WIDTH, SeatFeatures
from zombi_env.agents.neural.featurize import featurize
from zombi_env.agents.neural.policy import Policy, Weights
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import MAX_PLAYERS, Action, as_sight

PLAIN = int(Action.SEAT)  # actions that name no seat and spend nothing
UNSEATED = ACTIONS - MAX_PLAYERS
ME, TEAMMATE = (vars(SeatFeatures)[name].offset for name in ("me", "teammate"))
POOL_SCALES = np.array([[1], [1 / 3], [1 / 6]], np.float32)
CHUNK = 512  # sights at a time, to stay in the processor's cache


def layer_shapes(seat: int, trunk: int, hidden: int) -> dict[str, tuple[int, int]]:
    """Each layer's inputs and outputs, for these three widths."""
    return {
        "seat": (SEAT_WIDTH, seat),
        "trunk": (TABLE_WIDTH + 3 * seat, trunk),
        "thought": (trunk, hidden),
        "heads": (hidden, seat + UNSEATED),
    }


def widths(weights: Weights) -> tuple[int, int, int]:
    return weights["seat.bias"].size, weights["trunk.bias"].size, weights["thought.bias"].size


def memberships(seats: Bytes) -> Floats:
    """Each seat's weight in three pools: oneself, one's team, and the others."""
    weights = np.empty((len(seats), 3, seats.shape[1]), np.float32)
    weights[:, 0], weights[:, 1] = seats[:, :, ME], seats[:, :, TEAMMATE]
    weights[:, 2] = 1 - weights[:, 1]
    weights *= POOL_SCALES
    return weights


class SeatPolicy(Policy):
    """Each seat is encoded alike and pooled. A pointer head scores the actions that name seats."""

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        super().__init__(weights, seed)
        for name, shape in layer_shapes(*widths(weights)).items():
            found = weights[f"{name}.weight"].shape, weights[f"{name}.bias"].shape
            if found != (shape, shape[1:]) or not shape[1]:
                raise ValueError(f"layer {name} has shapes {found}, not {(shape, shape[1:])}")

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights[f"{name}.weight"]
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def forward(self, tables: Bytes, seats: Bytes) -> tuple[Floats, Floats]:
        """The logits, and the last shared layer, which a critic reads."""
        count, players, _ = seats.shape
        rows = seats.astype(np.float32)
        each = _relu(self._layer("seat", rows.reshape(-1, SEAT_WIDTH))).reshape(count, players, -1)
        pooled = (memberships(seats) @ each).reshape(count, -1)
        trunk = _relu(self._layer("trunk", np.concatenate([tables, pooled], 1, dtype=np.float32)))
        hidden = _relu(self._layer("thought", trunk))
        heads = self._layer("heads", hidden)
        query, unseated = heads[:, :-UNSEATED], heads[:, -UNSEATED:]
        pointed = np.einsum("nsw,nw->ns", each, query)
        return np.concatenate([unseated[:, :PLAIN], pointed, unseated[:, PLAIN:]], 1), hidden

    def logits(self, sights: Bytes) -> Floats:
        tables = np.empty((len(sights), TABLE_WIDTH), np.int8)
        seats = np.empty((len(sights), as_sight(sights[0]).table.players, SEAT_WIDTH), np.int8)
        featurize(sights, tables, seats)
        parts = (slice(at, at + CHUNK) for at in range(0, len(sights), CHUNK))
        return np.concatenate([self.forward(tables[part], seats[part])[0] for part in parts])


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)
