"""What a seat thinks of the others: whom it likes, follows, fears and believes."""

from zombi_env.agents.bots.stand_ins.neighbour.temperament import Trait, level
from zombi_env.compiled import (
    NONE,
    Bond,
    Card,
    Ledger,
    Sight,
    any_of,
    count_bits,
    lowest_bit,
    members,
    mix,
    rule,
    survivors,
)


@rule
def own_team(sight: Sight) -> int:
    return members(sight, sight.seats[sight.table.me].team)


@rule
def armed(sight: Sight, seat: int) -> bool:
    """Whether another seat is thought to hold a weapon."""
    return sight.seats[seat].weapons_shown > 0 or sight.seats[seat].gift_to == Card.WEAPON


@rule
def lead(sight: Sight) -> int:
    """Its team's survivors less those of the largest other team."""
    me, most = sight.seats[sight.table.me], 0
    for seat in range(sight.table.players):
        if sight.seats[seat].team != me.team:
            most = max(most, sight.seats[seat].team_size)
    return me.team_size - most


@rule
def idol(sight: Sight, temperament: int) -> int:
    """The survivor that it takes its cue from, a teammate for most people, or NONE."""
    others = survivors(sight) & ~(1 << sight.table.me)
    if others & own_team(sight) and level(temperament, Trait.IDOL) < 0.75:
        others &= own_team(sight)
    return any_of(others, mix(mix(temperament, Trait.IDOL), 0)) if others else NONE


@rule
def regard(sight: Sight, temperament: int, seat: int) -> float:
    """Its feeling for a seat, from about -2 for a sworn enemy to 2 for a dear friend."""
    me, habits = sight.table.me, sight.habits[seat]
    if seat == me:
        return 0.0
    bonds = sight.bonds[seat * sight.table.players + me]
    wrongs = 0.5 * min(habits.condemned[me], 2) + (1.0 if bonds & Bond.BROKE else 0.0)
    favours = 0.3 * min(habits.backed[me], 3) + (0.8 if bonds & Bond.GAVE else 0.0)
    feeling = level(temperament, Trait.GRATITUDE) * favours
    feeling -= level(temperament, Trait.SPITE) * wrongs
    return feeling + 0.5 * (level(temperament, Trait.LIKING + seat) - 0.5)


@rule
def trust(sight: Sight, temperament: int, seat: int, column: int) -> float:
    """How far it takes a seat's word, by a ledger column of honest deeds and the next, of lies."""
    row = sight.seats[seat]
    faith = 0.25 + 0.75 * level(temperament, Trait.CREDULITY)
    if row.team == sight.seats[sight.table.me].team:
        faith = 0.6 + 0.4 * faith
    notice = level(temperament, Trait.WATCHFULNESS)
    honest, false = row.ledger[column], row.ledger[column + 1]
    return (faith + notice * honest) / (1 + notice * (honest + 3 * false))


@rule
def expected_card(sight: Sight, temperament: int) -> tuple[int, float]:
    """The attic card that it has seen or been told of (0 for none), and how sure it is."""
    table = sight.table
    if table.forecast or table.whisper:
        return table.forecast or table.whisper, 1.0
    if not table.claim or table.scout == NONE or table.used[table.claim - 1]:
        return 0, 0.0
    return table.claim, trust(sight, temperament, table.scout, Ledger.CLAIMS_TRUE)


@rule
def exposure(sight: Sight, crowd: int) -> float:
    """A rough chance that a victim elected by this crowd is from its own team."""
    ours, rivals = count_bits(crowd & own_team(sight)), crowd & ~own_team(sight)
    theirs, largest = count_bits(rivals), 0
    if not ours or not theirs:
        return 1.0 if ours else 0.0
    while rivals:
        team = members(sight, sight.seats[lowest_bit(rivals)].team)
        largest = max(largest, count_bits(rivals & team))
        rivals &= ~team
    if ours > largest:
        return 0.1 if ours > theirs else 0.3
    if largest == theirs:
        return 0.5 if ours == theirs else 0.9
    return 0.35  # rivals who are divided may turn on each other
