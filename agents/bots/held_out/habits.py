"""What the held-out scripts share. They take no strategy from the other scripts."""

from zombi_env.agents.bots.scripted.base import (
    card_to_keep,
    excess_zombies,
    has_ammo_to_save_room,
    lead_and_duel,
    my_team,
    prefer_card,
)
from zombi_env.compiled import (
    Action,
    Phase,
    Room,
    Sight,
    Step,
    count_bits,
    has,
    rule,
    spend_action,
    survivors,
    survivors_in,
)


@rule
def haunt_room(sight: Sight) -> int:
    """Haunt a room with opponents: best an outnumbered one, then the one with most teammates."""
    best, most = int(Action.PASS), 0
    for room in range(Room.OUTSIDE):
        inside = survivors_in(sight, room)
        stake = count_bits(inside & my_team(sight)) + (4 if excess_zombies(sight, room) > 0 else 0)
        if inside & ~my_team(sight) and has(sight.legal, Action.HALL + room) and stake > most:
            best, most = Action.HALL + room, stake
    return best


@rule
def losing_endgame(sight: Sight) -> bool:
    """Return whether the team is behind with so few left that the hall may empty, ending it."""
    return count_bits(survivors(sight)) <= 4 and lead_and_duel(sight)[0] < 0


@rule
def default_action(sight: Sight) -> int:
    """Give ammo, keep a useful card, haunt, or shoot if that saves the room. Otherwise pass."""
    phase = sight.table.phase
    if sight.table.draft.step == Step.CARD:
        return prefer_card(sight, Action.AMMO)
    if phase == Phase.KEEP:
        return card_to_keep(sight)
    if phase == Phase.WINDOW and has_ammo_to_save_room(sight):
        return spend_action(sight, 1)
    return haunt_room(sight) if phase == Phase.HAUNT else Action.PASS
