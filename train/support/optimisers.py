"""Muon, an optimiser's state as parts of a checkpoint, and stopping a run that has diverged."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

import torch

from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.errors import ZombiError

MOMENTS = {"adam": ("exp_avg", "exp_avg_sq"), "muon": ("momentum_buffer",)}


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, made nearly orthogonal (Jordan et al. 2024), at the size of Adam's steps.

    torch.optim.Muon always multiplies in bf16, which most processors have to emulate.
    """

    MOMENTUM, DECAY = 0.9, 0.01
    QUINTIC = 3.4445, -4.775, 2.0315  # five rounds of it take each singular value near 1

    def __init__(self, matrices: Iterable[torch.Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    def step(self, closure: Any = None, pool: Executor | None = None) -> Any:
        """With a `pool`, the matrices are stepped side by side."""
        return list((pool.map if pool else map)(self._step_matrix, self.param_groups[0]["params"]))

    @torch.no_grad()
    def _step_matrix(self, matrix: Any) -> None:
        rate = self.param_groups[0]["lr"]
        mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
        mean.lerp_(matrix.grad, 1 - self.MOMENTUM)
        step = self._orthogonalised(matrix.grad.lerp(mean, self.MOMENTUM))
        matrix.mul_(1 - rate * self.DECAY)
        matrix.sub_(step, alpha=0.2 * rate * max(matrix.shape) ** 0.5)

    def _orthogonalised(self, matrix: torch.Tensor) -> torch.Tensor:
        """The Newton-Schulz iteration, on whichever side has the smaller Gram matrix."""
        if len(matrix) > matrix.shape[1]:
            return self._orthogonalised(matrix.T).T
        (a, b, c), wide = self.QUINTIC, matrix / torch.linalg.norm(matrix).clamp(min=1e-7)
        for _ in range(5):
            gram = wide @ wide.T
            wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
        return torch.as_tensor(wide)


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
