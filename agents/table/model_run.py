"""A command in which language models sit: what it will cost, and its replies for a resume."""

import contextlib
import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock
import platformdirs

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.bots.language.store import STORE_VARIABLE, Store
from zombi_env.agents.interface.guard import OutageError
from zombi_env.agents.interface.names import unlabelled
from zombi_env.errors import BotError, printable


def announce(requests: Counter[str]) -> None:
    for spec, count in requests.items():
        print(f"{printable(spec)}: about {int(float(f'{count:.2g}')):,} requests.", file=sys.stderr)


def identify(teams: Iterable[Iterable[object]]) -> list[list[str]]:
    """Name a line-up in a plan. A seat file goes by its digest, however its path is spelled."""
    return [
        [read_seat(spec).digest if is_seat_file(spec) else spec for spec in team]
        for team in ([str(unlabelled(bot)) for bot in team] for team in teams)
    ]


@contextlib.contextmanager
def model_run(requests: Counter[str], plan: object) -> Iterator[None]:
    """Keep the replies until the command ends well, so that the same `plan` can resume.

    `requests` has the expected number for each seat file. Raises BotError if a command with the
    same plan is running. Ends by printing what was sent, whether or not the command ends well.
    """
    if not requests:
        yield
        return
    seats = {read_seat(spec): spec for spec in requests}
    digests = sorted({seat.digest for seat in seats})
    name = hashlib.sha256(json.dumps([plan, digests]).encode()).hexdigest()[:16]
    path = platformdirs.user_state_path("zombi-env", appauthor=False) / "replies" / f"{name}.sqlite"
    with _locked(path):
        announce(requests)
        kept, largest_run = Store(path).start_run(requests.total())
        if kept:
            note = (
                f"Resuming: {kept:,} replies are kept in {path}. Any that fit this run are reused."
            )
            print(printable(note), file=sys.stderr)
        os.environ[STORE_VARIABLE] = str(path)
        try:
            yield
        finally:
            os.environ.pop(STORE_VARIABLE, None)
            with contextlib.suppress(OutageError):  # a broken store must not hide the first error
                for seat, spec in seats.items():
                    sent, tokens = Store(path).spend(seat.account)
                    note = f"{spec}: this start sent {sent:,} requests, for {tokens:,} tokens."
                    print(printable(note), file=sys.stderr)
        # A trial with fewer games must not drop what a longer, stopped run has paid for.
        if requests.total() >= largest_run or not kept:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold the lock on a file of replies, or raise BotError if another command holds it."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = filelock.FileLock(path.with_suffix(".lock")).acquire(blocking=False)
    except filelock.Timeout:
        raise BotError(
            "the same command is already running, and a second copy would pay for its replies again"
        ) from None
    except OSError as error:
        raise BotError(f"cannot keep replies in {path.parent}: {error.strerror}") from None
    with held:
        yield
