"""All that a MaskablePPO run needs to go on, in one safetensors file: its own .zip is a pickle."""

from dataclasses import dataclass
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from zombi_env.agents.bots.neural.flat_policy import FlatPolicy
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.tensor_file import flatten, nest, read_tensors, write_tensors
from zombi_env.errors import ZombiError
from zombi_env.rules import Rules
from zombi_env.train.support.optimisers import optimiser_parts, restore_optimiser

CHECKPOINT = "sb3-checkpoint.safetensors"
KIND, VERSION = "sb3-checkpoint", 1


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    steps: int
    seconds: float
    seed: int  # that the run began with
    parts: dict[str, Weights]  # "policy", "adam.N" for each parameter, and "snapshot.N"

    def restore(self, model: MaskablePPO) -> list[Weights]:
        """Load the weights and the optimiser's state. Return the snapshots, oldest first."""
        policy, model.num_timesteps = model.policy, self.steps
        try:
            policy.load_state_dict({k: torch.tensor(v) for k, v in self.parts["policy"].items()})
            restore_optimiser("adam", policy.optimizer, self.parts)
            count = sum(name.startswith("snapshot.") for name in self.parts)
            snapshots = [self.parts[f"snapshot.{number}"] for number in range(max(count, 1))]
            for snapshot in snapshots:
                FlatPolicy(snapshot)
        except (KeyError, RuntimeError, ValueError) as error:
            raise ZombiError(f"{self.path} does not fit the network: {error!s:.200}") from None
        return snapshots


def write_checkpoint(
    out: Path, rules: Rules, model: MaskablePPO, snapshots: list[Weights], seconds: float, seed: int
) -> None:
    policy = {name: tensor.cpu().numpy() for name, tensor in model.policy.state_dict().items()}
    parts = {"policy": policy, **optimiser_parts("adam", model.policy.optimizer)}
    parts |= {f"snapshot.{number}": weights for number, weights in enumerate(snapshots)}
    header = {"rules": rules.model_dump_json(), "steps": str(model.num_timesteps)}
    header |= {"seconds": str(seconds), "seed": str(seed)}
    write_tensors(out / CHECKPOINT, KIND, VERSION, header, flatten(parts))


def read_checkpoint(out: Path, rules: Rules, seed: int = 0) -> Checkpoint:
    """Read the checkpoint in `out`, for a command with these rules and this seed."""
    path = out / CHECKPOINT
    try:
        header, arrays = read_tensors(path, KIND, VERSION)
        header = {"seconds": "0", "seed": str(seed)} | header  # release 0.1.0 stored neither
        before, steps = dict(Rules.model_validate_json(header["rules"])), int(header["steps"])
        seconds, seed = float(header["seconds"]), int(header["seed"])
        if steps < 0:
            raise ValueError(f"it has taken {steps} steps")
    except (KeyError, ValueError) as error:
        raise ZombiError(f"cannot resume from {path}: {error!s:.300}") from None
    if changed := [f"{name}={before[name]}" for name, value in rules if value != before[name]]:
        raise ZombiError(f"the run in {out} has other rules: {', '.join(changed)}")
    return Checkpoint(path, steps, seconds, seed, nest(arrays))
