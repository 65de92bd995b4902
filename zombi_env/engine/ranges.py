"""Checks on observations from outside, since bots index with their features."""

from zombi_env.arrays import Bytes
from zombi_env.engine.codes import MAX_TEAMS, NOBODY, NONE, Action, Phase, Room, Step, Terms, Vote
from zombi_env.engine.jit.decorators import entry, rule
from zombi_env.engine.observe import ME, read_observation
from zombi_env.engine.state import Sight, scratch_sight


@rule
def features_in_range(sight: Sight, players: int) -> bool:
    table, draft = sight.table, sight.table.draft
    fine = table.players == players and 2 <= table.teams <= MAX_TEAMS
    fine &= table.turn == table.me or not sight.legal
    fine &= 0 <= table.first < players
    for seat in (table.turn, table.scout, table.offer_from, table.offer_choice):
        fine &= NONE <= seat < players
    fine &= NONE <= draft.choice < players and NONE <= draft.to < players
    for card in (table.horde, table.claim, table.forecast, table.whisper):
        fine &= 0 <= card <= 6
    for place in range(3):
        fine &= 0 <= table.drawn[place] <= 2 and table.zombies[place] >= 0
    fine &= 0 <= table.phase <= Phase.HAUNT and 0 <= draft.step <= Step.EXTRA
    fine &= 0 <= table.vote <= Vote.BLOCK and 0 <= table.last_vote <= Vote.BLOCK
    fine &= NONE <= table.room < Room.OUTSIDE and 0 <= table.offer_terms <= Terms.TRUCE
    fine &= 0 <= table.searching <= 3 and 0 <= table.ammo <= 2 * players
    for seat in range(players):
        row = sight.seats[seat]
        fine &= row.seat == seat and 0 <= row.order < players and 0 <= row.team < table.teams
        fine &= 0 <= row.room <= Room.OUTSIDE and NONE <= row.applied < Room.OUTSIDE
        fine &= 0 <= (row.alive | row.candidate | row.voter) <= 1 and 0 <= row.team_size <= 4
        fine &= NONE <= row.pledge < players
        for ballot in (row.ballot, row.last_ballot):
            fine &= NONE <= ballot < players or ballot == NOBODY
    return fine


@entry
def first_impossible(observations: Bytes, masks: Bytes) -> int:
    """Return the index of the first observation with a feature out of range, or NONE."""
    sight, players = scratch_sight(), (masks.shape[1] - Action.SEAT) // 3
    for index in range(len(observations)):
        if not 0 <= observations[index, ME] < players:
            return index
        read_observation(observations[index], masks[index], sight)
        if not features_in_range(sight, players):
            return index
    return NONE
