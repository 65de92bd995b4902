"""Whether a journal's games were played by the bot that now has their name.

A user's code may read any weights, and a server may answer with any model, so no hash of files can
say. Such a bot's fingerprint is its play in a few seeded games.
"""

import contextlib
import hashlib
import sys
from collections.abc import Iterator, Sequence

from zombi_env.errors import BotError
from zombi_env.eval.pairing import Entry, Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.runner.entrants import asks_a_model, enter, enter_team, is_opaque
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.match_runner import play_all
from zombi_env.eval.runner.workers import Task, Workers
from zombi_env.rules import Rules

DEALS, SLOW_DEALS = 60, 6  # in all, shared among the run's tables
SEED = 0xF1A6


def fingerprint(entry: Entry, tables: Sequence[Rules], workers: Workers) -> str:
    """Hash every move of a short match at each table. A language model is not paid for one."""
    if asks_a_model(entry):
        return entry.digest
    moves: dict[tuple[int, int], object] = {}

    def note_moves(pairing: Pairing, index: int, chunk: Match) -> None:
        games = [history.actions for history in chunk.histories]
        moves[int(pairing.label), index] = games, chunk.faults.tolist()

    field, deals = enter("diplomat"), -(-(DEALS if entry.fast else SLOW_DEALS) // len(tables))
    probes = [
        Pairing(entry, field, rules, deals, SEED, keep=True, label=str(number))
        for number, rules in enumerate(tables)
    ]
    with contextlib.closing(Journal()) as scratch:
        play_all(probes, scratch, workers, "fingerprint", note_moves)
    return hashlib.sha256(repr([entry.digest, sorted(moves.items())]).encode()).hexdigest()


def _repeats_its_latest_games(
    entry: Entry, pairings: Sequence[Pairing], journal: Journal, workers: Workers
) -> bool:
    """Play the entry's last stored chunks again: it may have changed just before a kill."""
    its = [
        each
        for each in pairings
        if entry.name in (each.bot.name, each.field.name, *each.bot.parts, *each.field.parts)
        and not (asks_a_model(each.bot) or asks_a_model(each.field))
    ]
    for pairing, index in journal.latest_chunks(its):
        workers.give(Task(pairing, index))
        while not (ended := list(workers.collect())):
            pass
        again, stored = ended[0][1], journal.get(pairing, index)
        if not stored or (again.scores != stored.scores).any() or again.conduct != stored.conduct:
            return False
    return True


def _whole_entries(pairings: Sequence[Pairing]) -> Iterator[Entry]:
    """Yield the entries that are not made of others. Of a field of several, yield each team's."""
    for side in (side for each in pairings for side in (each.bot, each.field)):
        if not side.parts and len(side.teams) == 1:
            yield side
        elif not side.parts and is_opaque(side):
            yield from (enter_team("+".join(map(str, team))) for team in side.teams)


@contextlib.contextmanager
def only_own_games(
    pairings: Sequence[Pairing], journal: Journal, workers: Workers
) -> Iterator[None]:
    """Wrap a run, so that an opaque bot keeps old games only if it still plays as it did.

    That is when the run that played them was cut short, and the bot repeats both its fingerprint
    and its latest games.
    """
    tables = list(dict.fromkeys(each.rules for each in pairings))
    entries = filter(is_opaque, dict.fromkeys(_whole_entries(pairings)))
    before = {entry: fingerprint(entry, tables, workers) for entry in entries}
    for entry, found in before.items():
        same = journal.fingerprint(entry.name) == found
        same = same and _repeats_its_latest_games(entry, pairings, journal, workers)
        if not same and journal.forget(entry.name):
            print(f"{entry.name} may have changed, so its games are played anew.", file=sys.stderr)
        journal.set_fingerprint(entry.name, found)
    yield
    for entry, found in before.items():
        now = fingerprint(entry, tables, workers)
        journal.set_fingerprint(entry.name, None)
        # A bot that ignores its seed never repeats a fingerprint, and has not changed for that.
        if now != found and now == fingerprint(entry, tables, workers):
            raise BotError(f"{entry.name} changed while it was being played; play a copy of it")
