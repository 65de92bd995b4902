"""What the critic knows and the policy must not: the secrets, and who sits at the table.

Policy files and checkpoints depend on every field's place, so add new fields at the end.
"""

import math
from ctypes import Structure, sizeof
from typing import Annotated

from zombi_env.agents.bots.neural.features import CAP, Count, Flag
from zombi_env.arrays import Ints
from zombi_env.compiled import Handicap, State, card_room, reader, rule, struct

DEFECTOR = 256  # a handicap bit for the trainer alone: no manners, no costs and no noise
KINDS = 12  # bots told apart; any more share the last place


@struct
class CriticFeatures(Structure):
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
    defectors: Annotated[list[Count], 2]
    teammates: Annotated[list[Count], KINDS]


CRITIC_WIDTH = sizeof(CriticFeatures)
as_critic_features = reader(CriticFeatures)


@rule
def add_capped(counts: list[int], place: int, count: int) -> None:
    counts[place] = min(counts[place] + count, CAP)


@rule
def describe_secrets(game: State, seating: Ints, handicaps: Ints, out: CriticFeatures) -> None:
    """Fill in a zeroed CriticFeatures for the seat whose turn it is."""
    board, table = game.board, game.board.table
    team = board.seats[table.turn].team
    if game.forecast:
        out.forecast[card_room(game.forecast)] = 1
    for seat in range(table.players):
        row, secrets = board.seats[seat], game.secrets[seat]
        side = 0 if row.team == team else 1
        usable = secrets.ammo if secrets.weapons else 0
        out.armed[side] += secrets.weapons > 0
        add_capped(out.usable, side, usable)
        add_capped(out.idle_ammo, side, secrets.ammo - usable)
        add_capped(out.usable_here, side, usable if row.room == table.room else 0)
        if 0 <= secrets.ballot < table.players:
            voted_for = 0 if board.seats[secrets.ballot].team == team else 1
            add_capped(out.sealed_votes, voted_for, 1 + secrets.extra)
        out.muted[side] += handicaps[seat] & Handicap.MUTE != 0
        out.hindered[side] += handicaps[seat] & Handicap.BARE != 0
        out.defectors[side] += handicaps[seat] & DEFECTOR != 0
        if side:
            add_capped(out.opponents, min(int(seating[seat]), KINDS - 1), 1)
        elif seating[seat] != seating[table.turn]:
            out.strangers += 1
            out.teammates[min(int(seating[seat]), KINDS - 1)] += 2 if row.alive else 1


@rule
def prior_logit(game: State) -> float:
    """A guess at the team's score from the teams' sizes. A new critic only has to correct it."""
    board = game.board
    own, total = board.seats[board.table.turn].team_size ** 3, 0
    for seat in range(board.table.players):
        total += board.seats[seat].alive * board.seats[seat].team_size ** 2
    return math.log((own + 0.03 * total + 0.01) / (1.03 * total - own + 0.01))
