"""The one filter of positions. Observations, masks and views are all made from its sight."""

from zombi_env.engine.actions import legal_actions
from zombi_env.engine.codes import NONE
from zombi_env.engine.jit.decorators import inlined
from zombi_env.engine.jit.primitives import copy_bytes
from zombi_env.engine.secrecy.handicaps import forget_ledger
from zombi_env.engine.state import HABIT_BYTES, HOUSE_BYTES, SEAT_BYTES, TABLE_BYTES, Sight, State


@inlined
def glance(game: State, seat: int, sight: Sight) -> None:
    """Write what `seat` observes: the public board, its own secrets and its legal actions."""
    board, secrets = game.board, game.secrets[seat]
    players = board.table.players
    copy_bytes(sight.house, 0, board.house, 0, HOUSE_BYTES + TABLE_BYTES + players * SEAT_BYTES)
    copy_bytes(sight.bonds, 0, board.bonds, 0, players * players)

    table, me = sight.table, sight.seats[seat]
    table.me, table.weapons, table.ammo = seat, secrets.weapons, secrets.ammo
    me.ballot, me.extra = secrets.ballot, secrets.extra
    if secrets.application:
        me.applied = secrets.application - 1
    if board.house.no_ledger:
        forget_ledger(sight)
    team = me.team
    for other in range(players):
        row = sight.seats[other]
        row.teammate = board.seats[other].team == team
        row.gift_to, row.gift_from = secrets.gift_to[other], secrets.gift_from[other]
    table.forecast = game.forecast * (table.scout == seat)
    if game.whisper and table.scout != NONE and board.seats[table.scout].team == team:
        table.whisper = game.whisper
    if table.turn == seat:
        copy_bytes(table.drawn, 0, game.drawn, 0, 3)
        copy_bytes(table.draft, 0, game.draft, 0, 3)
    sight.legal = legal_actions(sight)


@inlined
def look(game: State, seat: int, sight: Sight) -> None:
    """Write all that `seat` knows: what it observes, and everyone's habits."""
    glance(game, seat, sight)
    copy_bytes(sight.habits, 0, game.board.habits, 0, sight.table.players * HABIT_BYTES)
