"""A sight's form as arrays: the observation, the mask and the critic's state."""

import numpy as np

from zombi_env.arrays import Bytes
from zombi_env.engine.codes import Action
from zombi_env.engine.jit.decorators import inlined, rule
from zombi_env.engine.jit.primitives import copy_bytes
from zombi_env.engine.state import SEAT_BYTES, TABLE_BYTES, Column, Sight, State, Table

ME = Table.me.offset  # type: ignore[attr-defined]
# Row b holds the eight bits of the byte b, so that a mask is written eight actions at a time.
BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").copy()


@inlined
def write_board(sight: Sight, first: int, out: Bytes) -> int:
    """Write a sight as an observation, with seat rows from `first` on. Return its length."""
    players = sight.table.players
    copy_bytes(out, 0, sight.table, 0, TABLE_BYTES)
    at, seat = TABLE_BYTES, first
    for _ in range(players):  # copies of one size leave the processor nothing to guess
        copy_bytes(out, at, sight.seats, seat * SEAT_BYTES, SEAT_BYTES)
        at, seat = at + SEAT_BYTES, seat + 1 if seat + 1 < players else 0
    copy_bytes(out, at, sight.bonds, 0, players * players)
    return at + players * players


@inlined
def write_mask(legal: int, mask: Bytes) -> None:
    last = len(mask) - 8
    for at in range(0, last, 8):
        copy_bytes(mask, at, BITS, 8 * ((legal >> at) & 255), 8)
    copy_bytes(mask, last, BITS, 8 * ((legal >> last) & 255), 8)


@rule
def read_observation(observation: Bytes, mask: Bytes, sight: Sight) -> None:
    """The inverse of `write_board` and `write_mask`."""
    players = (len(mask) - Action.SEAT) // 3
    rows, before = players * SEAT_BYTES, int(observation[ME]) * SEAT_BYTES
    copy_bytes(sight.table, 0, observation, 0, TABLE_BYTES)
    copy_bytes(sight.seats, before, observation, TABLE_BYTES, rows - before)
    copy_bytes(sight.seats, 0, observation, TABLE_BYTES + rows - before, before)
    copy_bytes(sight.bonds, 0, observation, TABLE_BYTES + rows, players * players)
    legal = 0
    for action in range(len(mask)):
        if mask[action]:
            legal |= 1 << action
    sight.legal = legal


@rule
def write_state(game: State, out: Bytes) -> None:
    """Write the global state for a critic: the board, each seat's secrets and the deck."""
    at = write_board(game.board, 0, out)
    for seat in range(game.board.table.players):
        if game.secrets[seat].application:
            out[TABLE_BYTES + seat * SEAT_BYTES + Column.applied] = (
                game.secrets[seat].application - 1
            )
        copy_bytes(out, at, game.secrets[seat], 0, 4)
        at += 4
    out[at], out[at + 1] = game.forecast, game.whisper
    copy_bytes(out, at + 2, game.drawn, 0, 3)
    copy_bytes(out, at + 5, game.deck, 0, len(out) - at - 5)
