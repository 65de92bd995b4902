"""Blanks that a frontend may leave in a view, beyond its five optional parts."""

from zombi_env.engine.codes import NONE, Phase, Vote
from zombi_env.engine.jit import entry
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.state import as_sight

UNTOLD = 128  # a handicap bit that only the trainer reads


@entry
def leave_blanks(sights: Bytes, asked: Ints, handicaps: Ints) -> None:
    """Hide applications, the scout and the round, as a view of the required fields does."""
    for place in range(len(sights)):
        sight = as_sight(sights[place])
        table = sight.table
        if not handicaps[asked[place], table.me] & UNTOLD:
            continue
        if table.phase != Phase.CLAIM and table.phase != Phase.WHISPER:
            table.scout = NONE
        table.forecast, table.round = 0, min(table.round, 1)
        at_door = table.vote == Vote.ATTIC or table.vote == Vote.BASEMENT
        for seat in range(table.players):
            row = sight.seats[seat]
            row.admitted = 0
            if not (at_door and row.candidate):
                row.applied = NONE
