"""`zombi convert`: a MaskablePPO .zip as a policy file, with none of its pickled objects loaded.

Beside each pickle in the .zip's `data`, SB3 writes the object's attributes as text. That text is
all we read of it. The tensors come through torch's weights-only reader, which runs no code.
"""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

from zombi_env.agents.bots.neural.flat_policy import ACTIVATIONS, FlatPolicy, Inputs, flat_weights
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.policy_file import write_policy
from zombi_env.arrays import Floats
from zombi_env.compiled import action_count, observation_size
from zombi_env.errors import BotError, printable

MAX_ZIP_BYTES = 2**30  # it also holds the optimiser's state, twice the size of the weights
MAX_WEIGHT_BYTES = 250 * 2**20
MAX_DATA_BYTES = 64 * 2**20
POLICIES = ("MaskableActorCriticPolicy", "MaskableMultiInputActorCriticPolicy")
EXTRACTORS = ("FlattenExtractor", "CombinedExtractor")
LAYER = re.compile(r"(mlp_extractor\.(policy|value)_net\.\d*[02468]|action_net|value_net)\.\w+")
BOX = re.compile(
    r"'(\w{1,40})': Box\((?:-1|0)\.?0?, (?:127|1)\.?0?, \((\d{1,4}),\), (?:int8|float32)\)"
)


def convert(
    model: Annotated[Path, typer.Argument(help="A .zip that MaskablePPO saved.")],
    out: Annotated[Path, typer.Argument(help="The policy file to write, such as my.safetensors.")],
) -> None:
    """Turn a MaskablePPO .zip into a policy file, which works wherever a bot does."""
    if out.exists():
        raise BotError(f"{out} already exists: choose another name, or remove it")
    if out.suffix.lower() == ".zip":
        raise BotError(f"{out} would not be a .zip: name it {out.stem}.safetensors")
    try:
        weights = _policy_weights(*_unpack(model))
    except OSError as error:
        raise BotError(f"cannot read {model}: {error.strerror or error}") from None
    except ValueError as error:
        raise BotError(f"cannot convert {model}: {error}") from None
    write_policy(out, "flat", weights, algo="sb3")
    print(f"Wrote {printable(out)}, a policy for {weights['players'].item():g} players.")


def actor_layers(state: Weights) -> list[tuple[Floats, Floats]]:
    """The weight and bias of each layer from a MaskablePPO policy's input to its logits."""
    hidden = sum(bool(re.match(r"mlp_extractor\.policy_net\..*weight", name)) for name in state)
    names = [*(f"mlp_extractor.policy_net.{2 * number}" for number in range(hidden)), "action_net"]
    try:
        return [(state[f"{name}.weight"], state[f"{name}.bias"]) for name in names]
    except KeyError as error:
        raise ValueError(f"its network has no {error}") from None


def _unpack(path: Path) -> tuple[dict[str, Any], Weights]:
    """Return the .zip's description of the model, and its policy's tensors."""
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_ZIP_BYTES:,} bytes")
    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(_read_zip_member(archive, "data", MAX_DATA_BYTES))
            tensors = io.BytesIO(_read_zip_member(archive, "policy.pth", MAX_WEIGHT_BYTES))
        with zipfile.ZipFile(tensors) as archive:
            _check_size("policy.pth", sum(each.file_size for each in archive.infolist()))
    except (zipfile.BadZipFile, zlib.error, json.JSONDecodeError, EOFError, RuntimeError) as error:
        raise ValueError(f"it is damaged, or is not a model's .zip ({error!s:.100})") from None
    if not isinstance(data, dict):
        raise ValueError("its data is not a model's")
    tensors.seek(0)
    return data, _read_plain_tensors(tensors)


def _read_zip_member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it has no {name}, so Stable-Baselines3 did not save it")
    _check_size(name, archive.getinfo(name).file_size, limit)
    with archive.open(name) as file:
        return file.read(limit)


def _check_size(name: str, size: int, limit: int = MAX_WEIGHT_BYTES) -> None:
    if size > limit:
        raise ValueError(f"its {name} unpacks to more than the limit of {limit:,} bytes")


