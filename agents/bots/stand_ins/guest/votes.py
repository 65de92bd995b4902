"""Whom it wants elected, eaten or silenced, and how much ammo that is worth."""

from zombi_env.agents.bots.stand_ins.guest.opinions import (
    largest_group,
    my_team,
    news,
    regard,
    reliability,
    seems_armed,
    usable_ammo,
)
from zombi_env.agents.bots.stand_ins.guest.temperament import Trait, slips, slyness, trait, whim
from zombi_env.compiled import (
    NONE,
    Action,
    Bond,
    Phase,
    Room,
    Sight,
    Talk,
    Vote,
    bonded,
    candidates,
    card_room,
    count_bits,
    has,
    legal_seats,
    members,
    protected,
    rule,
    seat_action,
    spend_action,
    survivors_in,
    voters,
)

REPEATS = 0.6  # the chance that a silent voter votes the same way in a re-vote
LOYALTY = 20.0  # outweighs every reason to feed a teammate to the zombies


@rule
def declared(sight: Sight, seat: int) -> int:
    """Whom a voter has voted for or pledged, or NONE."""
    row = sight.seats[seat]
    return row.ballot if row.ballot != NONE else row.pledge


@rule
def support(sight: Sight, choice: int, among: int) -> float:
    """The votes that it expects for a candidate from these other voters."""
    total = 0.0
    among &= voters(sight) & ~(1 << sight.table.me)
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        if not has(among, seat):
            continue
        if row.ballot == choice:
            total += 1 + row.extra
        elif declared(sight, seat) == choice:
            total += reliability(sight, seat)
        elif declared(sight, seat) == NONE and sight.table.round == 2 and row.last_ballot == choice:
            total += REPEATS
    return total


@rule
def appeal(sight: Sight, temperament: int, seat: int, heedless: bool) -> float:
    """How much it wants the vote at hand to fall on a seat."""
    table, row, ours = sight.table, sight.seats[seat], my_team(sight)
    deference = trait(temperament, Trait.DEFERENCE)
    team_votes = 0.0 if heedless else support(sight, seat, ours)
    other_votes = 0.0 if heedless else support(sight, seat, ~ours)
    pull = (1.2 + 1.5 * deference) * team_votes + (0.3 + 0.7 * deference) * other_votes
    threat = (0.4 + trait(temperament, Trait.COUNTING)) * row.team_size + 0.15 * min(row.cards, 4)
    ego = (seat == table.me) * (1 - trait(temperament, Trait.GENEROSITY))
    # Friends who cannot confer set feelings aside, and go for the obvious: whoever is next.
    mute = table.talk == Talk.NONE and table.sealed and count_bits(voters(sight) & ours) > 1
    obvious = -(1.5 if mute else 0.3) * row.order / table.players
    feeling = (regard(sight, temperament, seat) + 0.3 * whim(sight, temperament, seat)) * (
        0.3 if mute else 1.0
    )

    if table.phase == Phase.BLOCK:
        allies = count_bits(survivors_in(sight, table.room) & members(sight, row.team))
        return (
            pull
            + threat
            + 0.5 * allies
            + seems_armed(sight, seat) * min(row.cards, 3)
            - 2 * feeling
        )
    if table.vote == Vote.VICTIM:
        if has(ours, seat):
            return pull - LOYALTY - 0.5 * min(row.cards, 4) - 3 * ego - feeling
        truce = has(protected(sight, table.me), seat) * (0.5 + 6 * trait(temperament, Trait.HONOUR))
        return pull + threat + obvious - feeling - truce
    if not has(ours, seat):
        return 0.3 * pull - 0.4 * threat + feeling
    # Three get into the basement, so a teammate who is sure of a place needs no more votes.
    if table.vote == Vote.BASEMENT and team_votes + other_votes > count_bits(voters(sight)) / (
        table.places + 1
    ):
        pull = -1.0
    return (
        (1.0 if table.vote == Vote.SEARCH else 2.5)
        + pull
        + obvious
        + (0.3 if mute else 1.5) * ego
        + 0.5 * feeling
    )


@rule
def favourite(sight: Sight, temperament: int, among: int, heedless: bool) -> int:
    """Its pick among these seats. A pledge counts for as much as its honour, and a deal more."""
    me = sight.seats[sight.table.me]
    word = (0.2 + 3 * trait(temperament, Trait.HONOUR)) * (1 + me.committed)
    word *= 1 - slyness(temperament)
    word += 1.5 * (bonded(sight, sight.table.me, Bond.DEAL) & my_team(sight) != 0)
    best, most = NONE, -1000.0
    for seat in range(sight.table.players):
        if has(among, seat):
            worth = appeal(sight, temperament, seat, heedless) + word * (seat == me.pledge)
            if worth > most:
                best, most = seat, worth
    return best


@rule
def ballot(sight: Sight, temperament: int, key: int) -> int:
    choice = favourite(sight, temperament, legal_seats(sight), slips(temperament, key))
    return seat_action(sight, choice)


@rule
def block(sight: Sight, temperament: int) -> int:
    rivals = legal_seats(sight) & ~my_team(sight)
    if not rivals and has(sight.legal, Action.PASS):
        return Action.PASS
    return seat_action(sight, favourite(sight, temperament, rivals or legal_seats(sight), False))


@rule
def extra_votes(sight: Sight, temperament: int) -> int:
    """Spend what it takes to save a teammate, or one ammo to get out of a doomed hall."""
    table, ours, ammo = sight.table, my_team(sight), usable_ammo(sight)
    choice, daring = table.draft.choice, trait(temperament, Trait.DARING)
    silent = 0
    for seat in range(table.players):
        silent |= (declared(sight, seat) == NONE and seat != table.me) << seat
    silent &= voters(sight)
    backing = 1 + support(sight, choice, voters(sight))
    if table.vote != Vote.VICTIM:
        card, faith = news(sight, temperament)
        doomed = table.zombies[Room.HALL] > 2 or (faith > 0.5 and card_room(card) == Room.HALL)
        unsure = backing <= count_bits(voters(sight)) / (table.places + 1)
        keen = table.vote != Vote.SEARCH and choice == table.me and daring * ammo > 0.8
        return spend_action(sight, 1 if keen and doomed and unsure else 0)
    if has(ours, choice) or not candidates(sight) & ours:
        return Action.PASS

    most, target = -1.0, NONE
    for seat in range(table.players):
        if has(candidates(sight) & ours, seat) and support(sight, seat, ~ours) > most:
            most, target = support(sight, seat, ~ours), seat
    against = most + largest_group(sight, silent & ~ours)
    shortfall = against - backing - 0.8 * count_bits(silent & ours)
    needed = max(int(shortfall + 1.1 + 0.6 * daring), 0)
    if needed > ammo:
        # Its cards would be eaten with it, and a tie is better than nothing.
        needed = ammo if (target == table.me and most > 0) or shortfall <= ammo else 0
    return spend_action(sight, needed)
