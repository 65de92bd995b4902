"""The seat network in compiled code. train/league/network.py is the same network in torch."""

import threading
from typing import NamedTuple, Self

import numpy as np

from zombi_env.agents.bots.neural.critic_features import CRITIC_WIDTH
from zombi_env.agents.bots.neural.features import SEAT_WIDTH, TABLE_WIDTH, SeatFeatures
from zombi_env.agents.bots.neural.featurize import features_of
from zombi_env.agents.bots.neural.layers import (
    TILE,
    Layout,
    add_to,
    aligned_zeros,
    apply_layer,
    copy_values,
    padded,
)
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.interface.bot import ACTIONS
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    LANES,
    MAX_PLAYERS,
    Action,
    clear_bytes,
    dot_lanes,
    entry,
    load_lanes,
    rule,
)

PLAIN = int(Action.SEAT)  # actions that name no seat and spend nothing
UNSEATED = ACTIONS - MAX_PLAYERS
ME, TEAMMATE = (vars(SeatFeatures)[name].offset for name in ("me", "teammate"))
CRITIC_UNITS = 32  # for a policy file that has no critic
POOL_SCALES = 1.0, 1 / 3, 1 / 6  # a seat's weight in the pools of oneself, one's team, the others


class Shape(NamedTuple):
    """The widths of the layers, and how many of each kind of feature the network reads."""

    seat: int
    trunk: int
    hidden: int
    critic: int = CRITIC_UNITS
    seat_inputs: int = SEAT_WIDTH
    table_inputs: int = TABLE_WIDTH
    critic_inputs: int = CRITIC_WIDTH

    @classmethod
    def of(cls, weights: Weights) -> Self:
        """Read the shape from the weights, which may be older than the last features added."""
        rows = {name: len(np.atleast_1d(array)) for name, array in weights.items()}
        seat, trunk, hidden = rows["seat.bias"], rows["trunk.bias"], rows["thought.bias"]
        secrets = rows.get("critic.weight", CRITIC_WIDTH + hidden) - hidden
        inputs = rows["seat.weight"], rows["trunk.weight"] - 3 * seat, secrets
        known = SEAT_WIDTH, TABLE_WIDTH, CRITIC_WIDTH
        if not all(0 < count <= most for count, most in zip(inputs, known, strict=True)):
            raise ValueError(f"it reads {inputs} features, and this release has {known}")
        return cls(seat, trunk, hidden, rows.get("critic.bias", CRITIC_UNITS), *inputs)

    def layouts(self) -> dict[str, Layout]:
        """The policy's layers, by their names in a policy file."""
        return {
            "seat": Layout((self.seat_inputs,), (self.seat,)),
            "trunk": Layout((self.table_inputs, *[self.seat] * 3), (self.trunk,)),
            "thought": Layout((self.trunk,), (self.hidden,)),
            "heads": Layout((self.hidden,), (self.seat, UNSEATED)),
        }


class Layers(NamedTuple):
    seat: Floats
    trunk: Floats
    thought: Floats
    heads: Floats


class Activations(NamedTuple):
    """A row for each sample of a tile, or in the first two for each of its seats."""

    features: Floats
    each: Floats
    joined: Floats  # the table's features, and the three pools
    inner: Floats
    hidden: Floats
    heads: Floats  # the pointer's query, and the logits of the actions that name no seat


@rule
def pool_of(features: Bytes) -> int:
    """The pool of a seat, beside the first, which holds oneself."""
    return 1 if features[TEAMMATE] else 2


@rule
def think(
    layers: Layers, tables: Bytes, seats: Bytes, rows: Ints, out: Activations, logits: Floats
) -> None:
    """Run the network on a tile of these rows. In each, the sample's own seat is the first."""
    count, players, width = len(rows), seats.shape[1], out.each.shape[1]
    pools = out.joined.shape[1] - 3 * width
    clear_bytes(out.joined, out.joined.nbytes)
    for index, row in enumerate(rows):
        copy_values(tables[row], out.joined[index, :pools])
        for seat in range(players):
            copy_values(seats[row, seat], out.features[index * players + seat])
    apply_layer(layers.seat, out.features, out.each, count * players, True)

    for index, row in enumerate(rows):
        joined, each = out.joined[index], out.each[index * players :]
        add_to(joined, pools, POOL_SCALES[0], each[0])
        for seat in range(players):
            pool = pool_of(seats[row, seat])
            add_to(joined, pools + pool * width, POOL_SCALES[pool], each[seat])
    apply_layer(layers.trunk, out.joined, out.inner, count, True)
    apply_layer(layers.thought, out.inner, out.hidden, count, True)
    apply_layer(layers.heads, out.hidden, out.heads, count, False)

    for index in range(count):
        heads, each = out.heads[index], out.each[index * players :]
        copy_values(heads[width:], logits[index, :PLAIN])
        copy_values(heads[width + PLAIN :], logits[index, PLAIN + players :])
        for seat in range(players):
            pointed = 0.0
            for at in range(0, width, LANES):
                pointed += dot_lanes(load_lanes(each[seat], at), load_lanes(heads, at))
            logits[index, PLAIN + seat] = pointed


@entry
def _forward_into(
    layers: Layers,
    tables: Bytes,
    seats: Bytes,
    rows: Ints,
    scratch: Activations,
    logits: Floats,
    hidden: Floats,
) -> None:
    for first in range(0, len(rows), TILE):
        tile = rows[first : first + TILE]
        think(layers, tables, seats, tile, scratch, logits[first:])
        for index in range(len(tile)):
            copy_values(scratch.hidden[index], hidden[first + index])


class SeatPolicy(LeaguePolicy):
    """Each seat is encoded alike and pooled. A pointer head scores the actions that name seats."""

    network = "seats"

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        super().__init__(weights, seed)
        self.shape = Shape.of(weights)
        self.layouts = self.shape.layouts()
        self.layers = Layers(*(each.pack(name, weights) for name, each in self.layouts.items()))
        seat, trunk, _, heads = self.layouts.values()
        self._widths = [padded(*parts) for parts in (*seat, *trunk, *heads)]
        self._scratch: dict[tuple[int, int], Activations] = {}  # by thread and table size

    @property
    def critic_inputs(self) -> int:
        return self.shape.critic_inputs

    def activations(self, players: int) -> Activations:
        shapes = zip([TILE * players] * 2 + [TILE] * 4, self._widths, strict=True)
        return Activations(*aligned_zeros(*shapes))

    def encode(self, sights: Bytes) -> tuple[Bytes, Bytes]:
        return features_of(sights)

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Floats, Floats]:
        count, players, _ = rest.shape
        logits = np.empty((count, players + UNSEATED), np.float32)
        hidden = np.empty((count, self.shape.hidden), np.float32)
        key = threading.get_ident(), players
        scratch = self._scratch.get(key) or self._scratch.setdefault(key, self.activations(players))
        _forward_into(self.layers, tables, rest, np.arange(count), scratch, logits, hidden)
        return logits, hidden

    def logits(self, sights: Bytes) -> Floats:
        return self.forward(*features_of(sights))[0]
