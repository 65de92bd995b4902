"""All that a MaskablePPO run needs to go on, in one safetensors file: its own .zip is a pickle."""

from dataclasses import dataclass
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from zombi_env.agents.flat_policy import FlatPolicy
from zombi_env.agents.policy import Weights
from zombi_env.agents.tensor_file import flatten, nest, read_tensors, write_tensors
from zombi_env.errors import ZombiError
from zombi_env.rules import Rules

CHECKPOINT = "sb3-checkpoint.safetensors"
KIND, VERSION = "sb3-checkpoint", 1


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    steps: int
    parts: dict[str, Weights]  # "policy", "adam.N" for each parameter, and "snapshot.N"

    def restore(self, model: MaskablePPO) -> list[Weights]:
        """Load the weights and the optimiser's state. Gives the snapshots, oldest first."""
        policy, model.num_timesteps = model.policy, self.steps
        try:
            policy.load_state_dict(self._tensors("policy"))
            optimiser = policy.optimizer.state_dict()
            for number, parameter in enumerate(policy.parameters() if self.steps else ()):
                state = optimiser["state"][number] = self._tensors(f"adam.{number}")
                shapes = [state[name].shape for name in ("step", "exp_avg", "exp_avg_sq")]
                if shapes != [(), parameter.shape, parameter.shape]:
                    raise ValueError(f"adam.{number} has the wrong shape")
            policy.optimizer.load_state_dict(optimiser)
            count = sum(name.startswith("snapshot.") for name in self.parts)
            snapshots = [self.parts[f"snapshot.{number}"] for number in range(max(count, 1))]
            for snapshot in snapshots:
                FlatPolicy(snapshot)
        except (KeyError, RuntimeError, ValueError) as error:
            raise ZombiError(f"{self.path} does not fit the network: {error!s:.200}") from None
        return snapshots

    def _tensors(self, part: str) -> dict[str, torch.Tensor]:
        return {name: torch.tensor(array) for name, array in self.parts[part].items()}


def write_checkpoint(out: Path, rules: Rules, model: MaskablePPO, snapshots: list[Weights]) -> None:
    adam = model.policy.optimizer.state_dict()["state"]
    tensors = {"policy": model.policy.state_dict()} | {f"adam.{n}": adam[n] for n in adam}
    parts = {
        part: {name: tensor.cpu().numpy() for name, tensor in state.items()}
        for part, state in tensors.items()
    } | {f"snapshot.{number}": weights for number, weights in enumerate(snapshots)}
    header = {"rules": rules.model_dump_json(), "steps": str(model.num_timesteps)}
    write_tensors(out / CHECKPOINT, KIND, VERSION, header, flatten(parts))


def read_checkpoint(out: Path, rules: Rules) -> Checkpoint:
    path = out / CHECKPOINT
    try:
        header, arrays = read_tensors(path, KIND, VERSION)
        before, steps = dict(Rules.model_validate_json(header["rules"])), int(header["steps"])
        if steps < 0:
            raise ValueError(f"it has taken {steps} steps")
    except (KeyError, ValueError) as error:
        raise ZombiError(f"cannot resume from {path}: {error!s:.300}") from None
    if changed := [f"{name}={before[name]}" for name, value in rules if value != before[name]]:
        raise ZombiError(f"the run in {out} has other rules: {', '.join(changed)}")
    return Checkpoint(path, steps, nest(arrays))
