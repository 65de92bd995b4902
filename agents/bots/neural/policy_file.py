"""Reading and writing policy files."""

import os
from pathlib import Path

import numpy as np

from zombi_env.agents.bots.neural.flat_policy import FlatPolicy
from zombi_env.agents.bots.neural.policy import Policy, Weights
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.neural.tensor_file import read_tensors, write_tensors
from zombi_env.errors import BotError
from zombi_env.rules import ENV_NAME

VERSION = 2
NETWORKS = {"seats": SeatPolicy, "flat": FlatPolicy}


def write_policy(
    path: str | os.PathLike[str], network: str, weights: Weights, **notes: str
) -> None:
    write_tensors(path, "policy", VERSION, notes | {"env": ENV_NAME, "network": network}, weights)


def upgrade(weights: Weights) -> Weights:
    """Add the arrays that an older release did not write, with the values that it assumed."""
    absent: dict[str, object] = {}
    if "value.bias" in weights:  # version 1's critic had no prior
        absent |= {"prior.weight": [[0]], "prior.bias": [0]}
    if "value.bias" in weights and "players" in weights:  # the critic of a user's network
        absent["critic_inputs"] = [32]
    return {name: np.array(value, np.float32) for name, value in absent.items()} | weights


def read_policy(path: str | os.PathLike[str]) -> tuple[dict[str, str], Weights]:
    """Return a policy file's metadata, and its weights in today's layout. Raises BotError."""
    if Path(path).suffix.lower() == ".zip":
        raise BotError(f"{path} must be converted first: zombi convert {path} policy.safetensors")
    if (inside := Path(path) / "policy.safetensors").is_file():
        raise BotError(f"{path} is a run's folder; its policy is {inside}")
    try:
        header, weights = read_tensors(path, "policy", VERSION)
        if header.get("env") != ENV_NAME:
            raise ValueError(f"it plays {header.get('env')!r:.40}, and this is {ENV_NAME}")
        if header.get("network") not in (*NETWORKS, "own"):
            raise ValueError(f"its network is {header.get('network')!r:.40}, not seats or flat")
    except ValueError as error:
        raise BotError(f"cannot read policy {path}: {error}") from None
    return header, upgrade(weights)


def load_policy(path: str | os.PathLike[str], seed: int | None = None) -> Policy:
    header, weights = read_policy(path)
    if header["network"] == "own":
        raise BotError(
            f"{path} holds a network of your own: name its class, as module:Class@{path}"
        )
    try:
        policy: Policy = NETWORKS[header["network"]](weights, seed)
    except (KeyError, ValueError) as error:
        raise BotError(f"the weights of policy {path} do not fit its network: {error}") from None
    return policy
