"""One team of a bot against teams of another, each deal once with it on each team."""

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.bot import Bot, is_ours
from zombi_env.agents.loading import load
from zombi_env.agents.neural.policy import Policy
from zombi_env.agents.scripted.base import Script
from zombi_env.arrays import Ints
from zombi_env.compiled import Handicap
from zombi_env.core.games import Core
from zombi_env.errors import RulesError
from zombi_env.eval.faults import GuardedArena, Pulse
from zombi_env.eval.measures.conduct import Clerk, summarise
from zombi_env.eval.measures.listening import SHAPE, Listener, summarise_shifts
from zombi_env.eval.stats.intervals import Interval, difference, mean_interval
from zombi_env.rules import Rules, make_rules, make_seed

Entrant: TypeAlias = str | os.PathLike[str] | Bot
# Deals played as one batch. They are fixed, so that no result depends on who plays them.
BLOCK, SLOW_BLOCK = 250, 25
MAX_DEALS = 1_000_000
ARRAYS = ("scores", "counts", "faults", "shifts")
_HANDICAPS = Handicap.BARE | Handicap.MUTE | Handicap.NO_DEALS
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
    faults: NDArray[np.int8]
    shifts: NDArray[np.float64]  # a Listener's, or empty
    details: dict[int, str] = field(default_factory=dict)
    _deals: tuple[tuple[int, ...], int] | None = None  # the teams and the seed

    @functools.cached_property
    def estimate(self) -> Estimate:
        """The mean score, its 95% interval, the fair share and the number of games."""
        return Estimate(*mean_interval(self.scores), 1 / self.scores.shape[1], self.scores.size)

    @functools.cached_property
    def conduct(self) -> dict[str, float | None]:
        """What the bot's seats said and did: counts, and rates that are None without a case."""
        return summarise(self.counts)

    @functools.cached_property
    def listening(self) -> dict[str, Interval | None]:
        """Empty unless the match was played with `listen=True`."""
        return summarise_shifts(self.shifts) if self.shifts.size else {}

    def above(self, other: "Match") -> Interval:
        """This match's score less that of another on the same deals."""
        if (self._deals, self.scores.shape) != (other._deals, other.scores.shape):
            raise RulesError("only matches on the same table and deals can be compared")
        return difference(self.scores, other.scores)


def join(parts: Sequence[Match]) -> Match:
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in ARRAYS
    }
    details = {code: text for part in reversed(parts) for code, text in part.details.items()}
    return Match(**arrays, details=details)


def deal_seeds(seed: int, start: int, count: int) -> Ints:
    """The seeds of deals `start` onwards, as `Game(seed=...)` takes them."""
    stream = np.random.PCG64([_STREAM, make_seed(seed)])
    stream.advance(start)
    return (stream.random_raw(count) >> np.uint64(1)).astype(np.int64)


def is_quick(bot: Bot) -> bool:
    return is_ours(bot) and isinstance(bot, Script | Policy)


def load_for(entrant: Entrant, seeds: Ints, side: int) -> Bot:
    """A fresh bot for a block, with a seed small enough for any library."""
    return load(entrant, (int(seeds[0]) >> 8 * side) % 2**32)


def seat_bots(
    bots: Sequence[Bot], rules: Rules, seeds: Ints, adhoc: bool, pulse: Pulse | None = None
) -> GuardedArena:
    """An arena with each deal's rotations side by side. The second bot is the field."""
    rotations = len(rules.teams)
    games = seeds.repeat(rotations)
    arena = GuardedArena(Core(rules, games), bots, pulse)
    team = np.arange(len(games)) % rotations
    mine = arena.batch.seat_teams() == team[:, None]
    if adhoc:
        mine &= mine.cumsum(1) == 1 + (games % np.array(rules.teams)[team])[:, None]
    arena.seating[:] = ~mine
    return arena


def play_out(arena: GuardedArena, twin: Bot | None = None) -> Match:
    """Play an arena from `seat_bots` to the end. A `twin` of side 0 is tested for listening."""
    listener = None if twin is None else Listener(arena, twin, is_quick(twin))
    mine, rotations = arena.seating == 0, len(arena.batch.rules.teams)
    clerk, seats, scores = Clerk(mine), mine.argmax(1), np.zeros(len(mine))
    while True:
        if listener:
            listener.probe()
        arena.step()
        batch, numbers = arena.batch, arena.numbers
        clerk.read(batch.rows, numbers)
        if over := np.count_nonzero(batch.done):
            ended = np.flatnonzero(batch.done)
            scores[numbers[ended]] += batch.rewards[ended, seats[numbers[ended]]]  # paid once
            if over == len(batch):
                break
            if over > max(len(batch) // 5, 16):
                arena.drop_finished()
    scores = np.round(scores * 60) / 60  # 0 or 1/k for k up to 5, without float32's error
    shape = len(mine) // rotations, rotations
    return Match(
        np.where(arena.faults, arena.faults < 0, scores).reshape(shape),
        clerk.counts.astype(np.int32).reshape(*shape, -1),
        arena.faults.reshape(shape),
        listener.shifts.reshape(*shape, *SHAPE) if listener else np.zeros((*shape, 0)),
        arena.details,
    )


def block_size(bots: Iterable[Bot]) -> int:
    return BLOCK if all(map(is_quick, bots)) else SLOW_BLOCK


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
    listen: bool = False,
) -> Match:
    """One team of `a` (with `adhoc`, one seat) against `b` in all the other seats.

    It plays in this process, and raises BotError if a bot fails.
    """
    if not isinstance(deals, int | np.integer) or not 1 <= deals <= MAX_DEALS:
        raise RulesError(f"deals must be a whole number from 1 to {MAX_DEALS:,}, not {deals!r}")
    for given in (handicap, field_handicap):
        if not isinstance(given, int) or isinstance(given, bool) or given & ~_HANDICAPS:
            raise RulesError(f"a handicap is made of members of Handicap, not {given!r:.40}")
    if listen and (handicap or field_handicap):
        raise RulesError("listening is measured without handicaps")
    rules, seed, parts = make_rules(rules), make_seed(seed), []
    size = block_size([load(a), load(b)])
    for start in range(0, deals, size):
        seeds = deal_seeds(seed, start, min(size, deals - start))
        arena = seat_bots([load_for(a, seeds, 0), load_for(b, seeds, 1)], rules, seeds, adhoc)
        arena.handicaps[:] = np.where(arena.seating, field_handicap, handicap)
        parts.append(play_out(arena, load_for(a, seeds, 2) if listen else None))
    return replace(join(parts), _deals=(rules.teams, seed))
