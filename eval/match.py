"""One team of a bot against teams of another, each deal once with it on each team."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.bots.neural.policy import Policy
from zombi_env.agents.bots.scripted.base import Script
from zombi_env.agents.interface.batched import as_batched
from zombi_env.agents.interface.bot import Bot, is_ours
from zombi_env.agents.interface.player import USAGE
from zombi_env.agents.loading import Entrant, load
from zombi_env.agents.table.line_up import seat_line_up
from zombi_env.arrays import Ints
from zombi_env.compiled import Handicap
from zombi_env.core.games import Core, GameHistory
from zombi_env.errors import BotError, RecordError, RulesError
from zombi_env.eval.faults import GuardedArena, Pulse
from zombi_env.eval.measures.conduct import Clerk, summarise
from zombi_env.eval.measures.listening import (
    SHAPE,
    can_be_probed,
    measure_listening,
    summarise_shifts,
)
from zombi_env.eval.stats.intervals import Interval, difference, mean_interval
from zombi_env.game import Record
from zombi_env.rules import Rules, make_rules, make_seed

Team: TypeAlias = Entrant | Sequence[Entrant]  # one bot, or one for each seat
# Deals played as one batch. They are fixed, so that no result depends on who plays them.
BLOCK, SLOW_BLOCK = 250, 25
MAX_DEALS = 1_000_000
ARRAYS = ("scores", "counts", "faults", "shifts", "table", "usage")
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
    table: NDArray[np.float64]  # every team's score along a third axis, from the bot's on
    usage: NDArray[np.int64]  # of models: the bot's, then the field's, with USAGE along the last
    details: dict[int, str] = field(default_factory=dict)
    histories: list[GameHistory] = field(default_factory=list)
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

    @functools.cached_property
    def records(self) -> list[Record]:
        """Each game, in the order of `scores.ravel()`. It needs a match with `record=True`."""
        if not self.histories:
            raise RecordError("this match kept no games: play it with record=True")
        return [Record.of(history) for history in self.histories]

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
    return Match(
        **arrays,
        details=details,
        histories=[history for part in parts for history in part.histories],
    )


def deal_seeds(seed: int, start: int, count: int) -> Ints:
    """The seeds of deals `start` onwards, as `Game(seed=...)` takes them."""
    stream = np.random.PCG64([_STREAM, make_seed(seed)])
    stream.advance(start)
    return (stream.random_raw(count) >> np.uint64(1)).astype(np.int64)


def is_exact(bot: Bot) -> bool:
    """Whether its probabilities are cheap to ask for."""
    return is_ours(bot) and isinstance(bot, Script | Policy)


def is_quick(bot: Bot) -> bool:
    return is_exact(bot) or as_batched(bot) is not None


def _listed(things: Any) -> list[Any]:
    listed = list(things) if isinstance(things, list | tuple) else [things]
    if not listed:
        raise BotError("a line-up needs at least one bot")
    return listed


class LineUp:
    """The scored team's bots, then each other team's, as numbers into `entrants`."""

    def __init__(self, ours: Team, field: Team | Sequence[Team], rules: Rules, adhoc: bool) -> None:
        self.rules, self.adhoc = rules, adhoc
        self.entrants: list[Entrant] = []
        self.teams = [self._number(_listed(ours), 0)]
        self.ours = len(self.entrants)
        others = [self._number(_listed(team), self.ours) for team in _listed(field)]
        if len(others) >= len(rules.teams):
            raise BotError(
                f"the field has {len(others)} teams, and the table room for {len(rules.teams) - 1}"
            )
        if adhoc and len(self.teams[0]) > 1:
            raise BotError("ad-hoc play seats one bot, not a line-up")
        self.teams += [others[at % len(others)] for at in range(len(rules.teams) - 1)]

    def _number(self, team: list[Entrant], first: int) -> list[int]:
        """An entrant that comes twice on one side is loaded once."""
        numbers = []
        for entrant in team:
            alike = (
                at
                for at, other in enumerate(self.entrants[first:], first)
                if other is entrant or (isinstance(entrant, str) and other == entrant)
            )
            numbers.append(next(alike, len(self.entrants)))
            self.entrants[numbers[-1] : numbers[-1] + 1] = [entrant]
        return numbers

    def load(self, seeds: Ints, number: int, twin: bool = False) -> Bot:
        """A fresh bot for a block, with a seed small enough for any library."""
        side = 2 if twin else int(number >= self.ours)
        seed = (int(seeds[0]) >> 8 * side) + number - (self.ours if side == 1 else 0)
        return load(self.entrants[number], seed % 2**32)

    def seat(self, seeds: Ints, pulse: Pulse | None = None, keep: bool = False) -> GuardedArena:
        """An arena with each deal's rotations side by side."""
        rotations, games = len(self.rules.teams), seeds.repeat(len(self.rules.teams))
        bots = [self.load(seeds, number) for number in range(len(self.entrants))]
        arena = GuardedArena(Core(self.rules, games, remember=keep), bots, self.ours, pulse)
        teams = places(arena.core)
        arena.seating[:] = seat_line_up(self.teams, teams)
        if self.adhoc:
            sizes, mine = np.array(self.rules.teams)[np.arange(len(games)) % rotations], teams == 0
            guest = mine & (mine.cumsum(1) == 1 + (games % sizes)[:, None])
            hosts = seat_line_up([self.teams[1], *self.teams[1:]], teams)
            arena.seating[:] = np.where(guest, 0, hosts)
        return arena


