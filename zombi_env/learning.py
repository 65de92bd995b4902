"""Arrays to learn from: the decisions in records, and advantages for those in a `Batch`."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import NONE, entry
from zombi_env.core.games import Core
from zombi_env.errors import RecordError, ZombiError
from zombi_env.game import Record

# In place of the index of a seat's next decision: it is yet to be made, or the game ended first.
OPEN, LAST = -1, -2


class Decisions(NamedTuple):
    """A row for each action, game after game. `games` indexes the records that were given.

    `returns` is the score of the acting seat's team, or NaN in a game that did not end.
    """

    observations: Bytes
    masks: Bytes
    actions: Ints
    seats: Ints
    games: Ints
    returns: Floats


def _decisions_in_record(number: int, record: Record) -> Decisions:
    """Replay one record, and return its rows with `number` as their game."""
    if not isinstance(record, Record):
        raise RecordError(f"decisions takes Records, as from Record.load, not {record!r:.60}")
    game = record.replay()
    actions, core = game.core.histories[0].actions, Core(game.rules, [game.seed])
    observations, masks = (
        np.repeat(row, len(actions), 0) for row in (core.observations, core.masks)
    )
    seats = np.empty(len(actions), np.int64)
    for at, action in enumerate(actions):
        observations[at], masks[at], seats[at] = core.observations[0], core.masks[0], core.seat()
        core.take(action)
    scores = game.result.rewards if game.result else [math.nan] * game.rules.players
    returns = np.array(scores, np.float32)[seats]
    numbers = np.full(len(seats), number, np.int64)
    return Decisions(observations, masks, np.array(actions, np.int64), seats, numbers, returns)


def decisions(records: Iterable[Record]) -> Decisions:
    """Every action in these records, forced ones too, with what its seat knew then.

    The records are replayed, and must share a table size. Raises RecordError.
    """
    records = [records] if isinstance(records, Record) else records
    games = [_decisions_in_record(number, record) for number, record in enumerate(records)]
    if len(sizes := {game.masks.shape[1] for game in games}) != 1:
        raise RecordError(f"decisions needs records of one table size, and got {len(sizes)} sizes")
    columns: list[Any] = [np.concatenate(column) for column in zip(*games, strict=True)]
    return Decisions(*columns)


@entry
def estimate_advantages(
    following: Ints, values: Floats, rewards: Floats, gae_lambda: float, advantages: Floats
) -> None:
    """Fill in undiscounted GAE advantages. Each array has an entry for each decision, in order.

    `following` is the index of the same seat's next decision, and `rewards` what the seat earns
    until then. An OPEN decision gets 0, and only lends its value to the one before.
    """
    for index in range(len(values) - 1, -1, -1):
        later = following[index]
        if later == OPEN:
            advantages[index] = 0
        elif later == LAST:
            advantages[index] = rewards[index] - values[index]
        else:
            error = rewards[index] + values[later] - values[index]
            advantages[index] = error + gae_lambda * advantages[later]


def seat_advantages(
    seats: ArrayLike, values: ArrayLike, done: ArrayLike, rewards: ArrayLike, gae_lambda: float = 1
) -> tuple[Floats, Flags]:
    """Return undiscounted GAE advantages along each seat's own decisions, and which are known.

    `seats` and `values` are steps x games, from before each `Batch.step`. `done` (steps x games)
    and `rewards` (steps x games x players) are from after it. A reward counts for its seat's latest
    decision in that game. Both results are steps x games. The second is false for a seat's last
    decision in a game still going: leave those out of the loss. A value's target is the value plus
    its advantage.
    """
    seats, values, done = np.asarray(seats), np.asarray(values, np.float32), np.asarray(done, bool)
    rewards = np.asarray(rewards, np.float32)
    if rewards.ndim != 3 or {seats.shape, values.shape, done.shape} != {rewards.shape[:2]}:
        raise ZombiError(
            "seats, values and done must be steps x games, and rewards steps x games x players, "
            f"not {seats.shape}, {values.shape}, {done.shape} and {rewards.shape}"
        )
    following, earned = np.full(seats.shape, OPEN, np.int64), np.zeros(seats.shape, np.float32)
    # For each seat of each game: its next decision, and its rewards from this step until then.
    upcoming = np.full(rewards.shape[1:], OPEN, np.int64)
    pending = np.zeros(rewards.shape[1:], np.float32)
    for step in reversed(range(len(seats))):
        upcoming[done[step]], pending[done[step]] = LAST, 0
        pending += rewards[step]
        games = np.flatnonzero(seats[step] != NONE)
        acting = games, seats[step, games]
        following[step, games], earned[step, games] = upcoming[acting], pending[acting]
        upcoming[acting], pending[acting] = step * seats.shape[1] + games, 0
    found = np.empty(seats.size, np.float32)
    estimate_advantages(following.ravel(), values.flatten(), earned.ravel(), gae_lambda, found)
    return found.reshape(seats.shape), following != OPEN
