"""What applying for a room may lead to tonight, over all that the seat cannot know."""

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from zombi_env.move import card_goes_to
from zombi_env.render.words import ROOMS
from zombi_env.views.checks import CAPACITY
from zombi_env.views.view import View


class Risk(NamedTuple):
    """What is true of a room whatever the others apply for. `line` is a key in talk/."""

    line: str
    fewest: int  # of the cards, those that outnumber the room
    most: int
    cards: int  # that may come
    others: int  # whose company makes it safe, if the line has that condition
    ends: Literal["", "may", "will"]  # the game, tonight


class _Night(NamedTuple):
    """One way in which the applications may fall."""

    crowds: dict[str, int]
    excess: dict[str, list[int]]  # for each card, the zombies less the survivors
    at_a_door: bool  # more want the viewer's room than it holds

    def deadly_cards(self, room: str) -> int:
        return sum(each > 0 for each in self.excess[room])


def _nights(view: View, room: str) -> Iterator[_Night]:
    """Yield a night for each way to share out those who are not known to have applied."""
    others = [p.applied for seat, p in enumerate(view.players) if p.alive and seat != view.seat]
    known, undecided = [*others, room], others.count(None)
    used = set(view.history.used) if view.history else set()
    cards = [view.forecast] if view.forecast else sorted(set(range(1, 7)) - used) or range(1, 7)
    for up, down in itertools.product(range(undecided + 1), repeat=2):
        if up + down > undecided:
            continue
        wanted = {"attic": known.count("attic") + up, "basement": known.count("basement") + down}
        crowds = {small: min(wanted[small], most) for small, most in CAPACITY.items()}
        crowds["hall"] = len(known) - sum(crowds.values())
        excess = {}
        for each, zombies in view.zombies:
            noisiest = all(crowds[each] > crowds[other] for other in ROOMS if other != each)
            spare = crowds[each] - zombies - noisiest
            excess[each] = [card * (card_goes_to(card) == each) - spare for card in cards]
        yield _Night(crowds, excess, wanted.get(room, 0) > crowds[room])


def _most_shots(view: View, room: str, crowd: int) -> float:
    """Return a bound on the shots that can be fired in a room. In the attic, the viewer's."""
    if room == "attic":
        return view.hand.ammo if view.hand.weapons else 0
    if not view.cards:
        return float("inf")
    players = zip(view.players, view.cards.hands, strict=True)
    hands = (hand for p, hand in players if room == "hall" or p.applied in (None, room))
    return max(sum(sorted(hands)[-crowd:]) - 1, 0)  # one of the cards must be a weapon


def _company_for_safety(nights: list[_Night], room: str) -> int:
    """Return the fewest others with whom the room is always safe, or 0 if no number will do."""
    largest_unsafe = max(night.crowds[room] for night in nights if night.deadly_cards(room))
    return largest_unsafe if any(night.crowds[room] > largest_unsafe for night in nights) else 0


def room_risk(view: View, room: str) -> Risk:
    """Return the risk of applying for a room. No claim is believed."""
    nights = list(_nights(view, room))
    deadly, cards = [night.deadly_cards(room) for night in nights], len(nights[0].excess[room])
    others = _company_for_safety(nights, room) if any(deadly) else 0
    door = " door" * any(night.at_a_door and night.deadly_cards("hall") for night in nights)
    if not any(deadly):
        line = f"safe{door}"
    elif others:
        line = f"company{' one' * (others == 1)}{door}"
    elif cards == 1 and not all(deadly):
        line = "others"
    elif min(deadly) < cards:
        line = f"cards{' range' * (min(deadly) < max(deadly))}"
    elif all(min(n.excess[room]) > _most_shots(view, room, n.crowds[room]) for n in nights):
        contested = " door" * any(night.at_a_door for night in nights)
        line = f"sure attic{contested}" if room == "attic" else "sure"
    else:
        line = "shots"
    in_hall = [night.crowds["hall"] for night in nights]
    may_end = 0 in in_hall or any(n.crowds["hall"] == 1 and n.deadly_cards("hall") for n in nights)
    ends: Literal["", "may", "will"] = "will" if not any(in_hall) else "may" if may_end else ""
    return Risk(f"risk {line}", min(deadly), max(deadly), cards, others, ends)
