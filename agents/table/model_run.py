"""A command in which language models sit: what it will cost, and its replies for a resume."""

import contextlib
import functools
import hashlib
import json
import math
import os
import secrets
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from zombi_env.agents.bots.language.seat_file import REPLIES, RESUMING, RUN, is_seat_file, read_seat
from zombi_env.agents.interface.bot import SightBot
from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.compiled import cache_folder
from zombi_env.core.games import Core
from zombi_env.rules import Rules


@functools.cache
def _choices_per_seat(rules: Rules) -> float:
    """Counted in games among `bloc`, which has few and makes no offers."""
    arena, bloc, choices = Arena(Core(rules, range(30)), [None]), load("bloc"), 0
    while not arena.core.done.all():
        for games, sights, keys in arena.ask().values():
            arena.actions[games] = cast(SightBot, bloc).choose_actions(sights, keys)
            choices += len(games)
        arena.advance(arena.actions)
    return choices / arena.seating.size


def expected_requests(teams: Sequence[Sequence[str]], rules: Rules, games: float) -> Counter[str]:
    """By seat file, for games with this line-up on each team."""
    requests: Counter[str] = Counter()
    for team in teams:
        for spec in filter(is_seat_file, team):
            seats = rules.players / len(teams) / len(team)
            requests[spec] += math.ceil(games * seats * _choices_per_seat(rules))
    return requests


def announce(requests: Counter[str]) -> None:
    for spec, count in requests.items():
        print(f"{spec}: about {int(float(f'{count:.2g}')):,} requests.", file=sys.stderr)


def resuming() -> bool:
    return os.environ.get(RESUMING) == "1"


@contextlib.contextmanager
def model_run(requests: Counter[str], plan: object) -> Iterator[None]:
    """Replies are kept until the command ends well, so the same `plan` never pays twice."""
    if not requests:
        yield
        return
    digests = [read_seat(spec).digest for spec in requests]
    name = hashlib.sha256(json.dumps([plan, digests]).encode()).hexdigest()[:16]
    path = (cache_folder() or Path()) / f"replies-{name}.sqlite"
    announce(requests)
    if path.exists():
        print("Resuming: replies that were kept are not asked for again.", file=sys.stderr)
    # In the environment, where worker processes find them too.
    os.environ.update({REPLIES: str(path), RESUMING: str(int(path.exists()))})
    os.environ[RUN] = secrets.token_hex(8)
    try:
        yield
    finally:
        for variable in (REPLIES, RESUMING, RUN):
            del os.environ[variable]
    path.unlink(missing_ok=True)
