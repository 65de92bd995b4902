"""How rules are compiled. With NUMBA_DISABLE_JIT=1 they run as they are written."""

import contextlib
import enum
import functools
import gc
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.extending import typeof_impl

from zombi_env.engine.jit import cache
from zombi_env.engine.jit.linking import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])

INTERPRETED: bool = bool(numba.config.DISABLE_JIT)


class _CodeType(enum.EnumType):
    """The metaclass by which Numba tells a `Code` from other enums."""


class Code(enum.IntEnum, metaclass=_CodeType):
    """An IntEnum whose members compiled code sees as plain integers."""

    @property
    def word(self) -> Any:
        """The name that views and records use."""
        return self.name.lower()


typeof_impl.register(_CodeType)(lambda value, _: types.Module(value))
typeof_impl.register(Code)(lambda *_: types.int64)


@functools.cache
def _announce_compiling() -> None:
    often = "once for each part (the game, a bot, the trainer)"
    if not cache.root():
        often = "at every start until NUMBA_CACHE_DIR is a writable folder"
    print(f"zombi-env: compiling, in under a minute. This happens {often}.", file=sys.stderr)


def _widen_to_int64(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def rule(function: F, inline: bool = False) -> F:
    """Compile a function that only compiled code calls. It cannot allocate."""
    if INTERPRETED:
        return function
    compiled = numba.njit(
        function,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
        error_model="numpy",
        forceinline=inline,
        pipeline_class=LinkOnly,
    )
    template = compiled.get_call_template

    # Numba would compile again for each integer width and each constant argument.
    def get_call_template(arguments: Any, keywords: Any) -> Any:
        _announce_compiling()
        return template(tuple(map(_widen_to_int64, arguments)), keywords)

    compiled.get_call_template = get_call_template
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A rule that every step passes through, compiled into its callers."""
    return rule(function, inline=True)


@contextlib.contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the garbage collector, which would take a tenth of the compiler's time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def entry(function: F) -> F:
    """Compile a function that Python calls, and keep it on disk. Define its callees first."""
    if INTERPRETED:
        return function
    compiled = numba.njit(function, nogil=True, _nrt=False, error_model="numpy")
    cache.keep(compiled)
    compiled.compile = _gc_paused()(compiled.compile)
    return cast(F, compiled)


_machine_code: dict[object, Callable[..., Any]] = {}


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """An entry with its arguments, whose types Numba then need not work out at each call.

    They must be of the same types whenever that entry is bound.
    """
    if not INTERPRETED and function not in _machine_code:
        _machine_code[function] = function.compile(tuple(map(numba.typeof, arguments)))
    return functools.partial(_machine_code.get(function, function), *arguments)
