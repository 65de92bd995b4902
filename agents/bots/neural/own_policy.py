"""A user's own torch module as a policy. It alone of the policies needs torch."""

import functools
import inspect
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.bots.neural.featurize import features_of
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Policy, Weights
from zombi_env.agents.bots.neural.policy_file import load_policy
from zombi_env.agents.interface.guard import guarding
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import action_count
from zombi_env.errors import BotError
from zombi_env.layout import observation_dtype, observe_sights, table_size

OWN = "own."  # before each name in the module's state
OWN_JSON = "own-json."  # the same for state that float32 cannot hold; the array has JSON's bytes
_CONTAINERS: dict[str, Any] = {"dict": dict, "list": list, "tuple": tuple}
_DTYPES = {str(each): each for each in vars(torch).values() if isinstance(each, torch.dtype)}


class Named(Mapping[str, Any]):
    """A part of a batch of observations, as `zombi_env.named` names it, in float32 tensors.

    `tensor` is the whole part, with its features along the last axis.
    """

    def __init__(self, tensor: Tensor, layout: np.dtype[np.void]) -> None:
        self.tensor = tensor
        self._fields: Mapping[str, Any] = layout.fields or {}

    def __getitem__(self, name: str) -> Any:
        kind, start = self._fields[name][:2]
        part = self.tensor[..., start : start + kind.itemsize]
        if kind.base.names:
            return Named(torch.unflatten(part, -1, (*kind.shape, -1)), kind.base)
        return torch.unflatten(part, -1, kind.shape) if kind.shape else part[..., 0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


def takes_players(kind: Any) -> bool:
    return "players" in inspect.signature(kind).parameters


def build_module(kind: Any, players: int) -> nn.Module:
    """Instantiate a user's class, in eval() mode."""
    name = getattr(kind, "__name__", repr(kind))
    try:
        module = kind(players=players) if takes_players(kind) else kind()
    except Exception as error:
        raise BotError(f"cannot build {name}: {type(error).__name__}: {error}") from error
    if not isinstance(module, nn.Module):
        raise BotError(f"{name} gave a {type(module).__name__}, and a torch.nn.Module is wanted")
    module.eval()
    return module


def run_module(module: nn.Module, observations: Tensor) -> Tensor:
    """Return the module's logits for a batch of observations. Raises BotError if they are bad."""
    players = table_size(observations.shape[1])
    with guarding(module):
        logits = module(Named(observations, observation_dtype(players)))
    wanted = len(observations), action_count(players)
    if not isinstance(logits, Tensor):
        given = f"a {type(logits).__name__}"
    elif logits.shape != wanted or not logits.is_floating_point():
        given = f"{logits.dtype} of shape {tuple(logits.shape)}"
    elif not (logits < math.inf).all():
        given = "NaN or infinity"
    else:
        return logits.clamp_min(-1e4)
    raise BotError(
        f"{type(module).__name__} gave {given}, and finite logits of shape {wanted} are wanted"
    )


def _to_json(value: Any) -> Any:
    """Turn tensors and containers into lists that begin with their type, so that JSON keeps it."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, Tensor):
        return [str(value.dtype), value.tolist()]
    for name, container in _CONTAINERS.items():
        if isinstance(value, container):
            return [name, *map(_to_json, value.items() if container is dict else value)]
    raise TypeError(
        f"a file cannot hold the {type(value).__name__} in its extra state. "
        "Use tensors, numbers, strings, lists, tuples and dicts"
    )


def _from_json(value: Any) -> Any:
    """The inverse of `_to_json`."""
    if not isinstance(value, list):
        return value
    name, *items = value
    if name in _DTYPES:
        return torch.tensor(items[0], dtype=_DTYPES[name])
    return _CONTAINERS[name](map(_from_json, items))


def _needs_json(name: str, value: Any) -> bool:
    """Whether this is extra state, or a buffer that finite float32 numbers would not restore."""
    if name.endswith("_extra_state") or not isinstance(value, Tensor):
        return True
    floats = value.float()
    exact = floats.isfinite().all() and floats.to(value.dtype).equal(value)
    return not exact and not isinstance(value, nn.Parameter)


def export_module(module: nn.Module) -> Weights:
    """Return a copy of the module's whole state, as a policy file holds it."""
    weights: Weights = {}
    with guarding(module):
        for name, value in module.state_dict(keep_vars=True).items():
            if _needs_json(name, value):
                text = json.dumps(_to_json(value)).encode()
                weights[OWN_JSON + name] = np.frombuffer(text, np.uint8).astype(np.float32)
            else:
                weights[OWN + name] = value.detach().float().cpu().numpy().copy()
    return weights


def restore_module(kind: Any, players: int, weights: Weights) -> nn.Module:
    """The inverse of `export_module`. Raises ValueError if the weights do not fit the class."""
    with torch.random.fork_rng(devices=[]):
        # Random tensors outside the module's state must be the same in learning and in play.
        torch.default_generator.manual_seed(0)
        module, state = build_module(kind, players), {}
    try:
        for name, array in weights.items():
            if name.startswith(OWN):
                state[name.removeprefix(OWN)] = torch.tensor(array)
            elif name.startswith(OWN_JSON):
                text = array.astype(np.uint8).tobytes()
                state[name.removeprefix(OWN_JSON)] = _from_json(json.loads(text))
        module.load_state_dict(state)
    except Exception as error:  # the module's own set_extra_state may raise anything
        raise ValueError(" ".join(f"{type(error).__name__}: {error}".split())[:300]) from None
    return module


class OwnPolicy(LeaguePolicy):
    network = "own"

    def __init__(self, kind: Any, weights: Weights, seed: int | None = None) -> None:
        super().__init__(weights, seed)
        self._players = int(weights["players"].item())
        self._module = restore_module(kind, self._players, weights)
        self._one_size = takes_players(kind)

    @property
    def critic_inputs(self) -> int:
        return int(self.weights["critic_inputs"].item())

    def _logits_of_observations(self, observations: Bytes) -> Floats:
        if self._one_size and (players := table_size(observations.shape[1])) != self._players:
            raise BotError(
                f"this policy is for {self._players} players, and cannot play with {players}"
            )
        with torch.no_grad():
            inputs = torch.from_numpy(observations.astype(np.float32))
            return run_module(self._module, inputs).float().numpy()

    def logits(self, sights: Bytes) -> Floats:
        return self._logits_of_observations(observe_sights(sights)[0])

    def encode(self, sights: Bytes) -> tuple[Bytes, Bytes]:
        return features_of(sights)[0], observe_sights(sights)[0]

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Floats, Floats]:
        return self._logits_of_observations(rest), tables.astype(np.float32)


def read_own_policy(kind: Any, path: Path, seed: int | None) -> Policy:
    return load_policy(path, seed, functools.partial(OwnPolicy, kind))
