"""Changes to a seat network's weights, before it is trained on."""

import operator

import numpy as np

from zombi_env.agents.bots.neural.features import DEFECTOR_COLUMN
from zombi_env.agents.bots.neural.policy import MANNERS, Weights
from zombi_env.agents.bots.neural.seat_policy import UNSEATED, Shape
from zombi_env.arrays import Ints
from zombi_env.errors import ZombiError


def _indices(*pairs: tuple[int, int]) -> Ints:
    """The indices in several ranges, each given as a start and a length."""
    return np.concatenate([start + np.arange(length) for start, length in pairs])


def grown(small: Weights, fresh: Weights) -> Weights:
    """Copy `small` into the wider `fresh`. It plays as before, as no old unit reads a new one."""
    old, new = Shape.of(small), Shape.of(fresh)
    if any(map(operator.gt, old, new)):
        raise ZombiError(f"network.grow cannot narrow the widths {old[:4]} to {new[:4]}")
    pools = ((new.table_inputs + pool * new.seat, old.seat) for pool in range(3))
    rows = {"trunk": _indices((0, old.table_inputs), *pools)}
    rows["critic"] = _indices((0, old.critic_inputs), (new.critic_inputs, old.hidden))
    columns = {"heads": _indices((0, old.seat), (new.seat, UNSEATED))}
    weights = {name: array.copy() for name, array in fresh.items()}
    for name in (*old.layouts(), "critic", "value", "prior"):
        if (block := small.get(f"{name}.weight")) is None:
            continue
        weight, into = weights[f"{name}.weight"], columns.get(name, np.arange(block.shape[1]))
        weight[:, slice(None) if name == "heads" else into] = 0
        weight[np.ix_(rows.get(name, np.arange(len(block))), into)] = block
        weights[f"{name}.bias"][into] = small[f"{name}.bias"]
    return weights


def as_defector(weights: Weights) -> Weights:
    """Drop a policy's manners, and fix its defector input at 1: only defectors trained without."""
    if MANNERS not in weights:
        return weights
    freed = {name: array for name, array in weights.items() if name != MANNERS}
    if "trunk.bias" in freed:
        freed["trunk.bias"] = freed["trunk.bias"] + freed["trunk.weight"][DEFECTOR_COLUMN]
    return freed
