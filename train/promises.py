"""Which actions go back on a seat's word. Their costs are the trainer's, never the game's."""

from zombi_env.engine.actions import ATTIC_CARDS, PASS, seat_actions
from zombi_env.engine.board import protected
from zombi_env.engine.codes import NONE, Action, Phase, Step
from zombi_env.engine.jit import rule
from zombi_env.engine.state import Sight


@rule
def breaking(sight: Sight) -> int:
    """The ballots that break a pledge or a truce, and the pledges that would break a truce."""
    table = sight.table
    pledge = sight.seats[table.me].pledge
    if table.draft.step != Step.FIRST or (table.phase != Phase.VOTE and table.phase != Phase.TALK):
        return 0
    seats = protected(sight, table.me)
    if table.phase == Phase.VOTE and pledge != NONE:
        seats |= (1 << table.players) - 1 - (1 << pledge)
    return seat_actions(sight, seats)


@rule
def lying(sight: Sight) -> int:
    table = sight.table
    if table.phase != Phase.CLAIM and table.phase != Phase.WHISPER:
        return 0
    return ATTIC_CARDS & ~(1 << (Action.CARD_1 + table.forecast - 1))


@rule
def withholding(sight: Sight) -> int:
    """A pass by a seat that has not pledged, or by the scout."""
    table = sight.table
    unpledged = table.draft.step == Step.FIRST and sight.seats[table.me].pledge == NONE
    return PASS if table.phase == Phase.CLAIM or (table.phase == Phase.TALK and unpledged) else 0
