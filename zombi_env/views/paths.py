"""A view's legal moves as paths of actions, and the sights met along them."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zombi_env.arrays import Bytes, Ints
from zombi_env.engine.actions import extend
from zombi_env.engine.codes import NONE
from zombi_env.engine.jit.decorators import entry
from zombi_env.engine.jit.primitives import copy_bytes
from zombi_env.engine.state import BOARD_BYTES, as_sight
from zombi_env.errors import BotError
from zombi_env.move import Move, to_actions
from zombi_env.views.view import View

LONGEST = 3  # an offer: candidate, listener, terms
Reach = NDArray[np.float64]
# As a cache's key, this is many times quicker to hash and compare than the Move itself.
fields_of = operator.attrgetter(*Move.model_fields)


def from_fields(fields: tuple[Any, ...]) -> Move:
    return Move(**dict(zip(Move.model_fields, fields, strict=True)))


@functools.lru_cache(maxsize=2**16)
def _padded_actions(fields: tuple[Any, ...], seat: int, players: int, spends: bool) -> bytes:
    """Return the action numbers of the move with these fields, padded to LONGEST with NONE."""
    return bytes(to_actions(from_fields(fields), seat, players, spends)).ljust(LONGEST, b"\xff")


def legal_paths(view: View) -> Bytes:
    """A row of actions for each legal move, padded with NONE. No row is the start of another."""
    moves, seat, players = view.legal_moves, view.seat, len(view.players)
    if not moves:
        raise BotError(f"seat {seat} has no legal move: it is not its turn")
    # House rules may give extra votes to an empty hand.
    spends = view.hand.weapons + view.hand.ammo > 0 or any(move.extra for move in moves)
    rows = bytearray().join(
        [_padded_actions(fields_of(move), seat, players, spends) for move in moves]
    )
    return np.frombuffer(rows, np.int8).reshape(-1, LONGEST)


@entry
def _fork(sight: Bytes, paths: Bytes, reach: Reach, depth: int, forks: Ints, rows: Bytes) -> int:
    """Write to `rows` the sight after each distinct prefix of `depth` actions; return how many.

    Paths with probability 0 in `reach` are skipped. `forks` gets each path's row. A row's legal
    actions are those that its paths go on with, whatever our own rules say.
    """
    count = 0
    for move in range(len(paths)):
        forks[move] = NONE
        if paths[move, depth] == NONE or reach[move] == 0:
            continue
        for other in range(move - 1, -1, -1):
            alike = forks[other] != NONE
            for step in range(depth):
                alike = alike and paths[other, step] == paths[move, step]
            if alike:
                forks[move] = forks[other]
                break
        if forks[move] == NONE:
            forks[move], begun = count, as_sight(rows[count])
            copy_bytes(rows[count], 0, sight, 0, BOARD_BYTES)
            for step in range(depth):
                extend(begun, begun.table.draft, int(paths[move, step]))
            begun.legal = 0
            count += 1
        as_sight(rows[forks[move]]).legal |= 1 << int(paths[move, depth])
    return count


@entry
def _advance(paths: Bytes, reach: Reach, depth: int, forks: Ints, probabilities: Reach) -> None:
    """Multiply each path's probability by its next action's. A duplicate path gets 0."""
    for move in range(len(paths)):
        if forks[move] != NONE:
            action = paths[move, depth]
            reach[move] *= probabilities[forks[move], action]
            if depth == LONGEST - 1 or paths[move, depth + 1] == NONE:
                probabilities[forks[move], action] = 0


def walk(sight: Bytes, paths: Bytes, weigh: Callable[[Bytes], NDArray[Any]]) -> Reach:
    """Return each move's probability. `weigh` maps a batch of sights to action probabilities."""
    reach, forks = np.ones(len(paths)), np.empty(len(paths), np.int64)
    rows = np.empty((len(paths), BOARD_BYTES), np.int8)
    for depth in range(LONGEST):
        count = _fork(sight, paths, reach, depth, forks, rows) if np.count_nonzero(reach) > 1 else 0
        if not count:
            break
        _advance(paths, reach, depth, forks, np.array(weigh(rows[:count]), np.float64))
    return reach
