"""From a name to a bot."""

import contextlib
import functools
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.bots.shipped import CLASSES, NAMES, policy_path
from zombi_env.agents.interface.batched import Batched
from zombi_env.agents.interface.bot import Bot
from zombi_env.agents.interface.player import Mould, Player
from zombi_env.errors import BotError, suggest

CLASS = r"[\w.]{2,}:\w+"


class BatchBot(Protocol):
    act_batch: Callable[..., Any]


Entrant: TypeAlias = str | os.PathLike[str] | Bot | BatchBot | type[Player]


def _find(spec: str) -> Any:
    module, name = spec.split(":")
    return getattr(importlib.import_module(module), name)


def find_class(spec: str) -> Any:
    """What a user's "module:Class" names."""
    if "" not in sys.path and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # the `zombi` command does not look there by itself
    with _explained(spec):
        return _find(spec)


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BotError(f"cannot load {name}: {type(error).__name__}: {error}") from error


def _build(kind: Any, name: str, seed: int | None) -> Bot:
    def make(seed: int | None) -> Any:
        return kind(seed=seed) if "seed" in inspect.signature(kind).parameters else kind()

    with _explained(name):
        bot = make(seed)
    if isinstance(bot, Player):
        vars(bot)["_mould"] = Mould(make)
    if not (playable := _playable(bot)):
        cure = f". For a network, write {name}@FILE" if hasattr(bot, "forward") else ""
        raise BotError(f"{name} is not a bot: it has no act(view) or act_batch method{cure}")
    return playable[0]


def _playable(thing: object) -> list[Bot]:
    if isinstance(thing, type):
        return []
    if isinstance(thing, Bot):
        return [thing]
    return [Batched(thing)] if callable(getattr(thing, "act_batch", None)) else []


def load(bot: Entrant, seed: int | None = None) -> Bot:
    """A bot from its name, a file, "module:Class", an http:// address, or an object.

    An object needs `act` or `act_batch`. A subclass of `Player` may be given as it is. Raises
    BotError.
    """
    if isinstance(bot, type) and issubclass(bot, Player):
        return _build(bot, bot.__name__, seed)
    if playable := _playable(bot):
        return playable[0]
    if not isinstance(bot, str | os.PathLike):
        raise BotError(
            f"{bot!r:.60} is not a bot: give a name, or an object with act(view) or act_batch"
        )
    spec = os.fspath(bot).strip()
    name = spec.lower() if isinstance(bot, str) else ""
    if home := CLASSES.get(name):
        made: Bot = _find(f"zombi_env.agents.bots.{home}")(seed=seed)
    elif name.startswith(("http://", "https://")):
        made = _find("zombi_env.agents.bots.remote:Remote")(spec, seed=seed)
    elif re.fullmatch(CLASS, name):
        made = _build(find_class(spec), spec, seed)
    elif re.fullmatch(CLASS + "@.+", name):
        module, _, file = spec.partition("@")
        read = _find("zombi_env.agents.bots.neural.own_policy:read_own_policy")
        made = read(find_class(module), Path(file), seed)
    elif is_seat_file(spec):
        seat, kind = read_seat(spec), _find("zombi_env.agents.bots.language.player:LanguagePlayer")
        made = _build(functools.partial(kind, seat), spec, seed)
    elif policy_path(name) or not name or re.search(r"[./\\]", name) or os.path.isfile(spec):  # noqa: PTH113
        read = _find("zombi_env.agents.bots.neural.policy_file:load_policy")
        made = read(policy_path(name) or Path(spec), seed)
    else:
        raise BotError(
            f"unknown bot {spec!r:.60}. {suggest(name, NAMES)} "
            "A policy file, module:Class or an http:// address also works."
        )
    return made
