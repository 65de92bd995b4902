"""The learner's decisions, each linked to its seat's next one."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import as_state, entry
from zombi_env.core.games import Core
from zombi_env.learning import LAST, OPEN

Labels = NDArray[np.int32]


class Samples(NamedTuple):
    """A row for each decision of the learner that had a choice."""

    tables: Bytes  # this and `rest` are from `LeaguePolicy.encode`
    rest: Bytes
    critic_features: Bytes
    priors: Floats  # the critic's first guess, as a logit
    kinds: Bytes  # each action's Kind
    actions: Ints
    probabilities: Floats  # of the actions taken
    teacher_actions: Ints
    values: Floats  # the critic's expected score
    memories: Floats  # a recurrent network's, before the decision. Else it has no columns
    labels: Labels  # for an extra loss, as are the next. Else they have no columns
    states: Bytes
    following: Ints  # as `estimate_advantages` takes it
    rewards: Floats  # what the seat earns until its next decision


@entry
def _link(games: Bytes, asked: Ints, start: int, latest: Ints, following: Ints) -> None:
    """Make the samples from `start` on the latest of the seats to move in the `asked` games."""
    for place, game in enumerate(asked):
        seat = as_state(games[game]).board.table.turn
        if latest[game, seat] != OPEN:
            following[latest[game, seat]] = start + place
        latest[game, seat], following[start + place] = start + place, OPEN


@entry
def _earn(done: Flags, rewards: Floats, latest: Ints, following: Ints, earned: Floats) -> None:
    """Add each seat's reward to its latest sample. Where the game has ended, that is its last."""
    for game in range(len(done)):
        for seat, last in enumerate(latest[game]):
            if last != OPEN and (done[game] or rewards[game, seat]):
                earned[last] += rewards[game, seat]
                if done[game]:
                    following[last], latest[game, seat] = LAST, OPEN


@entry
def _share_draws(following: Ints, draws: Ints) -> None:
    """Give each sample the draw of its seat's first one."""
    for index, later in enumerate(following):
        if later >= 0:
            draws[later] = draws[index]


def shuffled_rows(samples: Samples, rng: np.random.Generator) -> Ints:
    """Shuffle the samples that have an outcome. With a memory, each seat's stay in one run."""
    rows = (samples.following != OPEN).nonzero()[0]
    if not samples.memories.shape[1]:
        return rng.permutation(rows)
    _share_draws(samples.following, draws := rng.permutation(len(samples.following)))
    ordered: Ints = rows[draws[rows].argsort(kind="stable")]
    return ordered


class SampleBuffer:
    """Gathers the samples of one rollout after another.

    A seat's latest sample has no outcome yet, so it is carried into the next rollout. Dropping it
    would drop most of the choices that got a seat eaten, and flatter the rest.
    """

    def __init__(self, core: Core, steps: int) -> None:
        self._core, self._count = core, 0
        self._latest = np.full((len(core), core.rules.players), OPEN, np.int64)
        self._room = len(core) * steps + self._latest.size
        self._samples: Samples | None = None

    def add(self, games: Ints, *columns: np.ndarray) -> None:
        """Add a sample for each of these games, given as the columns up to `states`."""
        if self._samples is None:
            ends: Any = np.empty(0, np.int64), np.empty(0, np.float32)
            self._samples = Samples._make((*(each[:0] for each in columns), *ends))
        stored: Any = self._samples
        if len(self._samples.actions) < self._room:
            self._samples = stored = Samples._make(map(self._with_room, stored))
        start, self._count = self._count, self._count + len(games)
        for kept, column in zip(stored, columns, strict=False):
            kept[start : self._count] = column
        stored.rewards[start : self._count] = 0
        _link(self._core.rows, games, start, self._latest, stored.following)

    def _with_room(self, carried: np.ndarray) -> np.ndarray:
        column = np.empty((self._room, *carried.shape[1:]), carried.dtype)
        column[: len(carried)] = carried
        return column

    def earn(self, rewards: Floats) -> None:
        """Call it after each step, with that step's rewards: games x seats."""
        if samples := self._samples:
            _earn(self._core.done, rewards, self._latest, *samples[-2:])

    @property
    def labels(self) -> Labels | None:
        """Those of the samples so far, in place."""
        return self._samples.labels[: self._count] if self._samples else None

    def take(self) -> Samples | None:
        """Return the rollout's samples, or None if it has none, and begin the next rollout."""
        if not (self._samples and self._count):
            return None
        samples = Samples._make(each[: self._count] for each in self._samples)
        waiting = self._latest != OPEN
        self._samples = Samples._make(each[self._latest[waiting]] for each in samples)
        self._count = len(self._samples.actions)
        self._latest[waiting] = np.arange(self._count)
        return samples
