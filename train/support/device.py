"""The device that learns, and its precision."""

import os

import torch

from zombi_env.errors import ZombiError


def find_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device(name)
    if not torch.cuda.is_available():
        raise ZombiError("the device is cuda, but torch finds no CUDA device; use --device cpu")
    if (rank := int(os.environ.get("LOCAL_RANK", 0))) >= (gpus := torch.cuda.device_count()):
        raise ZombiError(
            f"local rank {rank} has no GPU, as this machine has {gpus}: lower --nproc-per-node"
        )
    return torch.device(name, rank)


def wants_bf16(device: torch.device, precision: str) -> bool:
    """Whether to learn in bf16. Without AMX, converting costs a processor more than it gains."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("amx_bf16"))
