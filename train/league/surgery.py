"""Changes to a seat network's weights, before it is trained on."""

import operator

import numpy as np

from zombi_env.agents.bots.neural.features import TableFeatures
from zombi_env.agents.bots.neural.policy import MANNERS, Weights
from zombi_env.agents.bots.neural.seat_policy import UNSEATED, Shape
from zombi_env.arrays import Ints
from zombi_env.errors import ZombiError


def _runs(*pairs: tuple[int, int]) -> Ints:
    """The places of several runs, each a start and a length."""
    return np.concatenate([start + np.arange(length) for start, length in pairs])


def grown(small: Weights, fresh: Weights) -> Weights:
    """`small` in the shape of `fresh`. It plays as before, since no old unit reads a new one."""
    old, new = Shape.of(small), Shape.of(fresh)
    if any(map(operator.gt, old, new)):
        raise ZombiError(f"network.grow cannot narrow the widths {old[:3]} to {new[:3]}")
    pools = ((new.table_inputs + pool * new.seat, old.seat) for pool in range(3))
    rows = {"trunk": _runs((0, old.table_inputs), *pools)}
    columns = {"heads": _runs((0, old.seat), (new.seat, UNSEATED))}
    weights = {name: array.copy() for name, array in fresh.items()}
    weights["prior.weight"] *= "value.bias" not in small
    for name in (*old.layers(), "critic", "value", "prior"):
        if (block := small.get(f"{name}.weight")) is None:
            continue
        weight, into = weights[f"{name}.weight"], columns.get(name, np.arange(block.shape[1]))
        weight[:, slice(None) if name == "heads" else into] = 0
        weight[np.ix_(rows.get(name, np.arange(len(block))), into)] = block
        weights[f"{name}.bias"][into] = small[f"{name}.bias"]
    return weights


def as_defector(weights: Weights) -> Weights:
    """Without manners. It never learned what they forbid, so it plays as its defectors did."""
    if MANNERS not in weights:
        return weights
    freed = {name: array for name, array in weights.items() if name != MANNERS}
    if "trunk.bias" in freed:
        told = freed["trunk.weight"][vars(TableFeatures)["defector"].offset]
        freed["trunk.bias"] = freed["trunk.bias"] + told
    return freed
