"""Where compiled code is kept between runs, and when it is out of date."""

import contextlib
import ctypes
import enum
import functools
import hashlib
import inspect
import os
import pickle
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from platformdirs import user_cache_path

KEEP_DAYS = 14  # since a folder was last used
DIGITS = 16  # of a folder's name


def _private_temporary() -> Path:
    """Return a temporary folder that only this user can write, since cached code gets run."""
    folder = Path(tempfile.gettempdir(), f"zombi-env-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(folder)
    return folder


def _default_folder() -> Path:
    """Return our folder under NUMBA_CACHE_DIR, else XDG_CACHE_HOME, else the user's cache."""
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base, "zombi-env") if base else user_cache_path("zombi-env", appauthor=False)


@functools.cache
def root() -> Path | None:
    """Return a writable cache folder, or None. The installation and home may be read-only."""
    for find in (_default_folder, _private_temporary) if os.name == "posix" else (_default_folder,):
        with contextlib.suppress(OSError, RuntimeError):
            folder = find()
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@functools.cache
def _hash_source(path: Path) -> bytes:
    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _cache_key_parts(value: Any, names: tuple[str, ...], seen: set[int]) -> Iterator[bytes]:
    """Yield bytes that identify all that compiled code depends on, for the cache's key."""
    if isinstance(value, type) and issubclass(value, enum.Enum):
        yield repr(dict(value.__members__)).encode()
    elif isinstance(value, type) and issubclass(value, ctypes.Structure):
        yield repr(np.dtype(value)).encode()
    elif hasattr(value, "struct"):  # a struct's reader or maker
        yield from _cache_key_parts(value.struct, names, seen)
    elif isinstance(value, int | float | str | np.generic):
        yield repr(value).encode()
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape}".encode() + value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _cache_key_parts(item, names, seen)
    elif isinstance(value, ModuleType):
        for name in names:
            if not isinstance(member := vars(value).get(name), ModuleType):
                yield from _cache_key_parts(member, names, seen)
    elif hasattr(value, "py_func") and id(value) not in seen:
        seen.add(id(value))
        function = value.py_func
        names = function.__code__.co_names
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        # Compiled code imports its module by name, so a file that has moved is compiled again.
        yield function.__module__.encode() + _hash_source(Path(inspect.getfile(function)))
        yield from _cache_key_parts((*map(function.__globals__.get, names), *cells), names, seen)


def prune(home: Path) -> None:
    """Remove the folders of versions that nobody has run for a while."""
    for folder in home.glob("[0-9a-f]" * DIGITS):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEEP_DAYS * 24 * 3600:
                shutil.rmtree(folder)


class _CacheFiles:
    """A file for each signature and processor, named after them, and no index.

    Numba numbers its files, so two processes that save at once can swap each other's code.
    """

    def __init__(self, numbas: Any) -> None:
        self._stem, self._folder = Path(numbas._index_name).stem, Path(numbas._cache_path).parent
        numbas._cache_path = str(self._folder)  # so that installations of one source share code
        self._load, self._save = numbas._load_data, numbas._save_data

    def flush(self) -> None:
        """Numba empties its index here."""

    def _file_name(self, key: Any) -> str:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:DIGITS]
        return f"{self._stem}.{digest}.nbc"

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError):
            os.utime(self._folder)
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._load(self._file_name(key))
        return None  # missing or cut short: compile it again

    def save(self, key: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs only the next start's time
            self._save(self._file_name(key), data)
        if home := root():
            prune(home)


def keep(compiled: Any) -> None:
    """Keep a compiled function on disk, where that is possible.

    Numba notices changes to the function's own file only, so the folder is named after this
    package's source and everything else that the function reaches.
    """
    if (home := root()) is None:
        return
    try:
        parts = [_hash_source(Path(__file__).parent), *_cache_key_parts(compiled, (), set())]
    except OSError:  # a rule typed at a prompt has no file to watch
        return
    version = hashlib.sha256(repr([parts, numba.__version__, np.__version__]).encode())
    before, uncached = numba.config.CACHE_DIR, dict(vars(compiled))
    numba.config.CACHE_DIR = str(home / version.hexdigest()[:DIGITS])
    try:
        compiled.enable_caching()
        compiled._cache._cache_file = _CacheFiles(compiled._cache._cache_file)
    except AttributeError:  # these parts are private to Numba, so another version may lack them
        vars(compiled).update(uncached)
    finally:
        numba.config.CACHE_DIR = before
