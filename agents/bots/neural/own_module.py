"""A user's own torch module: building it, running it, and its state as a policy file holds it."""

import inspect
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.interface.guard import guarding
from zombi_env.compiled import action_count
from zombi_env.errors import BotError
from zombi_env.layout import named, table_size

OWN = "own."  # before each name in the module's state
OWN_JSON = "own-json."  # the same for state that float32 cannot hold; the array has JSON's bytes
_CONTAINERS: dict[str, Any] = {"dict": dict, "list": list, "tuple": tuple}
_DTYPES = {str(each): each for each in vars(torch).values() if isinstance(each, torch.dtype)}
MOST_MEMORY = 4096
Outputs = dict[str, Any]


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
    memory = inspect.signature(module.forward).parameters.get("memory")
    if memory and memory.default is memory.empty and not memory_size(module):
        raise BotError(f"{name}.forward takes a memory, so {name} needs a memory_size")
    module.eval()
    return module


def memory_size(module: nn.Module) -> int:
    """Return the width of a recurrent module's memory, and 0 for any other."""
    size = getattr(module, "memory_size", 0)
    if not isinstance(size, int) or not 0 <= size <= MOST_MEMORY:
        name = type(module).__name__
        raise BotError(f"{name}.memory_size must be from 0 to {MOST_MEMORY:,}, not {size!r:.40}")
    return size


def checked(who: str, given: object, what: str, shape: tuple[int, ...]) -> Tensor:
    """Return what `who` gave if it is a float tensor of this shape, with no NaN or +infinity."""
    if not isinstance(given, Tensor):
        found = "none" if given is None else f"a {type(given).__name__}"
    elif given.shape != shape or not given.is_floating_point():
        found = f"{given.dtype} of shape {tuple(given.shape)}"
    elif not (given < math.inf).all():
        found = "NaN or infinity"
    else:
        return given
    raise BotError(f"{who} gave {found}, and finite {what} of shape {shape} are wanted")


def run_module(module: nn.Module, observations: Tensor, memory: Tensor | None = None) -> Outputs:
    """Return the module's outputs by name. A recurrent one's `memory` is blank by default.

    Raises BotError if its logits or its new memory are bad.
    """
    count, name, size = len(observations), type(module).__name__, memory_size(module)
    with guarding(module):
        if size:
            blank = observations.new_zeros(count, size)
            given = module(named(observations), blank if memory is None else memory)
        else:
            given = module(named(observations))
    outputs = dict(given) if isinstance(given, Mapping) else {"logits": given}
    shape = count, action_count(table_size(observations.shape[1]))
    outputs["logits"] = checked(name, outputs.get("logits"), "logits", shape).clamp_min(-1e4)
    if size:
        checked(name, outputs.get("memory"), 'floats under the key "memory"', (count, size))
    return outputs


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
