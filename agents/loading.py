"""From a name, a file, an address or an object to an Agent."""

import contextlib
import functools
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.bots.shipped import CLASSES, NAMES, policy_path
from zombi_env.agents.interface.adapters import Factory, parameters_among, wrap
from zombi_env.agents.interface.agent import Agent, Bot
from zombi_env.agents.interface.names import resolve
from zombi_env.errors import BotError, suggest

CLASS = r"[\w.]{2,}:\w+"


class BatchBot(Protocol):
    act_batch: Callable[..., Any]


Entrant: TypeAlias = str | os.PathLike[str] | Bot | BatchBot | type


def _import_own(name: str) -> Any:
    """Import "module:name" from the bots' folder, on demand since each may have to be compiled."""
    return pkgutil.resolve_name(f"zombi_env.agents.bots.{name}")


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    """Turn whatever a user's code raises, while it is imported or built, into a BotError."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BotError(f"cannot load {name}: {type(error).__name__}: {error}") from error


def find_class(spec: str) -> Any:
    """Import what a user's "module:Class" names."""
    if "" not in sys.path and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # the `zombi` command does not look there by itself
    with _loading(spec):
        return pkgutil.resolve_name(spec)


def _instantiate(kind: Any, name: str, seed: int | None) -> Any:
    """Call a bot's class, with `seed=` if it takes one."""
    with _loading(name):
        return kind(seed=seed) if parameters_among(kind, ["seed"]) else kind()


def class_and_file(spec: str) -> tuple[str, str]:
    """Split "module:Class" or "module:Class@file". Any other spec is given back as the file."""
    found = None if os.path.isfile(spec) else re.fullmatch(f"({CLASS})(?:@(.+))?", spec, re.S)  # noqa: PTH113
    return (found[1], found[2] or "") if found else ("", spec)


def find_factory(bot: Entrant) -> Factory | None:
    """Import what the entrant needs, and return what builds it from a seed. None for an object."""
    if isinstance(bot := resolve(bot), type):
        return functools.partial(_instantiate, bot, bot.__name__)
    if not isinstance(bot, str | os.PathLike):
        return None
    spec = os.fspath(bot).strip()
    name, (code, file) = spec.lower() if isinstance(bot, str) else "", class_and_file(spec)
    if name in CLASSES:
        return functools.partial(_import_own(CLASSES[name]))
    if name.startswith(("http://", "https://")):
        return functools.partial(_import_own("remote:Remote"), spec)
    if name and code and file:
        read = _import_own("neural.own_policy:read_own_policy")
        return functools.partial(read, find_class(code), Path(file))
    if name and code:
        return functools.partial(_instantiate, find_class(code), spec)
    if is_seat_file(spec):
        return functools.partial(_import_own("language.player:LanguagePlayer"), read_seat(spec))
    if policy_path(name) or not name or re.search(r"[./\\]", name) or os.path.isfile(spec):  # noqa: PTH113
        read = _import_own("neural.policy_file:load_policy")
        return functools.partial(read, policy_path(name) or Path(spec))
    raise BotError(
        f"unknown bot {spec!r:.60}. {suggest(name, NAMES)} "
        "A policy file, module:Class or an http:// address also works."
    )


def _is_network(bot: object) -> bool:
    """Whether this is a torch module that is no bot by itself."""
    has = {name for name in ("state_dict", "act", "act_batch") if hasattr(bot, name)}
    return has == {"state_dict"} and not isinstance(bot, type)


def load(bot: Entrant, seed: int | None = None) -> Agent:
    """Load a bot, ready for `act(view)` and for any place that takes one.

    Args:
        bot: A shipped bot's name, the path of a policy or seat file, "module:Class",
            "module:Class@policy-file", an http:// address, or a class or object that has
            `act(view)` or `act_batch(observations, masks)`. A torch module is copied as it is now.
        seed: The same seed gives the same moves. A class is given it if it takes `seed=`.

    Returns:
        The bot. One of your own comes in a wrapper, which passes on all its attributes.

    Raises:
        BotError: It cannot be loaded. The message names the cause.
    """
    factory = find_factory(bot := resolve(bot))
    if _is_network(bot):
        bot = _import_own("neural.own_policy:snapshot_of")(bot, seed)
    return wrap(factory(seed) if factory else bot, factory)
