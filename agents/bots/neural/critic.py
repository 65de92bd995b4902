"""A trained critic in compiled code. `Network.value_logits` is the same one in torch."""

import threading
from typing import NamedTuple

import numpy as np

from zombi_env.agents.bots.neural.layers import (
    TILE,
    Layout,
    aligned_zeros,
    apply_layer,
    copy_values,
    padded,
)
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import LANES, entry, rule


class CriticLayers(NamedTuple):
    critic: Floats
    value: Floats
    prior: Floats
    split: int  # where the secrets end in the first layer's input


class CriticActivations(NamedTuple):
    """A row for each sample of a tile."""

    joined: Floats  # the secrets, and the policy's hidden layer
    inner: Floats
    value: Floats  # its first entry is the logit of the team's expected score


@rule
def judge(
    layers: CriticLayers,
    secrets: Bytes,
    priors: Floats,
    rows: Ints,
    hidden: Floats,
    out: CriticActivations,
) -> None:
    """Run the critic on these rows of `secrets` and `priors`, and the first rows of `hidden`."""
    for index, row in enumerate(rows):
        copy_values(secrets[row], out.joined[index, : layers.split])
        copy_values(hidden[index], out.joined[index, layers.split :])
    apply_layer(layers.critic, out.joined, out.inner, len(rows), True)
    apply_layer(layers.value, out.inner, out.value, len(rows), False)
    for index, row in enumerate(rows):
        out.value[index, 0] += priors[row] * layers.prior[0, 0, 0] + layers.prior[0, -1, 0]


@entry
def _values_into(
    layers: CriticLayers,
    secrets: Bytes,
    priors: Floats,
    rows: Ints,
    hidden: Floats,
    scratch: CriticActivations,
    values: Floats,
) -> None:
    for first in range(0, len(rows), TILE):
        tile = rows[first : first + TILE]
        judge(layers, secrets, priors, tile, hidden[first:], scratch)
        for index in range(len(tile)):
            values[first + index] = scratch.value[index, 0]


class Critic:
    """It reads the first `secrets` CriticFeatures, and the second result of `forward`."""

    def __init__(self, weights: dict[str, Floats], secrets: int) -> None:
        inputs, width = weights["critic.weight"].shape
        self.layouts = {
            "critic": Layout((secrets, inputs - secrets), (width,)),
            "value": Layout((width,), (1,)),
            "prior": Layout((1,), (1,)),
        }
        packed = {name: layout.pack(name, weights) for name, layout in self.layouts.items()}
        self.layers = CriticLayers(**packed, split=padded(secrets))
        self._scratch: dict[int, CriticActivations] = {}  # by thread

    def activations(self) -> CriticActivations:
        inputs, outputs = self.layouts["critic"]
        widths = padded(*inputs), padded(*outputs), LANES
        return CriticActivations(*aligned_zeros(*((TILE, width) for width in widths)))

    def values(self, secrets: Bytes, hidden: Floats, priors: Floats) -> Floats:
        """Return the expected score of the team to move, for each row."""
        logistic: Floats = (1 + np.tanh(self.outputs(secrets, hidden, priors) / 2)) / 2
        return logistic

    def outputs(self, secrets: Bytes, hidden: Floats, priors: Floats) -> Floats:
        """Return the logits of `values`. Under a user's reward they are the values themselves."""
        rows, values = np.arange(len(secrets)), np.empty(len(secrets), np.float32)
        key = threading.get_ident()
        scratch = self._scratch.get(key) or self._scratch.setdefault(key, self.activations())
        _values_into(self.layers, secrets, priors, rows, hidden, scratch, values)
        return values
