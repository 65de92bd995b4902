"""What the seat network reads: a sight restated from its owner's side, for any table size.

Policy files depend on every field's place, so add new fields at the end. A stored network reads
only as many as its weights have rows for.
"""

import ctypes
from ctypes import Structure, sizeof
from typing import Annotated, TypeAlias

import numpy as np

from zombi_env.compiled import Int8, Sight, inlined, reader, struct

Flag: TypeAlias = Int8
Count: TypeAlias = Annotated[int, ctypes.c_uint8]
CAP = 12  # where counts stop


@struct
class SeatFeatures(Structure):
    """The focus is the candidate under discussion, and the partner the other side of a deal."""

    teammate: Flag
    me: Flag
    alive: Flag
    team_size: Count
    rival: Flag  # of the largest other team
    ahead: Flag
    level: Flag
    lowest_alive: Flag  # in its team, as are the next two
    lowest_candidate: Flag
    first_candidate: Flag
    number: Count
    order: Count
    later: Flag
    room: Annotated[list[Flag], 3]
    with_me: Flag
    applied: Annotated[list[Flag], 3]
    scout: Flag
    holds_cards: Flag
    cards: Count
    armed: Flag
    ammo_shown: Count
    candidate: Flag
    voter: Flag
    pledged: Flag
    committed: Flag
    pledges_from_us: Count
    pledges_from_them: Count
    most_pledged: Flag
    my_pledge: Flag
    pledged_to_us: Flag
    pledged_to_its_own: Flag
    pledged_to_focus: Flag
    focus: Flag
    team_of_focus: Flag
    partner: Flag
    team_voters: Count
    team_candidates: Count
    votes: Count
    last_votes: Count
    last_chose_us: Flag
    breaks_pledges: Count
    breaks_deals: Count
    lies: Count
    deal: Flag
    truce: Flag
    protected: Flag
    betrayed_us: Flag
    betrayed_by_us: Flag
    gave_to_me: Flag
    my_gift: Annotated[list[Flag], 2]
    nameable: Flag
    distrusted: Flag
    outlaw: Flag
    never_pledges: Flag
    agreed_with_me: Flag  # on the last ballot
    last_chose_its_own: Flag
    its_gift: Annotated[list[Flag], 2]
    honest_pledges: Count
    # While rooms are chosen.
    true_claims: Count  # of the scout, as is the next
    false_claims: Count
    unplaced: Flag  # another survivor, whose application I have not seen
    likes: Annotated[list[Count], 3]  # in eighths, how often it has applied for each room
    last_applied: Annotated[list[Flag], 3]
    # While a vote is at hand. Past ballots are of its kind: for a victim, or for a favour.
    kept_pledges: Count
    pledged_to_me: Flag
    pledged_to_rival: Flag
    pledges_from_its_own: Count
    voted: Flag
    voted_for_us: Flag
    support: Count  # ballots that I have seen for it, and pledges of those still to be seen
    our_support: Count
    behind: Count  # the support that it lacks to take a place
    ahead_by: Count
    last_votes_from_us: Count
    chose_me: Count  # from here on, in eighths of its past ballots
    chose_us: Count
    chose_itself: Count
    chose_its_own: Count
    chose_focus: Count
    favoured_by_us: Count  # the same, added up over my teammates who may vote
    favoured_by_them: Count
    we_condemned_it: Count  # my team's ballots for it to be eaten
    i_condemned_it: Count
    i_backed_it: Count


@struct
class TableFeatures(Structure):
    """Lists of three are by room. `word` is the attic card as my own team gave it."""

    phase: Annotated[list[Flag], 11]
    step: Annotated[list[Flag], 4]
    vote: Annotated[list[Flag], 4]
    revote: Flag
    places: Count
    last_lap: Flag
    night: Flag
    room: Annotated[list[Flag], 3]
    zombies: Annotated[list[Count], 3]
    clear: Annotated[list[Flag], 3]
    crowd: Annotated[list[Count], 3]  # by day, those who have applied
    ours: Annotated[list[Count], 3]
    rivals: Annotated[list[Count], 3]
    excess: Annotated[list[Count], 3]
    outnumbered: Annotated[list[Flag], 3]
    undecided: Count
    ours_undecided: Count
    armed: Flag
    spare_weapon: Flag
    ammo: Count
    usable: Count
    can_save: Flag
    drawn: Annotated[list[Count], 2]
    deck: Count
    scouting: Flag
    word: Annotated[list[Flag], 6]
    claim: Annotated[list[Flag], 6]
    doubt: Count
    used: Annotated[list[Flag], 6]
    terms: Annotated[list[Flag], 4]
    team_size: Annotated[list[Flag], 4]
    rival_size: Annotated[list[Flag], 4]
    lead: Annotated[list[Flag], 5]
    others: Count
    teams_alive: Count
    score: Count
    our_voters: Count
    their_voters: Count
    unheard: Count
    our_candidates: Count
    their_candidates: Count
    focus_ours: Flag
    focus_rival: Flag
    focus_pledges: Count
    partner_ours: Flag
    partner_rival: Flag
    players: Count
    day: Count
    last_day: Flag
    open_ballots: Flag
    silent: Flag
    whispers: Flag
    binding: Flag
    majority: Flag
    unknown: Annotated[list[Flag], 5]
    defector: Flag  # set only by the trainer, for a sparring team that is free to break its word
    rank: Annotated[list[Flag], 4]  # among my team's survivors, by seat
    unseen: Count  # applications made before mine that I am not shown
    ours_unseen: Count
    last_vote: Annotated[list[Flag], 5]
    nobody_pledges: Flag
    # While rooms are chosen. A risk is for each of the crowds that `room_features.py` lists.
    whispered: Flag
    told_room: Annotated[list[Flag], 3]
    scout_true: Count
    scout_false: Count
    risk: Annotated[list[Count], 12]  # the attic cards that would bring a meal
    told_risk: Annotated[list[Flag], 12]  # whether the card that I know or was told would
    days_seen: Count  # how much the habits have to go on
    expected_ours: Annotated[list[Count], 3]  # in quarters, the applicants still to come, by habit
    expected_theirs: Annotated[list[Count], 3]
    survivors: Annotated[list[Flag], 6]  # 1 to 6
    # While a vote is at hand.
    ours_unknown: Count  # other voters with no pledge or ballot that I have seen
    theirs_unknown: Count
    ours_later: Count  # voters after me in today's order
    theirs_later: Count
    focus_behind: Count
    focus_pledged: Flag  # by me


SEAT_WIDTH, TABLE_WIDTH = sizeof(SeatFeatures), sizeof(TableFeatures)
DEFECTOR_COLUMN = vars(TableFeatures)["defector"].offset
as_seat_features, as_table_features = reader(SeatFeatures), reader(TableFeatures)


@inlined
def mark(flags: list[int], place: int) -> None:
    """One-hot encode `place`. Out of range, it sets no flag."""
    if 0 <= place < len(flags):
        flags[place] = 1


@inlined
def row_of(sight: Sight, seat: int) -> int:
    """Rows go from one's own seat round the table, as the actions name seats."""
    place = seat - sight.table.me
    return place + sight.table.players if place < 0 else place


def scales(features: type[Structure]) -> list[float]:
    """The factor for each byte of these features, so that counts weigh about as much as flags."""
    kinds = [kind for kind, *_ in (np.dtype(features).fields or {}).values()]
    return [0.25 if kind.base.kind == "u" else 1.0 for kind in kinds for _ in range(kind.itemsize)]
