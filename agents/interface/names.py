"""What bots are called: labels, as in NAME=BOT, and the names under which objects are lent."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from zombi_env.errors import BotError
from zombi_env.views.parts import MAX_NAME

LABEL = rf"\s*([\w.-]{{1,{MAX_NAME}}})\s*="
Bot = TypeVar("Bot")
_LENT: dict[str, Any] = {}


def split_label(bot: Bot) -> tuple[str, Bot]:
    """Return a bot's label, or "", and the bot without it. A file that exists is never split."""
    found = re.fullmatch(f"{LABEL}(.+)", bot, re.S) if isinstance(bot, str) else None
    if found and not os.path.isfile(found[0].strip()):  # noqa: PTH113
        return found[1], cast(Bot, found[2].strip())
    return "", bot


def unlabelled(bot: Bot) -> Bot:
    return split_label(bot)[1]


def unwrapped(bot: Any) -> Any:
    """Return the object inside an adapter, and any other bot as it is."""
    return getattr(bot, "__dict__", {}).get("_bot", bot)


def is_lent(spec: str) -> bool:
    return spec.startswith("<") and spec.endswith(">")


def name_of(bot: Any) -> str:
    """Return what tables and records call a bot: its label, its text, or its class's name."""
    label, bot = split_label(bot)
    if not isinstance(bot, str | os.PathLike):
        own = unwrapped(bot)
        return (own if isinstance(own, type) else type(own)).__name__
    # A name from the command line may hold bytes that the locale lacks.
    text = os.fsencode(bot).decode(errors="replace").strip()
    return label or (text[1:-1] if is_lent(text) else text)


def distinct_names(bots: Iterable[Any]) -> list[str]:
    """Name each bot. Objects of one class are numbered, and a label for two bots is refused."""
    owners: dict[str, Any] = {}
    names = []
    for bot in bots:
        name, is_text = name_of(bot), isinstance(bot, str | os.PathLike)
        own = os.fspath(unlabelled(bot)).strip() if is_text else id(bot)
        numbered = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        names.append(next(each for each in numbered if owners.setdefault(each, own) == own))
        if names[-1] != name and is_text and isinstance(owners[name], str):
            raise BotError(f"two different bots are called {name:.60}")
    return names


def resolve(bot: Any) -> Any:
    """Return the bot without its label, or the object that was lent under its name."""
    if not isinstance(bot := unlabelled(bot), str) or not is_lent(bot):
        return bot
    if bot not in _LENT:
        raise BotError(f"{bot:.60} was an object: pass it again, from Python")
    return _LENT[bot]


class Lender(contextlib.ExitStack):
    """Gives bots as text, for plans and settings. Until it closes, `load` takes that text."""

    def spec(self, bot: Any) -> str:
        if isinstance(bot, str | os.PathLike):
            return os.fspath(bot)
        numbered = (f"<{name_of(bot)} {number}>" for number in itertools.count(2))
        names = itertools.chain([f"<{name_of(bot)}>"], numbered)
        spec = next(name for name in names if _LENT.get(name, bot) is bot)
        if spec not in _LENT:
            _LENT[spec] = bot
            self.callback(_LENT.pop, spec)
        return spec

    def specs(self, bots: Any) -> list[str]:
        """The same for one bot, a list of them, or a dict of them by label."""
        if not isinstance(bots, Mapping):
            return list(map(self.spec, bots if isinstance(bots, list | tuple) else [bots]))
        for label in bots:
            if not re.fullmatch(LABEL, f"{label}="):
                raise BotError(
                    f"a label has up to {MAX_NAME} letters, digits and . - _, unlike {label!r:.60}"
                )
        return [f"{label}={self.spec(bot)}" for label, bot in bots.items()]
