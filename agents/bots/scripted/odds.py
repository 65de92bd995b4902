"""The odds of a meal in each room, and of who is served."""

from zombi_env.agents.bots.scripted.style import Style, credit, talks
from zombi_env.compiled import NONE, Ledger, Sight, card_room, lowest_bit, rule

# What makes a victim vote fearful, against one rival team (a duel) or more (a melee). The leader
# has the most to lose, and in a melee it is the common target. Fitted by play, as are the
# numbers in the other files.
DUEL_VOTES = 0.24
DUEL_LEAD = 0.34
MELEE_BASE = 0.19
MELEE_OURS = 0.01
MELEE_THEIRS = 0.06
MELEE_LEAD = 0.65


@rule
def card_heard(sight: Sight, style: int) -> tuple[int, float]:
    """The attic card that it has seen or been told of, and how far it believes in it."""
    table = sight.table
    if table.forecast:
        return table.forecast, 1.0
    if not talks(style) or table.scout == NONE or not (table.whisper or table.claim):
        return 0, 0.0
    if table.whisper:
        return table.whisper, 1.0
    if style == Style.LIAR and sight.seats[table.scout].teammate:
        return 0, 0.0
    return table.claim, credit(sight, style, table.scout, Ledger.CLAIMS_TRUE)


@rule
def meal_odds(sight: Sight, style: int, room: int, crowd: int, crowded: bool) -> float:
    """The chance that this many survivors are outnumbered there after today's horde."""
    spare = crowd - sight.table.zombies[room] - (1 if crowded else 0)
    if crowd == 0 or spare < 0:
        return 1.0 if crowd else 0.0
    heard, belief = card_heard(sight, style)
    unused = fatal = 0
    for card in range(1, 7):
        if not sight.table.used[card - 1]:
            unused += 1
            fatal += card > spare and card_room(card) == room
    foretold = 1.0 if heard > spare and card_room(heard) == room else 0.0
    return belief * foretold + (1 - belief) * fatal / max(unused, 1)


@rule
def standing(sight: Sight) -> tuple[int, bool]:
    """The team's lead in survivors over its largest rival, and whether it has only one rival."""
    me = sight.seats[sight.table.me]
    largest = rivals = 0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        if row.alive and row.team != me.team:
            largest, rivals = max(largest, row.team_size), rivals + 1
    return me.team_size - largest, rivals == largest


@rule
def peril(ours: int, theirs: int, edge: float, lead: int, duel: bool) -> float:
    """How far to fear, from 0 to 1, that the victim is ours. `edge` is our lead in bought votes."""
    if ours == 0 or theirs == 0:
        return 1.0 if ours else 0.0
    lead = max(-1, min(lead, 1))
    if duel:
        tilt = DUEL_VOTES * (theirs - ours - edge) + DUEL_LEAD * lead
    else:
        tilt = MELEE_BASE + MELEE_THEIRS * theirs - MELEE_OURS * (ours + edge) + MELEE_LEAD * lead
    return max(0.0, min(0.5 + tilt, 1.0))


@rule
def firepower(sight: Sight, seats: int) -> int:
    """The ammo that these seats can spend: its own in truth, the others' by the look of it."""
    table, total = sight.table, 0
    while seats:
        row = sight.seats[lowest_bit(seats)]
        seats &= seats - 1
        if row.seat == table.me:
            total += table.ammo if table.weapons else 0
        elif row.weapons_shown:
            total += max(row.cards - row.weapons_shown, 0)
        else:
            total += row.cards // 2
    return total
