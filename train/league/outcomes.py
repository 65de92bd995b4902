"""How a worker's games ended, for the run's curves."""

from collections import defaultdict

import numpy as np

from zombi_env.agents.interface.names import name_of
from zombi_env.agents.table.arena import Arena
from zombi_env.arrays import Floats, Ints
from zombi_env.train.league.matchmaking import LEARNER

Outcomes = dict[str, list[float]]  # by measure, a value for each game


class OutcomeLog:
    def __init__(self, arena: Arena, names: list[str]) -> None:
        self._arena, self._names = arena, list(map(name_of, names))
        self._returns = np.zeros(arena.seating.shape, np.float32)
        self._begun = np.zeros(len(arena.steps), np.int64)  # the step at which each game began
        self._ended: list[tuple[np.ndarray, ...]] = []

    def add(self, rewards: Floats, ended: Ints) -> None:
        """Call it after each step, before the games that have ended are seated again."""
        arena = self._arena
        self._returns += rewards
        if len(ended):
            lengths = arena.steps[ended] - self._begun[ended]
            by_seat = arena.seating, arena.core.endings()[0], arena.rewards, self._returns
            self._ended.append((lengths, *(each[ended] for each in by_seat)))
            self._returns[ended], self._begun[ended] = 0, arena.steps[ended]

    def take(self) -> Outcomes:
        """Return the measures of the games that have ended since the last call."""
        found: Outcomes = defaultdict(list)
        if not self._ended:
            return found
        lengths, seating, teams, scores, returns = map(
            np.concatenate, zip(*self._ended, strict=True)
        )
        ours, self._ended = seating == LEARNER, []
        found["length"], found["return"] = lengths.tolist(), returns.mean(1, where=ours).tolist()
        # A game counts against a bot only if that one played all the rest, and no teammate.
        other = seating.max(1)
        mixed = (teams[:, :, None] == teams[:, None]) & (ours[:, :, None] != ours[:, None])
        plain = (
            (ours | (seating == other[:, None])).all(1) & ~mixed.any((1, 2)) & (other != LEARNER)
        )
        for bot, score in zip(other[plain], scores.mean(1, where=ours)[plain], strict=True):
            found[f"league/{self._names[bot]}"].append(float(score))
        return found
