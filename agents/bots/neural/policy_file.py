"""Reading and writing policy files."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from zombi_env.agents.bots.neural.flat_policy import FlatPolicy
from zombi_env.agents.bots.neural.policy import Policy, Weights, option_values
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.neural.tensor_file import read_tensors, write_tensors
from zombi_env.errors import BotError, explain
from zombi_env.rules import ENV_NAME, Rules

VERSION = 2
Builder = Callable[[Weights, int | None], Policy]
NETWORKS: dict[str, Builder] = {"seats": SeatPolicy, "flat": FlatPolicy}


def write_policy(
    path: str | os.PathLike[str],
    network: str,
    weights: Weights,
    trained_on: Sequence[Rules] = (),
    **notes: str,
) -> None:
    """Write a policy file, whose metadata has the rules of its training and these notes."""
    if trained_on:
        notes["trained_rules"] = json.dumps(option_values(trained_on))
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
        if "rules" in header:  # where the MaskablePPO recipe of release 0.1.0 stored them
            stored = Rules.model_validate_json(header.pop("rules"))
            header["trained_rules"] = json.dumps(option_values([stored]))
        TypeAdapter(dict[str, list[str]]).validate_json(header.get("trained_rules", "{}"))
    except ValidationError as error:
        raise BotError(f"cannot read the rules of policy {path}: {explain(error)}") from None
    except ValueError as error:
        raise BotError(f"cannot read policy {path}: {error}") from None
    return header, upgrade(weights)


def load_policy(
    path: str | os.PathLike[str], seed: int | None = None, own: Builder | None = None
) -> Policy:
    """Read a policy file as a bot. A file of a user's network needs `own`, which builds that."""
    header, weights = read_policy(path)
    if own and header["network"] != "own":
        raise BotError(f"{path} holds one of our networks: name the file alone")
    if not (build := own or NETWORKS.get(header["network"])):
        raise BotError(
            f"{path} holds a network of your own: name its class, as module:Class@{path}"
        )
    try:
        policy = build(weights, seed)
    except (KeyError, ValueError) as error:
        wanted = "the class" if own else "its network"
        raise BotError(f"the weights of policy {path} do not fit {wanted}: {error}") from None
    policy.trained_rules = json.loads(header.get("trained_rules", "{}"))
    return policy
