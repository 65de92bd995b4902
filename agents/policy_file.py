"""Policy files: safetensors with a version in the metadata, so no file can run code."""

import importlib
import os
from pathlib import Path

import numpy as np
import safetensors.numpy

from zombi_env.agents.policy import Policy, Weights
from zombi_env.errors import BotError
from zombi_env.files import check_version, write_atomically
from zombi_env.rules import ENV_NAME

FORMAT, VERSION = "zombi-policy", 1
MAX_BYTES = 256 * 2**20
NETWORKS = {"seats": ("seat_policy", "SeatPolicy"), "flat": ("flat_policy", "FlatPolicy")}


def write_policy(
    path: str | os.PathLike[str], network: str, weights: Weights, **notes: str
) -> None:
    header = {"format": FORMAT, "version": str(VERSION), "env": ENV_NAME, "network": network}
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
    write_atomically(path, safetensors.numpy.save(arrays, notes | header))


def read_policy(path: str | os.PathLike[str]) -> tuple[dict[str, str], Weights]:
    """A policy file's metadata and weights, checked."""
    if Path(path).suffix.lower() == ".zip":
        raise BotError(f"{path} must be converted first: zombi convert {path} policy.safetensors")
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise BotError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        with safetensors.safe_open(path, "numpy") as file:
            header, names = file.metadata() or {}, file.keys()
            if header.get("format") != FORMAT:
                raise BotError(f"its format is {header.get('format')!r:.40}, not {FORMAT!r}")
            version = header.get("version", "")
            number = int(version) if version.isdecimal() and len(version) < 9 else version
            check_version("policy", number, VERSION, BotError)
            weights = {name: file.get_tensor(name) for name in names}
        if header.get("env") != ENV_NAME:
            raise BotError(f"it plays {header.get('env')!r:.40}, and this is {ENV_NAME}")
        if header.get("network") not in NETWORKS:
            raise BotError(f"its network is {header.get('network')!r:.40}, not seats or flat")
        for name, array in weights.items():
            if array.dtype != np.float32 or not np.isfinite(array).all():
                raise BotError(f"its weights {name!r:.40} are not finite float32 numbers")
    except OSError as error:
        raise BotError(f"cannot read policy {path}: {error.strerror or error}") from None
    except (safetensors.SafetensorError, TypeError) as error:
        raise BotError(f"policy {path} is damaged, or is not a safetensors file: {error}") from None
    except BotError as error:
        raise BotError(f"cannot use policy {path}: {error}") from None
    return header, weights


def load_policy(path: str | os.PathLike[str], seed: int | None = None) -> Policy:
    header, weights = read_policy(path)
    module, name = NETWORKS[header["network"]]
    network: type[Policy] = getattr(importlib.import_module(f"zombi_env.agents.{module}"), name)
    try:
        return network(weights, seed)
    except (KeyError, ValueError) as error:
        raise BotError(f"the weights of policy {path} do not fit its network: {error}") from None
