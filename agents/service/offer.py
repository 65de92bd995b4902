"""The bots that an operator offers. A client can name these and nothing else."""

import functools
import re
from collections.abc import Callable, Iterable

from zombi_env.agents.bot import BatchBot, Bot
from zombi_env.agents.loading import LEVELS, NAMES, POLICIES, SCRIPTS, load
from zombi_env.errors import BotError
from zombi_env.view import MAX_NAME

Maker = Callable[[int | None], Bot]


def shipped() -> list[str]:
    """The trained levels from the strongest down, then the scripts."""
    levels = [level for level in LEVELS[::-1] if (POLICIES / f"{level}.safetensors").exists()]
    return [*levels, *SCRIPTS]


def _named(entry: str) -> tuple[str, str]:
    if entry.strip().lower() in NAMES:
        return entry.strip().lower(), entry
    if named := re.fullmatch(rf"\s*([\w-]{{1,{MAX_NAME}}})\s*=(.+)", entry):
        return named[1].lower(), named[2]
    load(entry)  # says what is wrong with a misspelt name
    raise BotError(f"give {entry!r:.80} a name for clients to use, as in mine={entry:.80}")


def offer(entries: Iterable[str]) -> dict[str, Maker]:
    """For each shipped name or NAME=BOT, a function from a seed to that bot."""
    makers: dict[str, Maker] = {}
    for name, spec in map(_named, entries):
        if name in makers:
            raise BotError(f"the name {name!r} is offered twice")
        bot = load(spec)
        # Ours share their weights. Any other is made anew, so no request can affect the next.
        makers[name] = bot.seeded if isinstance(bot, BatchBot) else functools.partial(load, spec)
    if not makers:
        raise BotError("offer at least one bot")
    return makers
