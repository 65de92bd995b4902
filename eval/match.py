"""One team of a bot against teams of another, each deal once with it on each team."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.arena import Arena, seat_teams
from zombi_env.agents.bot import Bot
from zombi_env.agents.loading import load
from zombi_env.batch import Batch
from zombi_env.engine.memory import Ints
from zombi_env.errors import RulesError
from zombi_env.eval.conduct import Clerk, summarise
from zombi_env.eval.intervals import Interval, difference, mean_interval
from zombi_env.rules import Rules, make_seed

Entrant: TypeAlias = str | os.PathLike[str] | Bot
CHUNK = 250  # deals played as one batch; fixed, so that no result depends on who plays them
MAX_DEALS = 1_000_000
_STREAM = 0xDEA1  # keeps these deals apart from those of a Batch with the same seed


class Estimate(NamedTuple):
    score: float
    low: float
    high: float
    fair: float
    games: int


@dataclass(frozen=True)
class Match:
    """Arrays over deals and rotations. In rotation `t` the bot is on team `t`."""

    scores: NDArray[np.float64]
    counts: NDArray[np.int32]  # conduct.COLUMNS along a third axis

    @functools.cached_property
    def estimate(self) -> Estimate:
        return Estimate(*mean_interval(self.scores), 1 / self.scores.shape[1], self.scores.size)

    @functools.cached_property
    def conduct(self) -> dict[str, float | None]:
        return summarise(self.counts)

    def above(self, other: "Match") -> Interval:
        """This match's score less that of another on the same deals."""
        return difference(self.scores, other.scores)


def join(parts: Sequence[Match]) -> Match:
    return Match(
        np.concatenate([part.scores for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )


def deal_seeds(seed: int, start: int, count: int) -> Ints:
    """The seeds of deals `start` onwards, as `Game(seed=...)` takes them."""
    stream = np.random.PCG64([_STREAM, make_seed(seed)])
    stream.advance(start)
    return (stream.random_raw(count) >> np.uint64(1)).astype(np.int64)


def seat_bots(bots: Sequence[Bot | None], rules: Rules, seeds: Ints, adhoc: bool = False) -> Arena:
    """An arena with each deal's rotations side by side. The second bot is the field."""
    rotations = len(rules.teams)
    games = seeds.repeat(rotations)
    arena = Arena(Batch(seeds=games.tolist(), autoreset=False, rules=rules), bots)
    team = np.arange(len(games)) % rotations
    mine = seat_teams(arena.batch) == team[:, None]
    if adhoc:
        mine &= mine.cumsum(1) == 1 + (games % np.array(rules.teams)[team])[:, None]
    arena.seating[:] = ~mine
    return arena


def play_out(arena: Arena) -> Match:
    """Play an arena from `seat_bots` to the end."""
    batch, mine = arena.batch, arena.seating == 0
    clerk, seats = Clerk(mine), mine.argmax(1)
    scores = np.zeros(len(batch))
    over = np.zeros(len(batch), np.bool_)
    while not over.all():
        arena.step()
        clerk.read(batch._games)
        ended = np.flatnonzero(batch.done > over)
        scores[ended], over[ended] = batch.rewards[ended, seats[ended]], True
    shape = -1, len(batch.rules.teams)
    exact = np.round(scores * 60) / 60  # a score is 0 or 1/k for k up to 5
    counts = clerk.counts.astype(np.int32).reshape(*shape, clerk.counts.shape[1])
    return Match(exact.reshape(shape), counts)


def play_match(
    a: Entrant,
    b: Entrant,
    rules: Rules,
    deals: int,
    seed: int,
    *,
    handicap: int = 0,
    field_handicap: int = 0,
    adhoc: bool = False,
) -> Match:
    """One team of `a` (with `adhoc`, one seat) against `b` in all the other seats."""
    if not isinstance(deals, int | np.integer) or not 1 <= deals <= MAX_DEALS:
        raise RulesError(f"deals must be a whole number from 1 to {MAX_DEALS:,}, not {deals!r}")
    parts = []
    for start in range(0, deals, CHUNK):
        seeds = deal_seeds(seed, start, min(CHUNK, deals - start))
        bots = [load(a, int(seeds[0]) // 2), load(b, int(seeds[0]) // 3)]
        arena = seat_bots(bots, rules, seeds, adhoc)
        arena.handicaps[:] = np.where(arena.seating, field_handicap, handicap)
        parts.append(play_out(arena))
    return join(parts)
