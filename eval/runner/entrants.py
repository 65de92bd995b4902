"""A bot as a tournament knows it: its name, and what tells whether it has changed."""

import contextlib
import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zombi_env.agents.loading import LEVELS, NAMES, POLICIES, SCRIPTS_VERSION, load
from zombi_env.agents.neural.policy import Policy
from zombi_env.batch import Batch
from zombi_env.errors import BotError
from zombi_env.eval.match import is_quick
from zombi_env.rules import Rules

MAX_BOTS = 32


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal only shows them."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@dataclass(frozen=True)
class Entry:
    spec: str  # what `load` takes
    name: str
    digest: str
    quick: bool

    def check_unchanged(self) -> None:
        """Each block loads the bot anew, and a trainer may be writing its file."""
        if _digest(self.spec, self.name) != self.digest:
            raise BotError(f"{self.name} changed while it was being played; play a copy of it")


def _digest(spec: str, name: str) -> str:
    source = POLICIES / f"{name}.safetensors" if name in LEVELS else Path(spec)
    if module := sys.modules.get(spec.rpartition(":")[0]):
        source = Path(getattr(module, "__file__", None) or spec)
    if name in LEVELS or name not in NAMES:
        with contextlib.suppress(OSError), source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return SCRIPTS_VERSION if name in NAMES else ""


def enter(spec: str, tables: Sequence[Rules] = ()) -> Entry:
    """Raises BotError now, before any game, if the bot cannot be loaded or fits no such table."""
    spec = spec.strip()
    with contextlib.redirect_stdout(sys.stderr):
        bot = load(spec, 0)
    name = spec.lower() if spec.lower() in NAMES else printable(spec)
    for rules in tables:
        batch = Batch(1, seed=0, rules=rules)
        try:
            if isinstance(bot, Policy):
                bot.act_batch(batch.observations, batch.masks)
        except BotError as error:
            raise BotError(f"{name}: {error}") from None
    return Entry(spec, name, _digest(spec, name), is_quick(bot))


def enter_all(specs: Sequence[str], tables: Sequence[Rules]) -> list[Entry]:
    if not 2 <= len(specs) <= MAX_BOTS:
        raise BotError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(specs)}")
    entries: dict[str, Entry] = {}
    for entry in (enter(spec, tables) for spec in specs):
        if entry.name in entries:
            raise BotError(f"{entry.name} is entered twice; each bot already plays against itself")
        entries[entry.name] = entry
    return list(entries.values())
