"""The device that learns, and its precision."""

import os

import torch

from zombi_env.errors import ZombiError


def find_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device(name)
    if name != "cuda":
        raise ZombiError(f"the device must be cpu or cuda, not {name!r:.40}")
    if not torch.cuda.is_available():
        raise ZombiError("the device is cuda, but torch finds no CUDA device; use --device cpu")
    return torch.device(name, int(os.environ.get("LOCAL_RANK", 0)))


def wants_bf16(device: torch.device, precision: str) -> bool:
    """Without instructions for it, bf16 is emulated and slower."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") or has.get("amx_bf16"))