def places(core: Core) -> Ints:
    """Each seat's team, counted from the scored one. Game `g` scores team `g`, round and round."""
    teams: Ints = (core.seat_teams() - np.arange(len(core))[:, None]) % len(core.rules.teams)
    return teams


def play_out(arena: GuardedArena) -> Match:
    """Play an arena from `LineUp.seat` to the end."""
    seating, teams, rotations = arena.seating, places(arena.core), len(arena.core.rules.teams)
    on_team = teams[:, None] == np.arange(rotations)[:, None]  # games x teams x seats
    clerk, rewards = Clerk(seating < arena.ours), np.zeros(seating.shape)
    arena.open_games()
    histories = dict(arena.core.histories)
    while True:
        arena.step()
        core, numbers = arena.core, arena.numbers
        clerk.read(core.rows, numbers)
        if over := np.count_nonzero(core.done):
            rewards[numbers[core.done]] += core.rewards[core.done]  # paid once
            if over == len(core):
                break
            if over > max(len(core) // 5, 16):
                arena.drop_finished()
    table = np.take_along_axis(rewards, on_team.argmax(2), 1)
    table = np.round(table * 60) / 60  # 0 or 1/k for k up to 5, without float32's error
    for game in np.flatnonzero(arena.faults).tolist():
        blameless = ~(on_team[game] & (seating[game] == arena.culprits[game])).any(1)
        blameless[0] = arena.faults[game] < 0
        table[game] = blameless / blameless.sum()
    usage = np.zeros((len(table), 2, len(USAGE)), np.int64)
    for game, history in histories.items():
        for request in history.requests:
            side = int(seating[game, request["seat"]] >= arena.ours)
            usage[game, side] += [request[name] for name in USAGE]
    shape = len(table) // rotations, rotations
    return Match(
        table[:, 0].reshape(shape).copy(),
        clerk.counts.astype(np.int32).reshape(*shape, -1),
        arena.faults.reshape(shape),
        np.zeros((*shape, 0)),
        table.reshape(*shape, -1),
        usage.reshape(*shape, 2, -1),
        arena.details,
        list(histories.values()),
    )


def with_listening(match: Match, line_up: LineUp, seeds: Ints, pulse: Pulse | None = None) -> Match:
    """A block that kept its games, with the shifts of the scored team's first bot."""
    bot, shifts = line_up.load(seeds, 0, twin=True), np.zeros((match.scores.size, *SHAPE))
    if can_be_probed(bot):
        mine = line_up.seat(seeds).seating == 0
        shifts = measure_listening(bot, is_exact(bot), match.histories, mine, pulse)
    return replace(match, shifts=shifts.reshape(*match.scores.shape, *SHAPE))


def play_match(
    a: Team,
    b: Team | Sequence[Team],
    rules: Rules,
    deals: int,
    seed: int,
    *,
    handicap: int = 0,
    field_handicap: int = 0,
    adhoc: bool = False,
    listen: bool = False,
    record: bool = False,
) -> Match:
    """One team of `a` (with `adhoc`, one seat) against `b` in all the other seats.

    A list for `a` has a bot for each seat. A list for `b` has an entry for each other team, which
    may itself be a list by seat. It plays in this process, and raises BotError if a bot fails.
    """
    if not isinstance(deals, int | np.integer) or not 1 <= deals <= MAX_DEALS:
        raise RulesError(f"deals must be a whole number from 1 to {MAX_DEALS:,}, not {deals!r}")
    for given in (handicap, field_handicap):
        if not isinstance(given, int) or isinstance(given, bool) or given & ~_HANDICAPS:
            raise RulesError(f"a handicap is made of members of Handicap, not {given!r:.40}")
    if listen and (handicap or field_handicap):
        raise RulesError("listening is measured without handicaps")
    rules, seed = make_rules(rules), make_seed(seed)
    line_up = LineUp(a, b, rules, adhoc)
    size = BLOCK if all(is_quick(load(each)) for each in line_up.entrants) else SLOW_BLOCK
    blocks = [deal_seeds(seed, at, min(size, deals - at)) for at in range(0, deals, size)]

    def played(seeds: Ints) -> Match:
        arena = line_up.seat(seeds, keep=listen or record)
        arena.handicaps[:] = np.where(arena.seating < arena.ours, handicap, field_handicap)
        return play_out(arena)

    parts: Iterable[Match] = map(played, blocks)
    if listen:
        # A user's bot may have luck of its own, so it is questioned only after the last game.
        parts = parts if is_ours(load(line_up.entrants[0])) else list(parts)
        parts = map(with_listening, parts, itertools.repeat(line_up), blocks)
    match = join([part if record else replace(part, histories=[]) for part in parts])
    return replace(match, _deals=(rules.teams, seed))
