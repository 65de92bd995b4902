"""An optimiser's state as parts of a checkpoint, and stopping a run that has diverged."""

from collections.abc import Iterable

import torch

from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.errors import ZombiError

MOMENTS = {"adam": ("exp_avg", "exp_avg_sq"), "muon": ("momentum_buffer",)}


def stop_if_diverged(what: str, tensors: Iterable[tuple[str, torch.Tensor]]) -> None:
    """Raise a ZombiError that names the first of the tensors that is not finite."""
    for name, tensor in tensors:
        if not tensor.isfinite().all():
            raise ZombiError(
                f"training diverged: NaN or infinity in the {what} of {name}. "
                "Nothing of this update was saved"
            )


def optimiser_parts(kind: str, optimiser: torch.optim.Optimizer) -> dict[str, Weights]:
    """Return the state of each parameter, under a name such as `adam.N` for the Nth."""
    return {
        f"{kind}.{number}": {name: value.float().cpu().numpy() for name, value in state.items()}
        for number, state in optimiser.state_dict()["state"].items()
    }


def restore_optimiser(
    kind: str, optimiser: torch.optim.Optimizer, parts: dict[str, Weights]
) -> None:
    """Load each parameter's state, if it has any yet. Raises KeyError or ValueError on a misfit."""
    saved = optimiser.state_dict()
    for number, parameter in enumerate(optimiser.param_groups[0]["params"]):
        if state := parts.get(f"{kind}.{number}"):
            wanted = dict.fromkeys(MOMENTS[kind], tuple(parameter.shape))
            wanted |= {"step": ()} if kind == "adam" else {}
            if any(state[name].shape != shape for name, shape in wanted.items()):
                raise ValueError(f"{kind}.{number} has the wrong shape")
            saved["state"][number] = {name: torch.tensor(array) for name, array in state.items()}
    optimiser.load_state_dict(saved)
