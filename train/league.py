"""Who sits at a training table."""

import numpy as np

from zombi_env.agents import Bot, load
from zombi_env.agents.policy import Weights
from zombi_env.agents.seat_policy import SeatPolicy
from zombi_env.engine.memory import Ints
from zombi_env.engine.sights import Handicap
from zombi_env.train import config
from zombi_env.train.blanks import UNTOLD
from zombi_env.train.config import EXPLOITER, SELF, SNAPSHOT

LEARNER = 0


class League:
    """The learner, one snapshot, one exploiter and the fixed bots, numbered in that order."""

    def __init__(self, settings: config.League, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        names = [SELF, SNAPSHOT, EXPLOITER, *settings.opponents]
        names += settings.teammates if settings.strangers else ()
        self.names = list(dict.fromkeys(names))
        self.fixed = [load(name, seed=int(rng.integers(2**63))) for name in self.names[3:]]
        self.past: dict[str, list[Weights]] = {SNAPSHOT: [], EXPLOITER: []}
        self._opponents, self._teammates = (
            np.cumsum([pool.get(name, 0) for name in self.names])
            for pool in (settings.opponents, settings.teammates)
        )

    def line_up(self, learner: SeatPolicy) -> list[Bot | None]:
        """The bots for one rollout. One of each past kind at a time keeps their batches large.

        Later ones are drawn more often, but the weakest stay: they are like strangers.
        """
        past = [
            SeatPolicy(kept[int(len(kept) * self.rng.power(2))]) if kept else learner
            for kept in self.past.values()
        ]
        return [None, *past, *self.fixed]

    def _draw(self, pool: Ints) -> int:
        return int(pool.searchsorted(self.rng.random() * pool[-1], "right"))

    def _handicap(self) -> int:
        muted, hidden, bare, parts = self.rng.random(4).tolist()
        handicap = int(Handicap.MUTE) if muted < self.settings.mute else 0
        if hidden < self.settings.hide:
            handicap |= Handicap.BARE if bare < 0.65 else int(parts * Handicap.BARE)
            handicap |= UNTOLD if bare < 0.45 else 0
        return handicap

    def seat(self, teams: list[int]) -> tuple[list[int], list[int]]:
        """Each seat's bot and handicap for a new game, given each seat's team."""
        rng, count = self.rng, max(teams) + 1
        if rng.random() < self.settings.mixed:
            bots = [self._draw(self._opponents) for _ in range(count)]
        else:
            bots = [self._draw(self._opponents)] * count
        home = int(rng.integers(count))
        bots[home] = LEARNER
        seating = [bots[team] for team in teams]
        if rng.random() < self.settings.strangers:
            ours = rng.permutation([seat for seat, team in enumerate(teams) if team == home])
            stranger = self._draw(self._teammates)
            for seat in ours[1 if rng.random() < 0.7 else 2 :]:
                seating[seat] = stranger
        handicaps = [self._handicap() if bot == LEARNER else 0 for bot in bots]
        if self.settings.mute == 1:  # its snapshots have never learned to speak either
            for team, bot in enumerate(bots):
                handicaps[team] |= Handicap.MUTE if self.names[bot] == SNAPSHOT else 0
        return seating, [handicaps[team] for team in teams]
