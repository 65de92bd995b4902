"""A run's folder, which one run at a time may write."""

import contextlib
import errno
import importlib.metadata
import json
import platform
from collections.abc import Iterator
from pathlib import Path

import filelock

from zombi_env.errors import ZombiError
from zombi_env.files import drafts_in, write_atomically

LOCK = ".lock"
PACKAGES = ("zombi-env", "numpy", "numba", "torch", "stable-baselines3")


class DiskFullError(ZombiError):
    """A run stopped for lack of room. Its command knows how to go on."""


def check_folder(out: Path, checkpoint: str, resume: bool) -> None:
    """Raise a ZombiError unless `out` is new or empty or, to resume, has the file `checkpoint`."""
    begun = (out / checkpoint).is_file()
    if resume and not begun:
        other = ". Give the run's own --algo" if any(out.glob("*checkpoint.safetensors")) else ""
        raise ZombiError(f"{out} holds no such run to resume: it has no {checkpoint}{other}")
    if not resume and out.exists() and set(out.iterdir()) - {out / LOCK, *drafts_in(out)}:
        more = ", or go on with its run by --resume" if begun else ""
        raise ZombiError(f"{out} is not empty: choose another folder{more}")


def other_settings_error(out: Path, name: str, stored: object, given: object) -> ZombiError:
    """The refusal of a restart whose setting `name` is not the stored run's."""
    return ZombiError(
        f"the run in {out} has other settings: {name} was {stored!r:.200}, "
        f"and is now {given!r:.200}. Choose another folder, or "
        "go on with the run's own settings by `zombi train --resume`"
    )


@contextlib.contextmanager
def claim(out: Path, checkpoint: str, resume: bool) -> Iterator[None]:
    """Lock the folder `out`, if `check_folder` accepts it, and explain a full disk."""
    check_folder(out, checkpoint, resume)
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(out / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise ZombiError(f"another run is training in {out} now") from None
    with lock:
        try:
            check_folder(out, checkpoint, resume)  # another run may have come and gone meanwhile
            for draft in (*drafts_in(out), *drafts_in(out / "snapshots")):
                draft.unlink()
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise DiskFullError(f"cannot write in {out}: {error.strerror}") from None
        finally:
            with contextlib.suppress(OSError):
                (out / LOCK).unlink()


def write_versions(out: Path) -> None:
    versions = {name: importlib.metadata.version(name) for name in PACKAGES}
    text = json.dumps({"python": platform.python_version(), **versions}, indent=2)
    write_atomically(out / "versions.json", f"{text}\n".encode())
