"""What the critic knows and the policy must not: the secrets, and who sits at the table.

Checkpoints depend on every field and its place. A change needs a new version of them.
"""

from ctypes import Structure, sizeof
from typing import Annotated

from zombi_env.agents.features import CAP, Count, Flag
from zombi_env.engine.board import card_room
from zombi_env.engine.jit import rule
from zombi_env.engine.memory import Ints, reader, struct
from zombi_env.engine.sights import Handicap
from zombi_env.engine.state import State
from zombi_env.train.promises import ROGUE

KINDS = 12  # bots told apart; any more share the last place


@struct
class Hindsight(Structure):
    """Lists of two are for the seat's own team, then for all the others."""

    forecast: Annotated[list[Flag], 3]
    armed: Annotated[list[Count], 2]
    usable: Annotated[list[Count], 2]
    idle_ammo: Annotated[list[Count], 2]
    usable_here: Annotated[list[Count], 2]
    sealed_votes: Annotated[list[Count], 2]
    muted: Annotated[list[Count], 2]
    hindered: Annotated[list[Count], 2]
    strangers: Count
    opponents: Annotated[list[Count], KINDS]
    rogues: Annotated[list[Count], 2]


HINDSIGHT_WIDTH = sizeof(Hindsight)
as_hindsight = reader(Hindsight)


@rule
def add(counts: list[int], place: int, count: int) -> None:
    counts[place] = min(counts[place] + count, CAP)


@rule
def look_behind(game: State, seating: Ints, handicaps: Ints, out: Hindsight) -> None:
    """Fill in a zeroed Hindsight for the seat whose turn it is."""
    board, table = game.board, game.board.table
    team = board.seats[table.turn].team
    if game.forecast:
        out.forecast[card_room(game.forecast)] = 1
    for seat in range(table.players):
        row, secrets = board.seats[seat], game.secrets[seat]
        side = 0 if row.team == team else 1
        usable = secrets.ammo if secrets.weapons else 0
        out.armed[side] += secrets.weapons > 0
        add(out.usable, side, usable)
        add(out.idle_ammo, side, secrets.ammo - usable)
        add(out.usable_here, side, usable if row.room == table.room else 0)
        if 0 <= secrets.ballot < table.players:
            add(
                out.sealed_votes,
                0 if board.seats[secrets.ballot].team == team else 1,
                1 + secrets.extra,
            )
        out.muted[side] += handicaps[seat] & Handicap.MUTE != 0
        out.hindered[side] += handicaps[seat] & Handicap.BARE != 0
        out.rogues[side] += handicaps[seat] & ROGUE != 0
        if side:
            add(out.opponents, min(int(seating[seat]), KINDS - 1), 1)
        else:
            out.strangers += seating[seat] != seating[table.turn]
