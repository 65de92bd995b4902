"""A view's optional fields, worked out from the events that its seat has heard."""

from collections.abc import Sequence
from typing import Any

from zombi_env.engine.codes import MOST
from zombi_env.records.card_books import MOST as MOST_CARDS
from zombi_env.records.card_books import CardBooks
from zombi_env.records.events import Event
from zombi_env.records.word_books import WordBooks
from zombi_env.views import parts
from zombi_env.views.checks import CAPACITY
from zombi_env.views.to_sight import default_rules
from zombi_env.views.view import View

ROOMS = "hall", "attic", "basement"


class Books:
    """Hears events in any order of play. A method named `_on_TYPE` takes each of that type."""

    def __init__(self, view: View) -> None:
        count = len(view.players)
        self.me, self.rules = view.seat, view.rules or default_rules(count)
        self.cards, self.words = (
            CardBooks(view.seat, count),
            WordBooks([p.team for p in view.players]),
        )
        self.day = 1
        self.first: int | None = None
        self.used: list[int] = []
        self.last_vote: Event | None = None
        self.rooms: list[str | None] = ["hall"] * count  # last night's, until the next `move`
        self.alive, self.entered, self.zombies = (
            [True] * count,
            [0] * count,
            dict.fromkeys(ROOMS, 0),
        )
        self._days_in = [[0, 0, 0] for _ in range(count)]
        self._last_applied: list[Any] = [None] * count
        self._backed, self._condemned = ([[0] * count for _ in range(count)] for _ in range(2))
        self._paid: tuple[int, int] | None = None  # by the event just heard
        self._begin_day()

    def _begin_day(self) -> None:
        self.scout: int | None = None
        self.forecast: int | None = None
        self.horde: int | None = None
        self.blocked: int | None = None
        self.night = self.searched = self._moved = False
        self.applied: dict[int, str] = {}
        self.admitted: set[int] = set()
        self.undecided: Event | None = None  # a round that has left places to a re-vote
        self.spoken = self.scout_turns = 0  # the viewer's turns, in this round and as the scout
        self._begin_window()

    def _begin_window(self) -> None:
        self.again: set[int] = set()
        self._laps_over: set[int] = set()  # for the viewer

    def place(self, seat: int) -> int:
        """A seat's place in today's order."""
        return (seat - (self.first or 0)) % len(self.alive)

    def hear(self, event: Event) -> None:
        if event["day"] > self.day:
            self._note_applications()
            self.words.dawn()
            self.day = event["day"]
            self._begin_day()
        paid, self._paid = self._paid, None
        if event["type"] == "give" and paid == (event["seat"], event["to"]):
            return
        if handle := _HANDLERS.get(event["type"]):
            handle(self, event)

    def _on_dawn(self, event: Event) -> None:
        self.first = event["first"]

    def _on_deal(self, event: Event) -> None:
        self.cards.deal(event["seat"])

    def _on_search(self, event: Event) -> None:
        self.cards.search(event)
        self.searched = True

    def _on_show(self, event: Event) -> None:
        self.cards.show(event["seat"], event["weapons"], event["ammo"])

    def _on_forecast(self, event: Event) -> None:
        self.scout, self.forecast = (
            event["seat"],
            event["card"] if event["seat"] == self.me else None,
        )

    def _on_claim(self, event: Event) -> None:
        self.forecast = self.forecast if event["seat"] == self.scout else None
        self.scout = event["seat"]
        self.words.claim(event)

    def _on_apply(self, event: Event) -> None:
        self.applied[event["seat"]] = event["room"]

    def _on_pledge(self, event: Event) -> None:
        self.words.pledge(event)

    def _on_block(self, event: Event) -> None:
        self.blocked, self.undecided = event["seat"], None

    def _on_offer(self, event: Event) -> None:
        seat, to, terms = event["seat"], event["to"], event["terms"]
        self.words.offer(event)
        self.cards.offer(seat, terms)
        if event["accepted"] and event["paid"] and terms in ("weapon", "ammo"):
            self.cards.pay(seat, to, terms)
            self._paid = seat, to
            if self.night and not self.undecided and self.rooms[seat] == self.rooms[self.me]:
                self._laps_over = {1, 2}

    def _on_give(self, event: Event) -> None:
        seat, to = event["seat"], event["to"]
        self.cards.give(seat, to, event["card"])
        if self.words.settles_a_debt(event):
            return
        if not self.night or self.rooms[seat] == self.rooms[self.me]:
            if seat in self.again:
                self._laps_over.add(1)
            elif self.place(to) < self.place(seat):
                self.again.add(to)
            self._end_turn_if_empty(seat)

    def _on_shoot(self, event: Event) -> None:
        self.cards.spend(event["seat"], 1)
        self._end_turn_if_empty(event["seat"])
        if room := event["room"] or self.rooms[event["seat"]]:
            self.zombies[room] = max(self.zombies[room] - 1, 0)
            if len(inside := self._haunting(room)) > self.zombies[room]:
                self._evict([max(inside, key=self.entered.__getitem__)])

    def _on_vote(self, event: Event) -> None:
        kind, chosen = event["kind"], event["chosen"]
        if kind != "block":
            self.words.vote(event)
            counts = self._condemned if kind == "victim" else self._backed
            for ballot in event["ballots"]:
                if ballot["votes"] > 1:
                    self.cards.spend(ballot["seat"], ballot["votes"] - 1)
                if ballot["choice"] is not None:
                    counts[ballot["seat"]][ballot["choice"]] += 1
            self.admitted.update(chosen or () if kind in CAPACITY else ())
        event["round"] = event["round"] or self.round_of(kind)
        over = chosen is None or len(chosen) >= (event["places"] or 1)
        self.last_vote, self.undecided, self.spoken = event, None if over else event, 0
        self.blocked = None if over and kind != "block" else self.blocked

    def _on_move(self, event: Event) -> None:
        for room, seats in event["rooms"].items():
            for seat in seats:
                self.rooms[seat] = room
        self.admitted = {seat for room in CAPACITY for seat in event["rooms"].get(room, ())}
        self._note_applications()

    def _on_horde(self, event: Event) -> None:
        self._note_applications()
        self.words.horde(event)
        self.horde, self.forecast, self.night = event["card"], None, True
        self.zombies |= event["zombies"]
        if self.horde and self.rules.attic_deck == "drawn_down":
            self.used = (
                sorted({*self.used, self.horde}) if len({*self.used, self.horde}) < 6 else []
            )
        self._evict([seat for seat, alive in enumerate(self.alive) if not alive])
        self._begin_window()

    def _on_haunt(self, event: Event) -> None:
        self.rooms[event["seat"]] = event["room"]
        self.entered[event["seat"]] = min(max(self.entered) + 1, 16) if event["room"] else 0

    def _on_eaten(self, event: Event) -> None:
        seat, self.blocked, self.undecided = event["seat"], None, None
        room, self.alive[seat] = event["room"] or self.rooms[seat], False
        self.cards.show(seat, 0, 0)
        self.words.eaten(seat)
        self._evict([seat, *self._haunting(room)])
        self.zombies |= {room: 0} if room else {}

    def _on_act(self, event: Event) -> None:
        if event["seat"] == self.me:
            asked = self.question_of(str(event["move"].get("type")))
            self.spoken += asked == "talk"
            self.scout_turns += asked in ("claim", "whisper")
            if asked == "window" and event["move"]["type"] == "pass":
                self._laps_over.add(self.window_lap)

    def _haunting(self, room: str | None) -> list[int]:
        return [s for s, its in enumerate(self.rooms) if its == room and not self.alive[s]]

    def _evict(self, seats: Sequence[int]) -> None:
        for seat in seats:
            self.rooms[seat], self.entered[seat] = None, 0

    def _end_turn_if_empty(self, seat: int) -> None:
        if seat == self.me and not self.cards.hands[seat]:
            self._laps_over.add(self.window_lap)

    def _note_applications(self) -> None:
        """Count today's applications among the habits, once, when the doors are behind."""
        if self._moved or not self.applied:
            return
        self._moved, self.blocked, self.undecided = True, None, None
        self.words.end_round()
        for seat, room in self.applied.items():
            self._days_in[seat][ROOMS.index(room)] += 1
            self._last_applied[seat] = room

    @property
    def window_lap(self) -> int:
        return 1 + (self.me in self.again)

    def round_of(self, kind: str) -> int:
        """The round that a vote of this kind is in."""
        last = self.undecided
        return min(last["round"] + 1, 99) if last and last["kind"] == kind else 1

    def question_of(self, move: str) -> str:
        """Return the question that a move of this type answers, if the viewer makes it now."""
        searching = not (self.searched or self.night or self.applied) and self.cards.deck > 0
        searching = searching and self.rooms[self.me] == "basement"
        if move == "give":
            return "share" if searching else "window"
        if move != "pass":
            return _QUESTIONS.get(move, move)
        if self.undecided or searching or (self.applied and not self.night):
            return "talk"
        if self.cards.hands[self.me] and self.window_lap not in self._laps_over:
            return "window"
        return "talk" if self.night else "whisper" if self.scout_turns else "claim"

    def history(self, cards: CardBooks) -> parts.History:
        last = self.last_vote
        fields: dict[str, Any] = {
            "day": self.day,
            "horde": self.horde,
            "used": self.used,
            "ammo_spent": [min(each, MOST_CARDS) for each in cards.spent],
            "entered": self.entered,
            "gave": sorted(cards.gave),
            "gift_to": cards.gift_to,
            "gift_from": cards.gift_from,
        }
        if last:
            cast = {b["seat"]: (b["choice"], b["votes"] - 1) for b in last["ballots"]}
            ballots = [
                parts.Ballot(seat=s, choice=c, extra=n) for s, (c, n) in sorted(cast.items())
            ]
            fields["last_vote"] = parts.LastVote(kind=last["kind"], ballots=ballots)
        return parts.History.model_validate(fields)

    def habits(self) -> parts.Habits:
        tables = self._days_in, self._backed, self._condemned
        days, backed, condemned = ([[min(n, MOST) for n in row] for row in each] for each in tables)
        by_room = [(hall, attic, basement) for hall, attic, basement in days]
        return parts.Habits(
            applied=by_room, last_applied=self._last_applied, backed=backed, condemned=condemned
        )


_HANDLERS = {name[4:]: method for name, method in vars(Books).items() if name.startswith("_on_")}
_QUESTIONS = {
    "pledge": "talk",
    "offer": "talk",
    "accept": "answer",
    "decline": "answer",
    "shoot": "window",
}
