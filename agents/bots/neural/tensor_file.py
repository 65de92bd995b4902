"""Arrays on disk: safetensors with a format and a version in the metadata, so no code can run."""

import json
import os
from pathlib import Path

import numpy as np
import safetensors.numpy

from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.errors import ZombiError
from zombi_env.files import check_version, write_atomically

MAX_BYTES = 256 * 2**20


def _check_contents(size: int, arrays: Weights) -> None:
    """Raise ValueError if a file of this many bytes is too large, or these arrays are unfit."""
    if size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    for name, array in arrays.items():
        if array.dtype != np.float32 or not np.isfinite(array).all():
            raise ValueError(f"its array {name!r:.60} is not finite float32 numbers")


def write_tensors(
    path: str | os.PathLike[str], kind: str, version: int, header: dict[str, str], arrays: Weights
) -> None:
    """Replace the file, unless `read_tensors` would refuse the new one: that is a ZombiError."""
    header = header | {"format": f"zombi-{kind}", "version": str(version)}
    plain = {name: np.array(array, np.float32, order="C") for name, array in arrays.items()}
    data = safetensors.numpy.save(plain, header)
    # The library orders metadata by chance, and equal policies should have equal digests.
    end = 8 + int.from_bytes(data[:8], "little")
    ordered = json.dumps(json.loads(data[8:end]), sort_keys=True, separators=(",", ":")).encode()
    ordered += b" " * (-len(ordered) % 8)
    data = len(ordered).to_bytes(8, "little") + ordered + data[end:]
    try:
        _check_contents(len(data), plain)
    except ValueError as error:
        raise ZombiError(f"the new {path} was not written, since {error}") from None
    write_atomically(path, data)


def read_tensors(
    path: str | os.PathLike[str], kind: str, newest: int
) -> tuple[dict[str, str], Weights]:
    """Return the metadata and the arrays. Any fault is a ValueError that says what it is."""
    try:
        if Path(path).is_dir():
            raise ValueError("it is a folder, not a file")
        _check_contents(size := Path(path).stat().st_size, {})
        with safetensors.safe_open(path, "numpy") as file:
            header, names = file.metadata() or {}, file.keys()
            if header.get("format") != f"zombi-{kind}":
                raise ValueError(f"its format is {header.get('format')!r:.40}, not 'zombi-{kind}'")
            version = header.get("version", "")
            number = int(version) if version.isdecimal() and len(version) < 9 else version
            check_version(kind, number, newest, ValueError)
            arrays = {name: file.get_tensor(name) for name in names}
    except OSError as error:
        raise ValueError(error.strerror or str(error)) from None
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:
        raise ValueError(f"it is damaged, or is not a safetensors file ({error})") from None
    _check_contents(size, arrays)
    return header, arrays


def nest(arrays: Weights) -> dict[str, Weights]:
    """From names such as `part/name` to a dict for each part."""
    parts: dict[str, Weights] = {}
    for key, array in arrays.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = array
    return parts


def flatten(parts: dict[str, Weights]) -> Weights:
    return {f"{part}/{name}": array for part in parts for name, array in parts[part].items()}
