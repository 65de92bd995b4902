"""What a seat makes of the others: who is a friend, who is armed, and who is to be believed."""

from zombi_env.agents.bots.stand_ins.guest.temperament import Trait, trait
from zombi_env.compiled import NONE, Bond, Card, Ledger, Sight, count_bits, has, members, rule


@rule
def my_team(sight: Sight) -> int:
    return members(sight, sight.seats[sight.table.me].team)


@rule
def largest_group(sight: Sight, among: int) -> int:
    """The most seats that one team has among these."""
    most = 0
    for team in range(sight.table.teams):
        most = max(most, count_bits(among & members(sight, team)))
    return most


@rule
def seems_armed(sight: Sight, seat: int) -> bool:
    row = sight.seats[seat]
    return row.weapons_shown > 0 or (row.gift_to == Card.WEAPON and row.cards > 0)


@rule
def usable_ammo(sight: Sight) -> int:
    return sight.table.ammo if sight.table.weapons else 0


@rule
def regard(sight: Sight, temperament: int, seat: int) -> float:
    """How warmly it feels toward a seat, from about -2 to 1. Only the first few deeds count."""
    me, habits, ours = sight.table.me, sight.habits[seat], my_team(sight)
    bond = sight.bonds[seat * sight.table.players + me]
    favours = 0.15 * min(habits.backed[me], 2) + 0.3 * (bond & Bond.GAVE != 0)
    wrongs = 0.4 * min(habits.condemned[me], 2) + 0.8 * (bond & Bond.BROKE != 0)
    wrongs += 0.2 * min(sight.seats[seat].ledger[Ledger.CLAIMS_FALSE], 2)
    for other in range(sight.table.players):
        if has(ours, other) and other != me and habits.condemned[other]:
            wrongs += 0.15
    liking = 0.6 * (trait(temperament, Trait.LIKING + seat) - 0.5)
    favours *= trait(temperament, Trait.GENEROSITY)
    return liking + favours - wrongs * trait(temperament, Trait.GRUDGE)


@rule
def reliability(sight: Sight, seat: int) -> float:
    """How far a seat's pledge is to be believed. A broken one is remembered best."""
    kept = 3 + sight.seats[seat].ledger[Ledger.PLEDGES_KEPT]
    return kept / (kept + 3 * sight.seats[seat].ledger[Ledger.PLEDGES_BROKEN])


@rule
def news(sight: Sight, temperament: int) -> tuple[int, float]:
    """The attic card that it has seen or been told of, and how far it believes that."""
    table = sight.table
    if table.forecast or table.whisper:
        return table.forecast or table.whisper, 1.0
    if not table.claim or table.used[table.claim - 1]:
        return 0, 0.0
    faith = 0.45 + 0.5 * trait(temperament, Trait.TRUST)
    if table.scout == NONE:
        return table.claim, faith
    if has(my_team(sight), table.scout):
        return table.claim, 0.9
    ledger = sight.seats[table.scout].ledger
    faith += 0.08 * min(ledger[Ledger.CLAIMS_TRUE], 3) + 0.2 * regard(
        sight, temperament, table.scout
    )
    return table.claim, min(max(faith, 0.0), 0.95) / (1 + 2 * ledger[Ledger.CLAIMS_FALSE])


@rule
def exposure(sight: Sight, inside: int) -> float:
    """The chance that the victim among these survivors would be of its own team."""
    ours, rivals = count_bits(inside & my_team(sight)), inside & ~my_team(sight)
    if not ours or not rivals:
        return 1.0 if ours else 0.0
    if ours > count_bits(rivals):
        return 0.1
    strongest = largest_group(sight, rivals)
    if strongest == count_bits(rivals):
        return 0.5 if ours == strongest else 0.9
    return 0.25 if ours > strongest else 0.35  # rival teams may yet turn on each other
