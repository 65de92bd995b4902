"""The chance that a room is outnumbered tonight, and that the victim is a teammate."""

from zombi_env.agents.bots.scripted.style import Style, trust_in, uses_talk
from zombi_env.compiled import NONE, Ledger, Sight, card_room, lowest_bit, rule

# Weights of a victim vote's risk, against one rival team (a duel) or more (a melee). The leader
# has the most to lose, and in a melee it is the common target. These numbers, and those in the
# other files, were tuned by play.
DUEL_VOTES = 0.24
DUEL_LEAD = 0.34
MELEE_BASE = 0.19
MELEE_OURS = 0.01
MELEE_THEIRS = 0.06
MELEE_LEAD = 0.65


@rule
def believed_attic_card(sight: Sight, style: int) -> tuple[int, float]:
    """Return the attic card that it has seen or been told of (else 0), and its belief in that."""
    table = sight.table
    if table.forecast:
        return table.forecast, 1.0
    if not uses_talk(style) or table.scout == NONE or not (table.whisper or table.claim):
        return 0, 0.0
    if table.whisper:
        return table.whisper, 1.0
    if style == Style.LIAR and sight.seats[table.scout].teammate:
        return 0, 0.0
    return table.claim, trust_in(sight, style, table.scout, Ledger.CLAIMS_TRUE)


@rule
def chance_outnumbered(sight: Sight, style: int, room: int, crowd: int, fullest: bool) -> float:
    """Return the chance that today's horde outnumbers `crowd` survivors in this room."""
    spare = crowd - sight.table.zombies[room] - (1 if fullest else 0)
    if crowd == 0 or spare < 0:
        return 1.0 if crowd else 0.0
    heard, belief = believed_attic_card(sight, style)
    unused = fatal = 0
    for card in range(1, 7):
        if not sight.table.used[card - 1]:
            unused += 1
            fatal += card > spare and card_room(card) == room
    foretold = 1.0 if heard > spare and card_room(heard) == room else 0.0
    return belief * foretold + (1 - belief) * fatal / max(unused, 1)


@rule
def victim_risk(ours: int, theirs: int, edge: float, lead: int, duel: bool) -> float:
    """Estimate the chance that a victim vote picks our team. `edge` is our lead in extra votes."""
    if ours == 0 or theirs == 0:
        return 1.0 if ours else 0.0
    lead = max(-1, min(lead, 1))
    if duel:
        tilt = DUEL_VOTES * (theirs - ours - edge) + DUEL_LEAD * lead
    else:
        tilt = MELEE_BASE + MELEE_THEIRS * theirs - MELEE_OURS * (ours + edge) + MELEE_LEAD * lead
    return max(0.0, min(0.5 + tilt, 1.0))


@rule
def usable_ammo(sight: Sight, seats: int) -> int:
    """Return the ammo that these seats can spend: exact for itself, guessed for the others."""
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
