"""The result of a match."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.guard import Fault
from zombi_env.core.games import GameHistory
from zombi_env.errors import RecordError, RulesError
from zombi_env.eval.measures.conduct import summarise
from zombi_env.eval.measures.listening import summarise_shifts
from zombi_env.eval.notebook import as_html
from zombi_env.eval.stats.intervals import Interval, difference, mean_interval
from zombi_env.game import Record

ARRAYS = ("scores", "counts", "faults", "culprits", "shifts", "table", "usage")


class Estimate(NamedTuple):
    score: float
    low: float
    high: float
    fair: float
    games: int


@dataclass(frozen=True)
class Match:
    """What `play_match` returns.

    `scores` has shape (deals, teams): the bot's score in each deal, when it played each team.
    """

    scores: NDArray[np.float64]
    counts: NDArray[np.int32]  # conduct.COLUMNS along a third axis
    faults: NDArray[np.int8]  # a Fault where a game was forfeited, negative if by the field
    culprits: NDArray[np.int8]  # who did: an index into the line-up's entrants, or NONE
    shifts: NDArray[np.float64]  # the listening measures, or empty
    table: NDArray[np.float64]  # every team's score along a third axis, from the bot's on
    usage: NDArray[np.int64]  # of models: the bot's, then the field's, with USAGE along the last
    details: dict[tuple[int, int], str]  # the first forfeit's message, by fault and culprit
    histories: list[GameHistory] = field(default_factory=list)
    _deals: tuple[tuple[int, ...], int] | None = None  # the teams and the seed

    @functools.cached_property
    def estimate(self) -> Estimate:
        """The mean `score`, its 95% interval (`low`, `high`), the `fair` share and the `games`."""
        return Estimate(*mean_interval(self.scores), 1 / self.scores.shape[1], self.scores.size)

    @functools.cached_property
    def conduct(self) -> dict[str, float | None]:
        """What the bot's seats said and did: counts, and rates that are None without a case."""
        return summarise(self.counts)

    @functools.cached_property
    def listening(self) -> dict[str, Interval | None]:
        """How far talk moved the bot's choices. Empty unless it was played with `listen=True`."""
        return summarise_shifts(self.shifts) if self.shifts.size else {}

    @functools.cached_property
    def records(self) -> list[Record]:
        """Each game, in the order of `scores.ravel()`. It needs a match with `record=True`."""
        if not self.histories:
            raise RecordError("this match kept no games: play it with record=True")
        return [Record.of(history) for history in self.histories]

    def __repr__(self) -> str:
        return f"Match({self.estimate})"

    def _repr_html_(self) -> str:
        *score, fair, games = self.estimate
        cells = [str(Interval(*score)), f"{fair:.3f}", f"{games:,}"]
        return as_html([[["score [95%]", "fair share", "games"], cells]])

    def above(self, other: "Match") -> Interval:
        """Return this score minus `other`'s, paired by deal, as `value`, `low` and `high`."""
        if (self._deals, self.scores.shape) != (other._deals, other.scores.shape):
            raise RulesError("only matches on the same table and deals can be compared")
        return difference(self.scores, other.scores)


def join(chunks: Sequence[Match]) -> Match:
    arrays: dict[str, Any] = {n: np.concatenate([getattr(c, n) for c in chunks]) for n in ARRAYS}
    details = {key: text for chunk in reversed(chunks) for key, text in chunk.details.items()}
    return Match(**arrays, details=details, histories=[h for c in chunks for h in c.histories])


def abandoned_by(match: Match) -> int | None:
    """Return the side that made the match unplayable, if one did: 0 is the bot, 1 the field."""
    codes = match.faults[np.abs(match.faults) == Fault.ABANDONED]
    return int(codes[0] < 0) if codes.size else None
