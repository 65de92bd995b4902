"""The processes of a run under torchrun. Each plays its own games, and all share gradients."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Self

import torch
import torch.distributed as dist
from torch import Tensor

from zombi_env.errors import ZombiError


def _exchange(collective: Callable[..., Any], *arguments: Any) -> None:
    """Run a torch.distributed operation, and report a lost process in one line."""
    try:
        collective(*arguments)
    except RuntimeError as error:
        cause = " ".join(str(error).split())[:200]
        raise ZombiError(f"lost another process of this run: {cause}") from None


class ProcessGroup:
    """One process, unless it is entered under torchrun."""

    rank, count = 0, 1
    neighbours = 1  # the processes on this machine

    def __enter__(self) -> Self:
        if os.environ.get("WORLD_SIZE", "1") not in ("", "1"):
            needed = "RANK", "MASTER_ADDR", "MASTER_PORT"
            if lacking := [name for name in needed if not os.environ.get(name)]:
                raise ZombiError(
                    f"WORLD_SIZE is set, and {lacking[0]} is not: start the run with torchrun, "
                    "or unset WORLD_SIZE"
                )
            self.neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
            dist.init_process_group("gloo")  # the network is too small to gain from NCCL
            self.rank, self.count = dist.get_rank(), dist.get_world_size()
        return self

    def __exit__(self, *_: object) -> None:
        if self.count > 1:
            dist.destroy_process_group()

    def all_sum(self, *numbers: float) -> list[float]:
        """Each number summed over the processes."""
        sums = torch.tensor(numbers, dtype=torch.float64)
        if self.count > 1:
            _exchange(dist.all_reduce, sums)
        return sums.tolist()

    def broadcast(self, data: bytes = b"") -> bytes:
        """Return the first process's `data` in every process."""
        (size,) = self.all_sum(0 if self.rank else len(data))
        if self.count == 1 or not size:
            return data
        buffer = torch.frombuffer(bytearray(int(size) if self.rank else data), dtype=torch.uint8)
        _exchange(dist.broadcast, buffer, 0)
        return buffer.numpy().tobytes()

    def average(self, own: Sequence[Tensor]) -> Sequence[Tensor]:
        """Each tensor's mean over the processes."""
        if self.count == 1:
            return own
        flat = torch.cat([each.flatten() for each in own]).cpu()
        _exchange(dist.all_reduce, flat)
        means = torch.split((flat / self.count).to(own[0].device), [each.numel() for each in own])
        return [mean.view_as(each) for mean, each in zip(means, own, strict=True)]
