"""Adam's state as parts of a checkpoint: `adam.N` for the Nth parameter."""

import torch

from zombi_env.agents.neural.policy import Weights


def adam_parts(optimiser: torch.optim.Optimizer) -> dict[str, Weights]:
    return {
        f"adam.{number}": {name: value.cpu().numpy() for name, value in state.items()}
        for number, state in optimiser.state_dict()["state"].items()
    }


def restore_adam(optimiser: torch.optim.Optimizer, parts: dict[str, Weights], whole: bool) -> None:
    """Raises KeyError or ValueError on a misfit. Unless `whole`, a parameter may have no state."""
    saved = optimiser.state_dict()
    for number, parameter in enumerate(optimiser.param_groups[0]["params"]):
        if whole or f"adam.{number}" in parts:
            state = parts[f"adam.{number}"]
            shapes = [state[name].shape for name in ("step", "exp_avg", "exp_avg_sq")]
            if shapes != [(), parameter.shape, parameter.shape]:
                raise ValueError(f"adam.{number} has the wrong shape")
            saved["state"][number] = {name: torch.tensor(array) for name, array in state.items()}
    optimiser.load_state_dict(saved)
