"""A bot as a tournament knows it: its name, and what tells whether it has changed."""

import contextlib
import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.bots.neural.policy import Policy
from zombi_env.agents.bots.shipped import NAMES, SCRIPTS_VERSION, policy_path
from zombi_env.agents.loading import load
from zombi_env.agents.table.line_up import read_line_up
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
    """One bot, or a line-up of them."""

    teams: tuple[tuple[str, ...], ...]  # what `load` takes, for each seat of each team
    name: str
    digest: str
    quick: bool
    parts: tuple[str, ...] = ()  # the names of the entries that it sets side by side

    @property
    def specs(self) -> list[str]:
        return list(dict.fromkeys(spec for team in self.teams for spec in team))

    @property
    def asks_a_model(self) -> bool:
        return any(map(is_seat_file, self.specs))

    def check_unchanged(self) -> None:
        """Each block loads the bot anew, and a trainer may be writing its file."""
        if "".join(map(digest_of, self.specs)) != self.digest:
            raise BotError(f"{self.name} changed while it was being played; play a copy of it")


def digest_of(spec: str) -> str:
    name, (code, _, file) = spec.lower(), spec.partition("@")
    if name in NAMES and not policy_path(name):
        return SCRIPTS_VERSION
    if is_seat_file(spec):  # a resumed run may raise its caps
        return read_seat(spec).digest
    sources = [policy_path(name) or Path(spec)]
    if module := sys.modules.get(code.rpartition(":")[0]):
        sources = [Path(each) for each in (getattr(module, "__file__", None), file) if each]
    with contextlib.suppress(OSError):
        if sources:
            return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()[:16]
    return ""


def _check(spec: str, tables: Sequence[Rules]) -> bool:
    """Whether the bot is quick."""
    with contextlib.redirect_stdout(sys.stderr):
        bot = load(spec, 0)
    for rules in tables:
        batch = Batch(1, seed=0, rules=rules)
        try:
            if isinstance(bot, Policy):
                bot.act_batch(batch.observations, batch.masks)
        except BotError as error:
            raise BotError(f"{printable(spec)}: {error}") from None
    return is_quick(bot)


def enter(text: str, tables: Sequence[Rules] = ()) -> Entry:
    """Raises BotError now, before any game, if a bot cannot be loaded or fits no such table."""
    teams = tuple(
        tuple(spec.lower() if spec.lower() in NAMES else spec for spec in team)
        for team in read_line_up(text)
    )
    entry = Entry(teams, printable(",".join(map("+".join, teams))), "", True)
    quick = [_check(spec, tables) for spec in entry.specs]
    return replace(entry, digest="".join(map(digest_of, entry.specs)), quick=all(quick))


def enter_team(text: str, tables: Sequence[Rules] = ()) -> Entry:
    if len((entry := enter(text, tables)).teams) > 1:
        raise BotError(f"{entry.name} names several teams; join one team's seats with +")
    return entry


def side_by_side(*entries: Entry) -> Entry:
    """A field with a team of each."""
    teams = tuple(team for entry in entries for team in entry.teams)
    both = Entry(teams, ",".join(each.name for each in entries), "", all(e.quick for e in entries))
    names = tuple(each.name for each in entries)
    return replace(both, digest="".join(map(digest_of, both.specs)), parts=names)


def enter_all(specs: Sequence[str], tables: Sequence[Rules]) -> list[Entry]:
    if not 2 <= len(specs) <= MAX_BOTS:
        raise BotError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(specs)}")
    entries: dict[str, Entry] = {}
    for entry in (enter_team(spec, tables) for spec in specs):
        if entry.name in entries:
            raise BotError(f"{entry.name} is entered twice; each bot already plays against itself")
        entries[entry.name] = entry
    return list(entries.values())
