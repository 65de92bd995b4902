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
from zombi_env.eval.runner.entrants import asks_a_model, enter, is_opaque
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.match_runner import play_all
from zombi_env.eval.runner.workers import Workers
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


@contextlib.contextmanager
def only_own_games(
    entries: Sequence[Entry], tables: Sequence[Rules], journal: Journal, workers: Workers
) -> Iterator[None]:
    """Wrap a run, so that an opaque bot keeps old games only if they are surely its own.

    That is when the run that played them was cut short, and the bot's fingerprint is the same.
    """
    before = {entry: fingerprint(entry, tables, workers) for entry in filter(is_opaque, entries)}
    for entry, found in before.items():
        if journal.fingerprint(entry.name) != found and journal.forget(entry.name):
            print(f"{entry.name} may have changed, so its games are played anew.", file=sys.stderr)
        journal.set_fingerprint(entry.name, found)
    yield
    for entry, found in before.items():
        journal.set_fingerprint(entry.name, None)
        # A bot that ignores its seed never repeats a fingerprint, and has not changed for that.
        if (now := fingerprint(entry, tables, workers)) != found:  # noqa: SIM102
            if now == fingerprint(entry, tables, workers):
                raise BotError(f"{entry.name} changed while it was being played; play a copy of it")
