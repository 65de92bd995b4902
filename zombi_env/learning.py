"""Arrays to learn from: the decisions in records, and the credit for those in a `Batch`."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.core.games import Core
from zombi_env.engine.codes import NONE
from zombi_env.errors import RecordError, ZombiError
from zombi_env.game import Record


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


def _decisions_in(number: int, record: Record) -> Decisions:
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
    games = [_decisions_in(number, record) for number, record in enumerate(records)]
    if len(sizes := {game.masks.shape[1] for game in games}) != 1:
        raise RecordError(f"decisions needs records of one table size, and got {len(sizes)} sizes")
    columns: list[Any] = [np.concatenate(column) for column in zip(*games, strict=True)]
    return Decisions(*columns)


def seat_advantages(
    seats: ArrayLike, values: ArrayLike, done: ArrayLike, rewards: ArrayLike, gae_lambda: float = 1
) -> tuple[Floats, Flags]:
    """Chain each seat's decisions to its team's score, without discount. Gives GAE advantages.

    `seats` and `values` are steps x games, from before each `Batch.step`. `done` and `rewards` are
    stacked from after it. The second result is false for a seat's last decision in a game that is
    still going: leave those out of the loss. A value's target is the value plus its advantage.
    """
    seats, values, done = np.asarray(seats), np.asarray(values, np.float32), np.asarray(done, bool)
    rewards = np.asarray(rewards, np.float32)
    if rewards.ndim != 3 or {seats.shape, values.shape, done.shape} != {rewards.shape[:2]}:
        raise ZombiError(
            "seats, values and done must be steps x games, and rewards steps x games x players, "
            f"not {seats.shape}, {values.shape}, {done.shape} and {rewards.shape}"
        )
    advantages, closed = np.zeros_like(values), np.zeros_like(done)
    onward = np.full(rewards.shape[1:], np.nan, np.float32)  # each seat's return from here on
    for step in reversed(range(len(seats))):
        onward[done[step]] = rewards[step, done[step]]
        games = np.flatnonzero(seats[step] != NONE)
        acting, value = seats[step, games], values[step, games]
        closed[step, games] = ~np.isnan(onward[games, acting])
        advantages[step, games] = np.nan_to_num(onward[games, acting] - value)
        onward[games, acting] = value + gae_lambda * advantages[step, games]
    return advantages, closed
