"""How rules are compiled and cached. With NUMBA_DISABLE_JIT=1 they run as they are written."""

import enum
import functools
import hashlib
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import typeof_impl

F = TypeVar("F", bound=Callable[..., Any])

INTERPRETED: bool = bool(numba.config.DISABLE_JIT)


class _CodeType(enum.EnumType):
    pass


class Code(enum.IntEnum, metaclass=_CodeType):
    """An IntEnum whose members compiled code sees as plain integers."""

    @property
    def word(self) -> Any:
        """The name that views and records use."""
        return self.name.lower()


typeof_impl.register(_CodeType)(lambda value, _: types.Module(value))
typeof_impl.register(Code)(lambda *_: types.int64)


@functools.cache
def _announce() -> None:
    print("zombi-env: compiling; this happens once, in under a minute.", file=sys.stderr)


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def rule(function: F) -> F:
    """Compile a function that only compiled code calls. It cannot allocate."""
    if INTERPRETED:
        return function
    compiled = numba.njit(
        function, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, error_model="numpy"
    )
    template = compiled.get_call_template

    # Numba would compile again for each integer width and each constant argument.
    def get_call_template(arguments: Any, keywords: Any) -> Any:
        _announce()
        return template(tuple(map(_widen, arguments)), keywords)

    compiled.get_call_template = get_call_template
    return cast(F, compiled)


@functools.cache
def _fingerprint(path: Path) -> bytes:
    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


@functools.cache
def _cache_root() -> Path | None:
    """A writable folder of the user's own, since the installation may be read-only."""
    try:
        base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
        root = (Path(base) if base else Path.home() / ".cache") / "zombi-env"
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except (OSError, RuntimeError):
        return None
    return root


def _called_files(function: Any, seen: set[Any]) -> set[Path]:
    """The source files of a function and of every rule that it can reach."""
    seen.add(function)
    files = {Path(inspect.getfile(function))}
    for name in function.__code__.co_names:
        callee = getattr(function.__globals__.get(name), "py_func", None)
        if callee is not None and callee not in seen:
            files |= _called_files(callee, seen)
    return files


def entry(function: F, parallel: bool = False) -> F:
    """Compile a function that Python calls, and keep it on disk. Define its callees first.

    Numba's cache notices changes to the function's own file only, so the cache folder is
    named after the engine's source and that of all the callees.
    """
    if INTERPRETED:
        return function
    options = {"nogil": True, "parallel": parallel, "_nrt": parallel, "error_model": "numpy"}
    root = _cache_root()
    if root is None:
        return cast(F, numba.njit(function, **options))
    sources = [Path(__file__).parent, *_called_files(function, set())]
    parts = [*sorted(map(_fingerprint, sources)), f"{numba.__version__} {np.__version__}".encode()]
    before = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / hashlib.sha256(b"".join(parts)).hexdigest()[:16])
    try:
        return cast(F, numba.njit(function, cache=True, **options))
    finally:
        numba.config.CACHE_DIR = before
