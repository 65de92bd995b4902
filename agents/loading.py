"""From a name to a bot."""

import importlib
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from zombi_env.agents.bot import Bot
from zombi_env.errors import BotError, suggest

# Classes under zombi_env.agents, imported on demand since each may have to be compiled.
SCRIPTS = {
    "random": "scripted.uniform:Random",
    "bloc": "scripted.bloc:Bloc",
    "tactician": "scripted.ladder:Tactician",
    "diplomat": "scripted.ladder:Diplomat",
    "liar": "scripted.ladder:Liar",
    "trusting": "scripted.ladder:Trusting",
    "staller": "scripted.ladder:Staller",
    "martyr": "scripted.ladder:Martyr",
    "search": "search:Search",
}
HELD_OUT = {
    "hermit": "held_out.hermit:Hermit",
    "avenger": "held_out.avenger:Avenger",
    "merchant": "held_out.merchant:Merchant",
}
SCRIPTS_VERSION = "scripts-1"  # raise it when any of the above plays differently
LEVELS = ("novice", "veteran", "champion")
NAMES = (*SCRIPTS, *HELD_OUT, *LEVELS)
POLICIES = Path(__file__).parent / "policies"


def _find(spec: str) -> Any:
    module, name = spec.split(":")
    return getattr(importlib.import_module(module), name)


def _users_own(spec: str, seed: int | None) -> Bot:
    if "" not in sys.path and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # the `zombi` command does not look there by itself
    try:
        made = _find(spec)
        bot = made(seed=seed) if "seed" in inspect.signature(made).parameters else made()
    except Exception as error:
        raise BotError(f"cannot load {spec}: {type(error).__name__}: {error}") from error
    if not isinstance(bot, Bot):
        raise BotError(f"{spec} is not a bot: it has no act(view) method")
    return bot


def load(bot: str | os.PathLike[str] | Bot, seed: int | None = None) -> Bot:
    """A bot from its name, a policy file, "module:Class" or an http:// address."""
    if isinstance(bot, Bot) and not isinstance(bot, type):
        return bot
    if not isinstance(bot, str | os.PathLike):
        raise BotError(f"{bot!r:.60} is not a bot: give a name, or an object with act(view)")
    spec = os.fspath(bot).strip()
    name = spec.lower() if isinstance(bot, str) else ""
    if home := (SCRIPTS | HELD_OUT).get(name):
        made: Bot = _find(f"zombi_env.agents.{home}")(seed=seed)
    elif name.startswith(("http://", "https://")):
        made = _find("zombi_env.agents.remote:Remote")(spec, seed=seed)
    elif re.fullmatch(r"[\w.]{2,}:\w+", name):
        made = _users_own(spec, seed)
    elif name in LEVELS or not name or re.search(r"[./\\]", name) or os.path.isfile(spec):  # noqa: PTH113
        path = POLICIES / f"{name}.safetensors" if name in LEVELS else Path(spec)
        made = _find("zombi_env.agents.neural.policy_file:load_policy")(path, seed)
    else:
        raise BotError(
            f"unknown bot {spec!r:.60}. {suggest(name, NAMES)} "
            "A policy file, module:Class or an http:// address also works."
        )
    return made