def _read_plain_tensors(file: io.BytesIO) -> Weights:
    """Read a torch state dict as finite float32 arrays, without running any code in it."""
    try:
        state = torch.load(file, map_location="cpu", weights_only=True)
        size = sum(4 * tensor.numel() for tensor in state.values())
        if size <= MAX_WEIGHT_BYTES:  # a tensor can be far larger than what is stored of it
            arrays = {str(name): tensor.detach().float().numpy() for name, tensor in state.items()}
    except Exception:  # torch's own message advises turning its guard off
        raise ValueError("its policy.pth is damaged, or holds more than plain tensors") from None
    _check_size("policy.pth", size)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("some of its weights are not finite, so its training diverged")
    return arrays


def _described(data: dict[str, Any], entry: str, attribute: str) -> str:
    """The text that SB3 wrote for one attribute of a pickled entry, or "" if there is none."""
    described = data.get(entry)
    return str(described.get(attribute, "")) if isinstance(described, dict) else ""


def _library_class(data: dict[str, Any], option: str, home: str, default: str) -> str:
    """The class that one of `policy_kwargs` names; in full unless it comes from `home`."""
    name = _described(data, "policy_kwargs", option).removeprefix("<class '").removesuffix("'>")
    return name.removeprefix(f"{home}.") if name else default


def _policy_weights(data: dict[str, Any], state: Weights) -> Weights:
    """Check that the model is a default MaskablePPO network, and return a flat policy's arrays."""
    module = _described(data, "policy_class", "__module__")
    maker = (
        _described(data, "policy_class", "__init__").removeprefix("<function ").partition(".")[0]
    )
    if module != "sb3_contrib.common.maskable.policies" or maker not in POLICIES:
        raise ValueError(
            f"its policy comes from {module!r:.80}, "
            "and only MaskablePPO's own MlpPolicy and MultiInputPolicy convert"
        )
    home = "stable_baselines3.common.torch_layers"
    extractor = _library_class(data, "features_extractor_class", home, EXTRACTORS[0])
    if extractor not in EXTRACTORS:
        raise ValueError(f"its features extractor is {extractor!r:.80}, not the default")
    activation = _library_class(data, "activation_fn", "torch.nn.modules.activation", "Tanh")
    if activation.lower() not in ACTIVATIONS:
        raise ValueError(f"its activation is {activation!r:.80}, and only Tanh and ReLU convert")
    if data.get("_last_original_obs") is not None:
        raise ValueError("it was trained under VecNormalize, whose statistics the .zip lacks")
    if strange := [name for name in state if not LAYER.fullmatch(name)]:
        raise ValueError(f"its network has a part that the default one lacks: {strange[0]!r:.80}")
    weights = flat_weights(_input_columns(data), actor_layers(state), activation.lower())
    FlatPolicy(weights)  # refuses layers that do not fit each other
    return weights


def _input_columns(data: dict[str, Any]) -> Inputs:
    """The columns that the network was given, in its own order."""
    tables = {str(action_count(players)): players for players in range(6, 17)}
    players = tables.get(_described(data, "action_space", "n"))
    if players is None:
        raise ValueError("its actions are not those of any zombi-env table")
    size = observation_size(players)
    known = {
        ("observation", str(size)): range(size),
        ("action_mask", str(action_count(players))): range(size, size + action_count(players)),
    }
    if described := _described(data, "observation_space", "spaces"):
        parts = BOX.findall(described[:1000])
        fits = 0 < len(parts) == described.count("':")
    else:
        parts = [("observation", _described(data, "observation_space", "_shape").strip("[]"))]
        dtype, *bounds = (
            _described(data, "observation_space", n) for n in ("dtype", "low", "high")
        )
        ends = [set(bound.strip("[]").split()) - {"..."} for bound in bounds]
        fits = dtype == "int8" or (dtype == "float32" and ends == [{"-1."}, {"127."}])
    if not fits or any(part not in known for part in parts):
        raise ValueError(
            f"its observations are not the {size} whole numbers of a table of {players}: "
            "a wrapper or another environment made them"
        )
    counts = [(column, 1) for part in parts for column in known[part]]
    return Inputs(players, np.array(counts, np.float32), np.zeros((0, 2), np.float32))
