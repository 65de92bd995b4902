"""From a command's words to entries, and what tells whether their bots have changed."""

import contextlib
import hashlib
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.bots.shipped import (
    CLASSES,
    EARLIER_VERSIONS,
    LATEST,
    NAMES,
    SCRIPT_VERSIONS,
    as_of,
    policy_path,
)
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.delegate import Delegate
from zombi_env.agents.interface.names import is_lent, name_of, split_label, unlabelled, unwrapped
from zombi_env.agents.interface.player import ModelPlayer
from zombi_env.agents.loading import class_and_file, load
from zombi_env.agents.table.line_up import read_line_up, training_notes
from zombi_env.errors import BotError, printable
from zombi_env.eval.pairing import Entry
from zombi_env.game import Game
from zombi_env.rules import Rules

MAX_BOTS = 32


def digest_of(spec: str) -> str:
    """Hash the files that the spec itself names. A bot may depend on more: see `is_opaque`."""
    if (spec := LATEST.get(spec, spec)) in CLASSES:
        return SCRIPT_VERSIONS[spec]
    if is_seat_file(spec):  # a resumed run may raise its caps
        return read_seat(spec).digest
    code, file = class_and_file(spec)
    source = getattr(sys.modules.get(code.partition(":")[0]), "__file__", None)
    paths = [Path(each) for each in (source, policy_path(spec) or file) if each]
    with contextlib.suppress(OSError):
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
    return ""


def _digest_of_teams(teams: Iterable[Iterable[object]]) -> str:
    """Join the bots' digests. A label could stand for any bot, so that is spelled out."""
    labelled = dict.fromkeys(split_label(str(bot)) for team in teams for bot in team)
    return "".join(f"{spec}: " * bool(label) + digest_of(spec) for label, spec in labelled)


def as_begun(entry: Entry, stored: Container[object]) -> Entry:
    """Return the entry with its levels as they once were, if a folder has only such a digest."""
    for version in () if entry.digest in stored else reversed(EARLIER_VERSIONS):
        teams = tuple(tuple(as_of(version, str(bot)) for bot in team) for team in entry.teams)
        if (digest := _digest_of_teams(teams)) in stored:
            note = (
                f"{entry.name} plays as {'+'.join(teams[0])}, with which this folder was begun. "
                "For today's, choose another --out."
            )
            return replace(entry, teams=teams, digest=digest, notes=(note,))
    return entry


def is_opaque(entry: Entry) -> bool:
    """Whether its play can change while its digest does not, as for a user's code or a server."""
    return any(
        spec not in NAMES and (is_seat_file(spec) or not Path(spec).is_file())
        for spec in entry.specs
    )


def lives_here(entry: Entry) -> bool:
    """Whether a bot of it is an object, or of a script's or notebook's class: no worker has it."""
    return any(is_lent(spec) or spec.startswith("__main__:") for spec in entry.specs)


def asks_a_model(entry: Entry) -> bool:
    return any(map(is_seat_file, entry.specs))


def check_unchanged(entry: Entry) -> None:
    """Raise BotError if the entry's files have changed: a trainer may be writing them."""
    if _digest_of_teams(entry.teams) != entry.digest:
        raise BotError(f"{entry.name} changed while it was being played; play a copy of it")


def _load_and_try(spec: str, tables: Sequence[Rules]) -> Agent:
    """Load the bot and, if that is cheap and safe, have it make one move at each table."""
    with contextlib.redirect_stdout(sys.stderr):
        bot = load(spec, 0)
    for rules in tables if bot.pure and bot.fast else ():
        game = Game(seed=0, rules=rules)
        try:
            bot.act(game.view(game.seat or 0))
        except BotError as error:
            raise BotError(f"{printable(spec)}: {error}") from None
    return bot


def _tidied(bot: str) -> str:
    """Put a shipped bot's name in lower case, and no space round a label's sign."""
    label, spec = split_label(bot)
    return f"{label}=" * bool(label) + (spec.lower() if spec.lower() in NAMES else spec)


def _delegate_of(bot: Agent) -> Delegate | None:
    return own.delegate if isinstance(own := unwrapped(bot), ModelPlayer) else None


def _versions_in(name: str, specs: Iterable[str]) -> Iterator[str]:
    """Say which bot each level is today, so that a report can be read after the next release."""
    for level in dict.fromkeys(spec for spec in map(str.lower, specs) if spec in LATEST):
        yield f"In {name}, " * (name != level) + f"{level} is {LATEST[level]}."


def enter(text: str, tables: Sequence[Rules] = ()) -> Entry:
    """Read a line-up. Raises BotError now, before any game, if a bot cannot play at `tables`."""
    teams = tuple(tuple(map(_tidied, team)) for team in read_line_up(text))
    entry = Entry(teams, True, printable(",".join("+".join(map(name_of, t)) for t in teams)))
    bots = {spec: _load_and_try(spec, tables) for spec in entry.specs}
    delegates = {spec: its for spec, bot in bots.items() if (its := _delegate_of(bot))}
    if delegates:
        swaps = {spec: each.spec for spec, each in delegates.items()}
        specs = ([swaps.get(unlabelled(bot), bot) for bot in team] for team in teams)
        kinds = tuple(dict.fromkeys(kind for each in delegates.values() for kind in each.spared))
        entry = replace(
            entry, baseline=enter(",".join(map("+".join, specs)), tables), questions=kinds
        )
    notes = [note for spec in bots for note in training_notes(spec, bots[spec], tables)]
    notes += _versions_in(entry.name, [*bots, *(each.spec for each in delegates.values())])
    return replace(
        entry,
        fast=all(bot.fast for bot in bots.values()),
        digest=_digest_of_teams(teams),
        notes=tuple(notes),
    )


def enter_team(text: str, tables: Sequence[Rules] = ()) -> Entry:
    if len((entry := enter(text, tables)).teams) > 1:
        raise BotError(f"{entry.name} names several teams; join one team's seats with +")
    return entry


def refuse_line_ups(entries: Iterable[Entry], reason: str) -> None:
    if several := [entry.name for entry in entries if sum(map(len, entry.teams)) > 1]:
        raise BotError(f"{reason}, and {several[0]} is a line-up")


def side_by_side(*entries: Entry) -> Entry:
    """Return a field with a team of each entry."""
    teams = tuple(team for entry in entries for team in entry.teams)
    names = tuple(each.name for each in entries)
    both = Entry(teams, all(each.fast for each in entries), ",".join(names), parts=names)
    return replace(both, digest=_digest_of_teams(teams))


def in_one_team(first: Entry, second: Entry) -> Entry:
    """Return a team whose seats these two take by turns."""
    team = first.teams[0] + second.teams[0]
    refuse_line_ups((first, second), "cross-play pairs single bots")
    names, fast = (first.name, second.name), first.fast and second.fast
    return Entry((team,), fast, "+".join(names), _digest_of_teams([team]), names)


def enter_all(specs: Sequence[str], tables: Sequence[Rules]) -> list[Entry]:
    if not 2 <= len(specs) <= MAX_BOTS:
        raise BotError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(specs)}")
    entries: dict[str, Entry] = {}
    for entry in (enter_team(spec, tables) for spec in specs):
        if entry.name in entries:
            raise BotError(f"{entry.name} is entered twice; each bot already plays against itself")
        entries[entry.name] = entry
    return list(entries.values())
