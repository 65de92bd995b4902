"""Policy files."""

import importlib
import os
from pathlib import Path

from zombi_env.agents.bots.neural.policy import Policy, Weights
from zombi_env.agents.bots.neural.tensor_file import read_tensors, write_tensors
from zombi_env.errors import BotError
from zombi_env.rules import ENV_NAME

VERSION = 2  # it added features to the seat network, manners, and users' own networks
NETWORKS = {"seats": ("seat_policy", "SeatPolicy"), "flat": ("flat_policy", "FlatPolicy")}


def write_policy(
    path: str | os.PathLike[str], network: str, weights: Weights, **notes: str
) -> None:
    version = 1 if network == "flat" else VERSION
    write_tensors(path, "policy", version, notes | {"env": ENV_NAME, "network": network}, weights)


def read_policy(path: str | os.PathLike[str]) -> tuple[dict[str, str], Weights]:
    """A policy file's metadata and weights, checked."""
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
    return header, weights


def load_policy(path: str | os.PathLike[str], seed: int | None = None) -> Policy:
    header, weights = read_policy(path)
    if header["network"] == "own":
        raise BotError(
            f"{path} holds a network of your own: name its class, as module:Class@{path}"
        )
    module, name = NETWORKS[header["network"]]
    network: type[Policy] = getattr(
        importlib.import_module(f"zombi_env.agents.bots.neural.{module}"), name
    )
    try:
        return network(weights, seed)
    except (KeyError, ValueError) as error:
        raise BotError(f"the weights of policy {path} do not fit its network: {error}") from None
