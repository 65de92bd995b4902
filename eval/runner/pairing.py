"""A match that is yet to be played: its blocks of deals, and the rule by which it stops."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.guard import Fault
from zombi_env.compiled import Handicap
from zombi_env.eval.faults import Pulse
from zombi_env.eval.match import (
    BLOCK,
    SLOW_BLOCK,
    LineUp,
    Match,
    deal_seeds,
    play_out,
    with_listening,
)
from zombi_env.eval.runner.entrants import Entry
from zombi_env.eval.stats.intervals import RISK, Interval, mean_interval
from zombi_env.rules import Rules

Condition: TypeAlias = Literal["team", "adhoc", "muted", "deaf", "no_deals"]
HANDICAPS: dict[Condition, int] = {
    "muted": Handicap.MUTE,
    "deaf": Handicap.DEAF,
    "no_deals": Handicap.NO_DEALS,
}
STRIKES = 2  # workers lost in one block before its match is abandoned


class Strike(NamedTuple):
    """A game in which a bot hung or took its worker down."""

    game: int
    bot: int  # its number in the line-up
    fault: int
    detail: str


@dataclass(frozen=True)
class Pairing:
    bot: Entry
    field: Entry
    rules: Rules
    deals: int
    seed: int
    condition: Condition = "team"
    listen: bool = False
    stop_early: bool = False
    handicaps: tuple[int, int] = (0, 0)  # for the bot and for the field, besides the condition's
    keep: bool = False  # whether the games come back too
    label: str = ""  # tells apart, in a journal, pairings of the same bots and teams

    @property
    def size(self) -> int:
        return BLOCK if self.bot.quick and self.field.quick else SLOW_BLOCK

    @property
    def blocks(self) -> int:
        return -(-self.deals // self.size)

    @property
    def looks(self) -> set[int]:
        """After how many blocks the score is looked at: 1, 2, 4 and so on, and all of them."""
        doubling = {2**power for power in range(self.blocks.bit_length())}
        return {self.blocks} | (doubling if self.stop_early else set())

    @property
    def risk(self) -> float:
        """Each look takes an equal part of the 5%, so an interval holds wherever it stops."""
        return RISK / len(self.looks)

    def interval(self, scores: NDArray[np.float64]) -> Interval:
        return mean_interval(scores, risk=self.risk)

    def is_clear(self, blocks: Sequence[NDArray[np.float64]]) -> bool:
        """Whether the scores of these first blocks end the match."""
        if len(blocks) not in self.looks:
            return False
        _, low, high = self.interval(np.concatenate(blocks))
        return not low <= 1 / len(self.rules.teams) <= high

    def games_in(self, block: int) -> int:
        return min(self.size, self.deals - block * self.size) * len(self.rules.teams)

    def play(self, block: int, strikes: Sequence[Strike], pulse: Pulse) -> Match:
        """Play one block in a worker. The games that ended earlier tries are forfeited."""
        seeds = deal_seeds(
            self.seed, block * self.size, self.games_in(block) // len(self.rules.teams)
        )
        # Many users' bots draw from these shared generators.
        random.seed(int(seeds[0]))
        np.random.seed(int(seeds[0]) % 2**32)
        line_up = LineUp(self.bot.teams[0], self.field.teams, self.rules, self.condition == "adhoc")
        arena = line_up.seat(seeds, pulse, self.listen or self.keep)
        self.bot.check_unchanged()
        self.field.check_unchanged()
        own = self.handicaps[0] | HANDICAPS.get(self.condition, 0)
        arena.handicaps[:] = np.where(arena.seating < arena.ours, own, self.handicaps[1])
        for strike in strikes:
            arena.forfeit(*strike)
        if len(strikes) >= STRIKES:
            for game in np.flatnonzero(arena.faults == 0).tolist():
                why = f"not played, after {STRIKES} games of one block hung or crashed"
                arena.forfeit(game, strikes[-1].bot, Fault.ABANDONED, why)
        match = play_out(arena)
        match = with_listening(match, line_up, seeds, pulse) if self.listen else match
        return match if self.keep else replace(match, histories=[])


def abandoned_by(block: Match) -> int | None:
    """The side that made a block, or the match that it ends, unplayable."""
    codes = block.faults[np.abs(block.faults) == Fault.ABANDONED]
    return int(codes[0] < 0) if codes.size else None
