"""Where to spend the night, alive or eaten, and what a scout says about it."""

from zombi_env.agents.bots.stand_ins.guest.opinions import (
    exposure,
    largest_group,
    my_team,
    news,
    usable_ammo,
)
from zombi_env.agents.bots.stand_ins.guest.temperament import (
    Trait,
    favourite_room,
    fraction,
    slips,
    slyness,
    trait,
    whim,
)
from zombi_env.compiled import (
    NONE,
    Action,
    Ledger,
    Part,
    Phase,
    Room,
    Sight,
    Talk,
    any_of,
    applicants,
    card_room,
    count_bits,
    has,
    mix,
    rule,
    survivors,
    survivors_in,
)

ROOMS = 3
CARDS = 6
PLACES = (0, 1, 3)  # behind each room's door
PERK = (0.0, 0.06, 0.18)  # the worth of the view and of the search
APPLIED = 1000  # today's application outweighs any habit
TEAMMATE_LOST = 0.7
RIVAL_LOST = 0.2
TRAPPED = 0.5  # nobody likes to face a victim vote, however the numbers stand
WIN = 2.2  # so that the result matters more than its own skin
HALL_CARDS = 0b111000  # from card 1
BASEMENT_CARDS = 0b000110


@rule
def pictured_in(sight: Sight, room: int, choice: int, free: int) -> int:
    """Who it expects behind a door if it goes to `choice`: applicants, then the regulars."""
    inside = (choice == room) << sight.table.me
    won = not survivors(sight) & ~my_team(sight)  # so all will leave the hall, to end it
    claimed = sight.table.claim * (card_room(sight.table.claim) == room)
    inviting = won or sight.table.zombies[room] + claimed <= PLACES[room]
    free &= applicants(sight, room) | (applicants(sight, NONE) if inviting else 0)
    while free and count_bits(inside) < PLACES[room]:
        keenest, most = 0, -1
        for seat in range(sight.table.players):
            habits = sight.habits[seat]
            keen = habits.applied[room] + (habits.last_applied == room + 1)
            keen += APPLIED * (sight.seats[seat].applied == room)
            if has(free, seat) and keen > most:
                keenest, most = seat, keen
        inside |= 1 << keenest
        free &= ~inside
    return inside


@rule
def night_worth(sight: Sight, temperament: int, rooms: tuple[int, int, int], card: int) -> float:
    """How it would like a night with this attic card, and these survivors in each room."""
    table, alive, ours = sight.table, survivors(sight), my_team(sight)
    lost, dread, deaths, hall_left = 0.0, 0.0, 0, 0
    for room in range(ROOMS):
        inside, mine = rooms[room], has(rooms[room], table.me)
        crowd = count_bits(inside)
        elsewhere = max(count_bits(rooms[(room + 1) % 3]), count_bits(rooms[(room + 2) % 3]))
        zombies = table.zombies[room] + card * (card_room(card) == room) + (crowd > elsewhere)
        fatal = crowd > 0 and zombies - mine * usable_ammo(sight) > crowd
        if fatal:
            deaths += 1
            lost += exposure(sight, inside)
            dread += mine * (TRAPPED + exposure(sight, inside) / max(count_bits(inside & ours), 1))
        elif mine and zombies > crowd:
            dread += 0.3  # it would have to shoot its way out
        if room == Room.HALL:
            hall_left = crowd - fatal
    last_day = table.knows[Part.HISTORY] and not table.days_left
    if hall_left and not last_day:
        fear = 0.2 + 0.7 * trait(temperament, Trait.CAUTION)
        return RIVAL_LOST * (deaths - lost) - TEAMMATE_LOST * lost - fear * dread

    own, best = count_bits(alive & ours) - lost, float(largest_group(sight, alive & ~ours))
    best -= (deaths - lost) * best / max(count_bits(alive & ~ours), 1)
    drawn = table.majority and 2 * max(own, best) <= count_bits(alive) - deaths
    lead = 0.0 if drawn else min(max(own - best, -1.0), 1.0)
    return (WIN + trait(temperament, Trait.COUNTING)) * lead - 0.1 * lost


