"""Which room to apply for, and which to haunt."""

from zombi_env.agents.bots.scripted.base import lead_and_duel, my_team
from zombi_env.agents.bots.scripted.odds import chance_outnumbered, usable_ammo, victim_risk
from zombi_env.agents.bots.scripted.style import Style, uses_talk
from zombi_env.compiled import (
    NONE,
    Action,
    Part,
    Room,
    Sight,
    applicants,
    count_bits,
    has,
    rule,
    survivors,
    survivors_in,
)

# Terms of a plan's worth. Losing a teammate is -1. Leaving the hall costs a vote there.
DUEL_KILL = 0.44
MELEE_KILL = 0.2
KILL_PER_RIVAL = 0.034
SCOUTING = -0.13
HEARD_SCOUTING = 0.03  # a scout that talks serves its whole team
ONE_SEARCHER = -0.2
TWO_SEARCHERS = -0.17
THREE_SEARCHERS = 0.4
DUEL_SEARCHER = 0.13  # more for each
ENDING_AHEAD = 0.85
ENDING_LEVEL = 0.24
ENDING_BEHIND = -0.2

AMMO_EDGE = 0.28  # the votes that an ammo counts for, this far ahead of the night
DOOR_SHARE = 0.19  # how readily a quota is rounded up


@rule
def door_quota(ours: int, everyone: int, places: int) -> int:
    """Return how many of a room's places `ours` of `everyone`'s votes can win, if spread evenly."""
    return max(1, min(int(ours * (places + 1) / max(everyone, 1) + DOOR_SHARE), places))


@rule
def plan_worth(sight: Sight, style: int, attic: int, basement: int, team: int) -> float:
    """Return tonight's expected worth if this many teammates get into the attic and basement."""
    others = survivors(sight) & ~team
    undecided = count_bits(others & applicants(sight, NONE))
    their_attic = 0
    if not attic and others & applicants(sight, Room.ATTIC):
        their_attic = 1
    elif not attic and undecided:
        their_attic, undecided = 1, undecided - 1
    queue = count_bits(others & applicants(sight, Room.BASEMENT)) + undecided
    their_basement = min(3 - basement, queue)
    ours, theirs = count_bits(team) - attic - basement, count_bits(others)
    theirs -= their_attic + their_basement
    up, down, hall = attic + their_attic, basement + their_basement, ours + theirs

    lead, duel = lead_and_duel(sight)
    kill = DUEL_KILL if duel else MELEE_KILL + KILL_PER_RIVAL * count_bits(others)
    edge = AMMO_EDGE * (usable_ammo(sight, team) - usable_ammo(sight, others))
    meal = chance_outnumbered(sight, style, Room.ATTIC, up, up > max(down, hall))
    worth = meal * (-1 if attic else kill)
    meal = chance_outnumbered(sight, style, Room.BASEMENT, down, down > max(up, hall))
    worth += meal * (kill - (1 + kill) * victim_risk(basement, their_basement, 0.0, lead, duel))
    meal = chance_outnumbered(sight, style, Room.HALL, hall, hall > max(up, down))
    worth += meal * (kill - (1 + kill) * victim_risk(ours, theirs, edge, lead, duel))
    if hall == 0:
        return worth + (ENDING_AHEAD if lead > 0 else ENDING_BEHIND if lead else ENDING_LEVEL)
    if basement and (sight.table.deck or not sight.table.knows[Part.CARDS]):
        worth += (ONE_SEARCHER, TWO_SEARCHERS, THREE_SEARCHERS)[basement - 1]
        worth += DUEL_SEARCHER * basement if duel else 0.0
    return worth + (HEARD_SCOUTING if uses_talk(style) else SCOUTING) * attic


@rule
def planned_room(sight: Sight, style: int) -> int:
    """Return the room that this seat should fill in the best plan still open to its team."""
    team = my_team(sight) & survivors(sight)
    others = survivors(sight) & ~team
    free = count_bits(team & applicants(sight, NONE))
    upstairs = min(count_bits(team & applicants(sight, Room.ATTIC)), 1)
    downstairs = count_bits(team & applicants(sight, Room.BASEMENT))
    undecided = others & applicants(sight, NONE)
    rivals = count_bits(undecided | others & applicants(sight, Room.BASEMENT))
    most = max(3 - rivals, door_quota(count_bits(team), count_bits(team | others), 3))
    chance = 1.0  # of winning the attic
    if undecided | others & applicants(sight, Room.ATTIC):
        chance = count_bits(team) / count_bits(team | others)

    best, room = -99.0, Room.HALL
    for basement in range(min(downstairs, most), min(downstairs + free, most) + 1):
        needed = max(basement - downstairs, 0)
        without = plan_worth(sight, style, 0, basement, team)
        if not upstairs and without > best:
            best, room = without, Room.BASEMENT if needed else Room.HALL
        if upstairs or needed < free:
            worth = without + chance * (plan_worth(sight, style, 1, basement, team) - without)
            if worth > best:
                best, room = worth, Room.BASEMENT if needed else Room.HALL
                room = room if upstairs else Room.ATTIC
    return room


@rule
def deadliest_room(sight: Sight, style: int) -> int:
    """Return the room that is most likely to be outnumbered tonight."""
    crowd = max(count_bits(survivors(sight)) - 4, 1)
    attic = chance_outnumbered(sight, style, Room.ATTIC, 1, False)
    basement = chance_outnumbered(sight, style, Room.BASEMENT, 3, crowd < 3)
    if chance_outnumbered(sight, style, Room.HALL, crowd, crowd > 3) >= max(attic, basement):
        return Room.HALL
    return Room.ATTIC if attic >= basement else Room.BASEMENT


@rule
def apply_for_room(sight: Sight, style: int) -> int:
    """Follow the team's plan. The staller stays in the hall, and the martyr seeks danger."""
    if style == Style.STALLER:
        return Action.HALL
    if style == Style.MARTYR:
        return Action.HALL + deadliest_room(sight, style)
    return Action.HALL + planned_room(sight, style)


@rule
def haunt_room(sight: Sight) -> int:
    """Haunt where a block counts: a victim vote with teammates at risk, or else the hall."""
    team, best = my_team(sight), 0
    action: int = Action.PASS
    for room in range(Room.HALL, Room.OUTSIDE, 2):  # the hall, then the basement
        trapped = survivors_in(sight, room)
        worth = 3 if room == Room.HALL else 2
        if sight.table.zombies[room] > count_bits(trapped) > 0:
            worth = 4 if trapped & team and trapped & ~team else 1
        if worth > best and has(sight.legal, Action.HALL + room):
            best, action = worth, Action.HALL + room
    return action
