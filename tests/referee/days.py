"""The set-up, the steps of a day, and the end."""

from collections import Counter

from tests.referee.cards import search, window
from tests.referee.table import ROOMS
from tests.referee.votes import elect

PLACES = {"attic": 1, "basement": 3}
TARGET = {1: "attic", 2: "basement", 3: "basement", 4: "hall", 5: "hall", 6: "hall"}


def play(table):
    set_up(table)
    while True:
        dawn(table)
        search(table)  # on day 1 the basement and the attic are empty, so these two do nothing
        scout(table)
        gather(table)
        claim(table)
        doors(table)
        horde(table)
        haunt(table)
        for room in ROOMS:
            night(table, room)
        if not table.survivors("hall"):
            return end(table, "hall_empty")
        if table.day == table.rules["max_days"]:
            return end(table, "day_limit")
        table.day += 1


def set_up(table):
    tape, players = table.tape, len(table.seats)
    seated = [seat for team in table.teams for seat in team]
    sizes = [len(team) for team in table.teams]
    tape.require(sorted(seated) == list(table.seats), "each seat belongs to one team")
    tape.require(sizes == list(table.rules["teams"]) and set(sizes) <= {3, 4}, "wrong team sizes")
    if table.rules["seating"] == "fixed":
        tape.require(seated == list(table.seats), "fixed teams sit together")

    stock = Counter(weapon=players // 2, ammo=2 * players)
    for team in table.teams:
        if len(team) < max(sizes):
            seat = tape.peek("deal")["seat"]
            tape.require(seat in team, f"the weapon belongs to one of {team}")
            table.expect("deal")
            stock["weapon"] -= 1
            table.hands[seat]["weapon"] = table.shown[seat] = 1
    table.deck = list(tape.peek("deck")["cards"])
    tape.require(Counter(table.deck) == stock, f"the deck should hold {dict(stock)}")
    table.expect("deck")


def dawn(table):
    table.first = table.tape.peek("dawn")["first"]
    table.tape.require(table.first in table.seats, "no such seat")
    table.expect("dawn")
    table.scout = table.card = table.claim = table.whisper = None
    table.applied, table.revealed = {}, False
    for partners in table.truces:
        partners.clear()


def draw_attic_card(table, event_type):
    if table.rules["attic_deck"] == "reshuffled":
        table.attic_used.clear()
    elif len(table.attic_used) == 6:
        table.paths["attic deck used up"] += 1
        table.attic_used.clear()
    card = table.card = table.tape.peek(event_type)["card"]
    table.tape.require(card in TARGET and card not in table.attic_used, "not in the attic deck")
    table.attic_used.append(card)


def scout(table):
    if table.survivors("attic"):
        [table.scout] = table.survivors("attic")
        draw_attic_card(table, "forecast")
        table.expect("forecast", seat=table.scout)


def gather(table):
    table.room = dict.fromkeys(table.room, "hall")
    window(table, "hall")


def claim(table):
    if table.scout is None or table.rules["talk"] == "none":
        return
    table.claim = name_a_card(table, "claim")
    if table.rules["talk"] == "whispers":
        table.whisper = name_a_card(table, "whisper")


def name_a_card(table, how):
    legal = [{"type": "pass"}] + [{"type": how, "card": card} for card in TARGET]
    card = table.ask(table.scout, how, legal).get("card")
    if card is not None:
        table.expect("claim", seat=table.scout, card=card, whisper=how == "whisper")
        table.paths[how] += 1
    return card


def doors(table):
    for seat in table.in_order(table.survivors()):
        room = table.ask(seat, "apply", [{"type": "apply", "room": room} for room in ROOMS])["room"]
        table.applied[seat] = room
        if table.rules["applications"] == "open":
            table.expect("apply", seat=seat, room=room)
    if table.rules["applications"] == "sealed":
        for seat, room in table.applied.items():
            table.expect("apply", seat=seat, room=room)
    admitted = {}
    for room, places in PLACES.items():
        applicants = [seat for seat in table.survivors() if table.applied[seat] == room]
        admitted |= dict.fromkeys(elect(table, room, "hall", applicants, places), room)
    table.room |= admitted
    table.expect("move", rooms={room: table.survivors(room) for room in ROOMS})


def horde(table):
    if table.scout is None:
        draw_attic_card(table, "horde")
    table.zombies[TARGET[table.card]] += table.card
    crowds = {room: len(table.survivors(room)) for room in ROOMS}
    fullest = [room for room in ROOMS if crowds[room] == max(crowds.values())]
    extra = fullest[0] if len(fullest) == 1 else None
    if extra:
        table.zombies[extra] += 1
    table.paths[f"extra zombie to {extra or 'no room'}"] += 1
    table.expect("horde", card=table.card, extra=extra, zombies=table.zombies)
    table.revealed = True
    if table.claim is not None:
        table.ledger[table.scout][
            "claims_true" if table.claim == table.card else "claims_false"
        ] += 1


def haunt(table):
    table.haunting = {room: [] for room in ROOMS}
    for seat in table.in_order(table.player_zombies()):
        free = [room for room in ROOMS if table.zombies[room] > len(table.haunting[room])]
        if not free:
            table.paths["no room to haunt"] += 1
        legal = [{"type": "haunt"}] + [{"type": "haunt", "room": room} for room in free]
        room = table.ask(seat, "haunt", legal).get("room")
        table.expect("haunt", seat=seat, room=room)
        if room:
            table.haunting[room].append(seat)


def night(table, room):
    survivors = table.survivors(room)
    if not survivors or not table.zombies[room]:
        return
    window(table, room)
    if table.zombies[room] > len(survivors):
        [victim] = elect(table, "victim", room, survivors)
        table.expect("eaten", seat=victim, room=room)
        del table.room[victim]
        table.hands[victim].clear()
        table.shown[victim] = 0
        table.zombies[room] = 0
        table.haunting[room] = []


def end(table, reason):
    evacuated = table.survivors()
    counts = [sum(seat in evacuated for seat in team) for team in table.teams]
    if table.rules["victory"] == "majority":
        wins = [2 * count > len(evacuated) for count in counts]
    else:
        wins = [0 < count == max(counts) for count in counts]
    table.paths[reason] += 1
    table.paths[("no winner", "one winner", "shared win")[min(sum(wins), 2)]] += 1
    if not evacuated:
        table.paths["no evacuee"] += 1
    scores = [win / sum(wins) if any(wins) else 1 / len(wins) for win in wins]
    table.expect("end", evacuated=evacuated, scores=scores, reason=reason)
    table.scores = scores
    table.tape.expect_nothing()
