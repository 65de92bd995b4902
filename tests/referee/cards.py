"""The search and the card windows."""

from tests.referee.table import CARDS
from tests.referee.votes import elect


def search(table):
    occupants = table.survivors("basement")
    if not occupants:
        return
    if not table.deck:
        table.paths["empty deck"] += 1
        return
    [seat] = elect(table, "search", "basement", occupants)
    drawn, table.deck = table.deck[:3], table.deck[3:]
    if len(drawn) < 3:
        table.paths[f"short deck of {len(drawn)}"] += 1

    left = list(drawn)
    kept = table.ask(seat, "keep", [{"type": "keep", "card": card} for card in set(left)])["card"]
    left.remove(kept)
    table.hands[seat][kept] += 1

    given = to = None
    others = [other for other in occupants if other != seat]
    if not others:
        table.paths["lone searcher"] += 1
    elif left:
        move = table.ask(seat, "share", gifts(others, set(left)))
        given, to = move["card"], move["to"]
        left.remove(given)
        table.hands[to][given] += 1

    table.deck += left
    table.expect("search", seat=seat, drawn=drawn, kept=kept, given=given, to=to)


def gifts(receivers, cards):
    return [{"type": "give", "to": to, "card": card} for to in receivers for card in cards]


def window(table, room):
    order = table.in_order(table.survivors(room))
    late = set()
    for place, seat in enumerate(order):
        late |= take_turn(table, room, seat) & set(order[:place])
    for seat in table.in_order(late):
        table.paths["second lap"] += 1
        take_turn(table, room, seat)


def take_turn(table, room, seat):
    """Let a seat shoot and give until it passes or has no card; return who received one."""
    hand = table.hands[seat]
    others = [other for other in table.survivors(room) if other != seat]
    receivers = set()
    while hand.total():
        legal = [{"type": "pass"}, *gifts(others, [card for card in CARDS if hand[card]])]
        if table.usable_ammo(seat) and table.zombies[room]:
            legal.append({"type": "shoot"})
        move = table.ask(seat, "window", legal)
        if move["type"] == "pass":
            break
        if move["type"] == "shoot":
            shoot(table, room, seat)
        else:
            table.hand_over(seat, move["to"], move["card"])
            # Onlookers cannot tell that it was not the weapon.
            table.shown[seat] = max(table.shown[seat] - 1, 0)
            receivers.add(move["to"])
    return receivers


def shoot(table, room, seat):
    table.expect("shoot", seat=seat, room=room)
    table.spend(seat, 1)
    haunting = table.haunting[room]
    if table.zombies[room] == len(haunting):
        table.paths["shot player-zombie"] += 1
        if len(haunting) > 1:
            table.paths["shot the last of several player-zombies"] += 1
        haunting.pop()
    table.zombies[room] -= 1
