"""What one seat can tell of the cards from the events that it has heard."""

from zombi_env.records.events import Event
from zombi_env.views import parts
from zombi_env.views.view import View

MOST = 40  # a view's limit on a count of cards


class CardBooks:
    """Counts go by the rules' "weapons shown". Events may be missing, so none goes below 0."""

    def __init__(self, me: int, players: int) -> None:
        self._me, self.deck = me, players // 2 + 2 * players
        self.hands, self.spent = [0] * players, [0] * players
        self.shown = {"weapon": [0] * players, "ammo": [0] * players}
        self.own = {"weapon": 0, "ammo": 0}
        self.gave: set[tuple[int, int]] = set()
        self.gift_to: list[str | None] = [None] * players
        self.gift_from: list[str | None] = [None] * players

    def add(self, seat: int, card: str | None, count: int = 1) -> None:
        self.hands[seat] = max(self.hands[seat] + count, 0)
        if seat == self._me and card:
            self.own[card] = max(self.own[card] + count, 0)

    def _receive(self, seat: int, to: int, card: str | None) -> None:
        self.add(to, card)
        self.gave.add((seat, to))
        if seat == self._me:
            self.gift_to[to] = card
        elif to == self._me:
            self.gift_from[seat] = card

    def deal(self, seat: int) -> None:
        self.add(seat, "weapon")
        self.deck, self.shown["weapon"][seat] = self.deck - 1, 1

    def search(self, event: Event) -> None:
        self.add(event["seat"], event["kept"])
        self.deck -= 1 + (event["to"] is not None)
        if event["to"] is not None:
            self._receive(event["seat"], event["to"], event["given"])

    def give(self, seat: int, to: int, card: str | None) -> None:
        """A gift whose card onlookers do not see."""
        self.add(seat, card, -1)
        self._receive(seat, to, card)
        for counts in self.shown.values():
            counts[seat] = max(counts[seat] - 1, 0)

    def offer(self, seat: int, terms: str) -> None:
        if counts := self.shown.get(terms):
            counts[seat] = max(counts[seat], 1)

    def pay(self, seat: int, to: int, card: str) -> None:
        """A card that an offer has just shown."""
        self.add(seat, card, -1)
        self._receive(seat, to, card)
        self.shown[card][seat] -= 1
        self.shown[card][to] += 1

    def spend(self, seat: int, ammo: int) -> None:
        self.add(seat, "ammo", -ammo)
        self.spent[seat] += ammo
        self.shown["ammo"][seat] = max(self.shown["ammo"][seat] - ammo, 0)
        self.shown["weapon"][seat] = max(self.shown["weapon"][seat], 1)

    def show(self, seat: int, weapons: int, ammo: int) -> None:
        self.hands[seat] = weapons + ammo
        self.shown["weapon"][seat], self.shown["ammo"][seat] = weapons, ammo
        if seat == self._me:
            self.own = {"weapon": weapons, "ammo": ammo}

    def as_part(self, view: View) -> parts.Cards | None:
        """Return a view's `cards`, or None if the viewer's hand shows that events are missing."""
        hands, deck, question = self.hands[:], self.deck, view.question
        if isinstance(question, parts.SearchQuestion) and view.asked is not None:
            kept = question.type == "share"
            hands[view.asked] += kept
            deck -= len(question.drawn) + kept
        if hands[view.seat] != view.hand.weapons + view.hand.ammo:
            return None
        hands = [
            min(count, MOST) * player.alive
            for count, player in zip(hands, view.players, strict=True)
        ]
        weapons, ammo = ([*map(min, counts, hands)] for counts in self.shown.values())
        return parts.Cards(deck=max(deck, 0), hands=hands, weapons_shown=weapons, ammo_shown=ammo)
