"""The description of a match: who plays, on which deals, and when it may stop."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.names import distinct_names, unlabelled
from zombi_env.agents.loading import Entrant
from zombi_env.agents.table.line_up import LineUp, number_entrants
from zombi_env.arrays import Ints
from zombi_env.compiled import Handicap
from zombi_env.errors import BotError
from zombi_env.eval.stats.intervals import RISK, Interval, mean_interval
from zombi_env.rules import Rules, make_seed

Condition: TypeAlias = Literal["team", "adhoc", "muted", "deaf", "no_deals"]
HANDICAPS: dict[Condition, int] = {
    "muted": Handicap.MUTE,
    "deaf": Handicap.DEAF,
    "no_deals": Handicap.NO_DEALS,
}
# Deals played as one batch. They are fixed, so that no result depends on who plays them.
CHUNK, SLOW_CHUNK, BUDGETED_CHUNK = 250, 25, 5
MAX_DEALS = 1_000_000
_STREAM = 0xDEA1  # keeps these deals apart from those of a Batch with the same seed


def deal_seeds(seed: int, start: int, count: int) -> Ints:
    """Return the seeds of a match's deals from `start` on, as `Game(seed=...)` takes them."""
    stream = np.random.PCG64([_STREAM, make_seed(seed)])
    stream.advance(start)
    return (stream.random_raw(count) >> np.uint64(1)).astype(np.int64)


@dataclass(frozen=True)
class Entry:
    """One side of a match: a bot, or a line-up of them."""

    teams: tuple[tuple[Entrant, ...], ...]  # what `load` takes, for each seat of each team
    fast: bool  # whether all its bots are
    name: str = ""
    digest: str = ""  # of its files
    parts: tuple[str, ...] = ()  # the names of the entries that it sets side by side
    notes: tuple[str, ...] = ()  # its levels' versions, and how the tables differ from its training
    baseline: "Entry | None" = None  # the same, with each model's delegate in its place
    questions: tuple[str, ...] = ()  # the kinds that those models answer

    @property
    def specs(self) -> list[str]:
        return list(dict.fromkeys(str(unlabelled(spec)) for team in self.teams for spec in team))


@dataclass(frozen=True)
class Pairing:
    """One team of `bot` against the `field`. Each deal is played once with it on each team."""

    bot: Entry
    field: Entry
    rules: Rules
    deals: int
    seed: int
    condition: Condition = "team"
    listen: bool = False
    stop_early: bool = False
    handicaps: tuple[int, int] = (0, 0)  # for the bot and for the field, besides the condition's
    keep: bool = False  # whether the games' histories come back too
    most_requests: int = 0  # above 0, it stops before its models may need more
    label: str = ""  # tells apart, in a journal, pairings of the same bots and teams

    def __post_init__(self) -> None:
        distinct_names(bot for team in self.bot.teams + self.field.teams for bot in team)

    @functools.cached_property
    def line_up(self) -> LineUp:
        """The scored team first, then the others. The scored entrants come before the field's."""
        ours = LineUp.of(self.bot.teams, 1, self.rules)
        field = LineUp.of(self.field.teams, len(self.rules.teams) - 1, self.rules)
        if self.condition == "adhoc" and len(self.bot.teams[0]) > 1:
            raise BotError("ad-hoc play seats one bot, not a line-up")
        places = np.concatenate([ours.places, field.places + len(ours.entrants)])
        sides = (number_entrants([*chain(*side.teams)])[0] for side in (self.bot, self.field))
        return LineUp([*ours.entrants, *field.entrants], places, distinct_names(chain(*sides)))

    @property
    def chunk_size(self) -> int:
        if self.most_requests:
            return BUDGETED_CHUNK
        return CHUNK if self.bot.fast and self.field.fast else SLOW_CHUNK

    @property
    def chunks(self) -> int:
        return -(-self.deals // self.chunk_size)

    def deals_in(self, chunk: int) -> int:
        return min(self.chunk_size, self.deals - chunk * self.chunk_size)

    @property
    def looks(self) -> set[int]:
        """After how many chunks the score is looked at: 1, 2, 4 and so on, and all of them."""
        doubling = {2**power for power in range(self.chunks.bit_length())}
        return {self.chunks} | (doubling if self.stop_early else set())

    @property
    def risk(self) -> float:
        """Each look takes an equal part of the 5%, so an interval holds wherever it stops."""
        return RISK / len(self.looks)

    def interval(self, scores: NDArray[np.float64]) -> Interval:
        return mean_interval(scores, risk=self.risk)

    def is_spent(self, requests: Sequence[int]) -> bool:
        """Whether one more chunk, twice as costly as any of these, would pass `most_requests`."""
        return 0 < self.most_requests < sum(requests) + 2 * max(requests)

    def stops_after(self, chunks: Sequence[NDArray[np.float64]]) -> bool:
        """Whether these first chunks' scores end the match: they are all, or clearly unfair."""
        if len(chunks) not in self.looks:
            return False
        _, low, high = self.interval(np.concatenate(chunks))
        return len(chunks) == self.chunks or not low <= 1 / len(self.rules.teams) <= high
