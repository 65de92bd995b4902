"""The little that the held-out bots share. They borrow no judgement from the other scripts."""

from zombi_env.compiled import Action, Room, Sight, count_bits, has, members, rule, survivors_in


@rule
def kin(sight: Sight) -> int:
    """The seats of one's own team, one's own too."""
    return members(sight, sight.seats[sight.table.me].team)


@rule
def lead(sight: Sight) -> int:
    """How many more survivors one's team has than its nearest rival."""
    me, rival = sight.seats[sight.table.me], 0
    for seat in range(sight.table.players):
        if sight.seats[seat].team != me.team:
            rival = max(rival, sight.seats[seat].team_size)
    return me.team_size - rival


@rule
def excess(sight: Sight, room: int) -> int:
    """How many zombies must be shot for this room to eat nobody."""
    return sight.table.zombies[room] - count_bits(survivors_in(sight, room))


@rule
def prefer(sight: Sight, card: int) -> int:
    """This card's action if it is legal, else the other card's."""
    return card if has(sight.legal, card) else Action.WEAPON + Action.AMMO - card


@rule
def restock(sight: Sight) -> int:
    return prefer(sight, Action.AMMO if sight.table.weapons else Action.WEAPON)


@rule
def prowl(sight: Sight) -> int:
    """Haunt the room that is about to eat and where a block may save most teammates."""
    best, most = int(Action.PASS), 0
    for room in range(Room.OUTSIDE):
        inside = survivors_in(sight, room)
        stake = count_bits(inside & kin(sight)) + (4 if excess(sight, room) > 0 else 0)
        if inside & ~kin(sight) and has(sight.legal, Action.HALL + room) and stake > most:
            best, most = Action.HALL + room, stake
    return best