@rule
def outlook(sight: Sight, temperament: int, choice: int, heedless: bool) -> float:
    """How it likes the night ahead if it gets into the room `choice`."""
    others = survivors(sight) & ~(1 << sight.table.me)
    basement = pictured_in(sight, Room.BASEMENT, choice, others)
    attic = pictured_in(sight, Room.ATTIC, choice, others & ~basement)
    rooms = (survivors(sight) & ~attic & ~basement, attic, basement)
    told, faith = news(sight, temperament)
    total, cards = 0.0, 0
    for card in range(1, CARDS + 1):
        if not sight.table.used[card - 1]:
            total += night_worth(sight, temperament, rooms, card)
            cards += 1
    worth = total / max(cards, 1)
    if told and not heedless:
        worth += faith * (night_worth(sight, temperament, rooms, told) - worth)
    return worth


@rule
def apply_for_room(sight: Sight, temperament: int, key: int) -> int:
    table, heedless = sight.table, slips(temperament, key)
    staying = outlook(sight, temperament, Room.HALL, heedless)
    best, most = 0, -100.0
    for room in range(ROOMS):
        gain = 0.0
        if room != Room.HALL:
            searched_out = room == Room.BASEMENT and table.knows[Part.CARDS] and not table.deck
            gain = outlook(sight, temperament, room, heedless) - staying
            gain += 0.0 if searched_out else PERK[room]
            # A queue lowers its chances, and to queue against teammates splits their votes.
            queue = applicants(sight, room)
            if count_bits(queue) >= PLACES[room]:
                gain *= PLACES[room] / (count_bits(queue) + 1) if gain > 0 else 1.0
                gain -= 0.25 / PLACES[room] * count_bits(queue & my_team(sight))
        if room == favourite_room(temperament):
            gain += 0.05 + 0.25 * trait(temperament, Trait.HABIT)
        gain += 0.1 * whim(sight, temperament, room)
        if gain > most:
            best, most = room, gain
    return Action.HALL + best


@rule
def claim(sight: Sight, temperament: int, key: int) -> int:
    """Most scouts just say. A sly one steers rivals into danger, if few teammates are misled."""
    table, card = sight.table, sight.table.forecast
    if not card:
        return Action.PASS
    if table.phase == Phase.WHISPER:
        return Action.CARD_1 + card - 1
    me, room = sight.seats[table.me], card_room(card)
    rivals = survivors(sight) & ~my_team(sight)
    harmless = table.talk == Talk.WHISPERS or me.team_size == 1
    tempted = slyness(temperament) * (1.5 if harmless else 0.4)
    deadly = room == Room.HALL or table.zombies[room] + card > PLACES[room]
    lies = BASEMENT_CARDS if room == Room.HALL else HALL_CARDS
    for place in range(CARDS):
        lies &= ~(table.used[place] << place)
    if (
        rivals
        and deadly
        and lies
        and fraction(key, 0) < tempted / (1 + me.ledger[Ledger.CLAIMS_FALSE])
    ):
        return Action.CARD_1 + any_of(lies, mix(key, 1))
    if fraction(key, 2) < (0.6 if harmless else 0.15) * (1 - trait(temperament, Trait.CHATTER)):
        return Action.PASS
    return Action.CARD_1 + card - 1


@rule
def haunt(sight: Sight, temperament: int) -> int:
    """Go where there is a rival to silence: tonight if it can, else in tomorrow's votes."""
    best, most = int(Action.PASS), 0.0
    for room in range(ROOMS):
        inside = survivors_in(sight, room)
        if not has(sight.legal, Action.HALL + room) or not inside & ~my_team(sight):
            continue
        pull = (
            1 + 0.5 * (room == favourite_room(temperament)) + 0.5 * whim(sight, temperament, room)
        )
        if count_bits(inside) > 1:
            pull += 1 + 2 * (sight.table.zombies[room] > count_bits(inside))
            pull += 1.5 * (inside & my_team(sight) != 0)
        if pull > most:
            best, most = Action.HALL + room, pull
    return best
