"""The processes of a run under torchrun. Each plays its own games, and all share gradients."""

import os
from collections.abc import Sequence
from typing import Self

import torch
import torch.distributed as dist
from torch import Tensor


class ProcessGroup:
    """One process, unless it is entered under torchrun."""

    rank, count = 0, 1

    def __enter__(self) -> Self:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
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
            dist.all_reduce(sums)
        return sums.tolist()

    def broadcast(self, data: bytes) -> bytes:
        """The first process's bytes. Only it needs the run's folder."""
        if self.count == 1:
            return data
        (size,) = self.all_sum(0 if self.rank else len(data))
        buffer = torch.frombuffer(bytearray(int(size) if self.rank else data), dtype=torch.uint8)
        dist.broadcast(buffer, 0)
        return buffer.numpy().tobytes()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        if self.count == 1:
            return
        own = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
        flat = torch.cat([gradient.flatten() for gradient in own]).cpu()
        dist.all_reduce(flat)
        means = torch.split((flat / self.count).to(own[0].device), [each.numel() for each in own])
        for parameter, mean in zip(parameters, means, strict=True):
            parameter.grad = mean.view_as(parameter)
