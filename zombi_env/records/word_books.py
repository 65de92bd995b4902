"""The talk and the ledger, from the events that one seat has heard."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from zombi_env.move import card_goes_to
from zombi_env.records.events import Event
from zombi_env.records.heard import CARD_FOR_ROOM
from zombi_env.records.promises import Promises
from zombi_env.views import parts
from zombi_env.views.view import View

CARDS = "weapon", "ammo"


class WordBooks:
    """It also reads what our rules forbid and people do: leaving a deal, and paying late."""

    def __init__(self, teams: Sequence[int]) -> None:
        rosters = [[s for s, its in enumerate(teams) if its == t] for t in range(max(teams) + 1)]
        self._teams, self._promises = teams, Promises(rosters)
        self._ledger = [Counter[str]() for _ in teams]
        self._broke: list[set[int]] = [set() for _ in teams]
        self._left: dict[int, dict[int, int]] = {}  # by seat: each deal that it left, and for whom
        self._debts = Counter[tuple[int, int, str]]()  # who has still to pay whom which card
        self._claim: Event | None = None
        self._whisper: int | None = None

    def _count_deal(self, seat: int, other: int, kept: bool) -> None:
        side = "team" if self._teams[seat] == self._teams[other] else "other"
        self._ledger[seat][f"{side}_deals_{'kept' if kept else 'broken'}"] += 1
        if not kept:
            self._broke[seat].add(other)

    def _leave_deals(self, seat: int, choice: int | None) -> None:
        """A seat that turns to another candidate frees its partners, and still answers to them."""
        promises = self._promises
        if seat in promises.deals and promises.pledges[seat] != choice:
            for partner in promises.deals.pop(seat):
                self._left.setdefault(seat, {})[partner] = promises.pledges[seat]
                promises.deals.get(partner, set()).discard(seat)

    def pledge(self, event: Event) -> None:
        self._leave_deals(event["seat"], event["choice"])
        self._promises.hear(event)
        if event["choice"] is None:
            del self._promises.pledges[event["seat"]]

    def offer(self, event: Event) -> None:
        if event["accepted"] and event["choice"] is not None:
            self._leave_deals(event["to"], event["choice"])
        if event["accepted"] and not event["paid"] and event["terms"] in CARDS:
            self._debts[event["seat"], event["to"], event["terms"]] += 1
        self._promises.hear(event)

    def settles_a_debt(self, gift: Event) -> bool:
        """Take a gift as a payment, if that card is owed. One that went unseen may be either."""
        for card in [gift["card"]] if gift["card"] else CARDS:
            if self._debts[debt := (gift["seat"], gift["to"], card)]:
                self._debts[debt] -= 1
                return True
        return False

    def _cancel_debts(self, payers: Iterable[int], owed: Iterable[int]) -> None:
        for debt in itertools.product(payers, owed, CARDS) if self._debts else ():
            del self._debts[debt]

    def owed_alone(self, seat: int) -> int | None:
        """Return the candidate that a seat has agreed to, if whoever asked pledged nothing."""
        deals = self._promises.deals
        alone = any(seat not in deals.get(asker, ()) for asker in deals.get(seat, ()))
        return self._promises.pledges[seat] if alone else None

    def vote(self, event: Event) -> None:
        for verdict in self._promises.hear(event):
            seat = verdict.seat
            if verdict.pledge is not None:
                self._ledger[seat]["pledges_broken" if verdict.strayed else "pledges_kept"] += 1
            if verdict.partners or verdict.truces or seat in self._left:
                left = self._left.get(seat, {})
                betrayed = {*verdict.betrayed, *(p for p in left if left[p] != verdict.choice)}
                for other in {*verdict.partners, *left, *betrayed}:
                    self._count_deal(seat, other, other not in betrayed)
                self._cancel_debts(betrayed, [seat])
        self._left = {}

    def end_round(self) -> None:
        """Forget a round's promises where no `vote` event has told how it went."""
        self._promises.end_round()
        self._left = {}

    def claim(self, event: Event) -> None:
        if event["whisper"]:
            self._whisper = event["card"]
        else:
            self._claim = event

    def horde(self, event: Event) -> None:
        """Judge the claim: by its room alone, if it or the horde names no number."""
        if (claim := self._claim) and event["card"]:
            cards = claim["card"], event["card"]
            if claim["room"] or event["room"]:
                cards = CARD_FOR_ROOM[card_goes_to(cards[0])], CARD_FOR_ROOM[card_goes_to(cards[1])]
            self._ledger[claim["seat"]][
                "claims_true" if cards[0] == cards[1] else "claims_false"
            ] += 1

    def eaten(self, seat: int) -> None:
        self._cancel_debts([seat], range(len(self._teams)))
        self._cancel_debts(range(len(self._teams)), [seat])
        self.end_round()

    def dawn(self) -> None:
        for payer, owed, _ in self._debts.elements():
            self._count_deal(payer, owed, False)
        self._debts, self._claim, self._whisper = Counter(), None, None
        self._promises.hear({"type": "dawn"})
        self.end_round()

    def talk(self, view: View) -> parts.Talk:
        """Return a view's `talk`, with only the pledges and deals that bear on its question."""
        promises, question = self._promises, view.question
        standing = question.candidates if isinstance(question, parts.Voting) else []
        pledges = [promises.pledges.get(seat) for seat in range(len(self._teams))]
        pledges = [choice if choice in standing else None for choice in pledges]
        bound = {(a, b) for a, its in promises.deals.items() for b in its if pledges[a] is not None}
        return parts.Talk(
            claim=self._claim["card"] if self._claim else None,
            whisper=self._whisper,
            pledges=pledges,
            deals=sorted((a, b) for a, b in bound if a < b and (b, a) in bound),
            truces=sorted((a, b) for a, b in promises.truces if a < b),
        )

    def ledger(self) -> list[parts.LedgerLine]:
        lines = zip(self._ledger, self._broke, strict=True)
        return [parts.LedgerLine(**counts, broke_with=sorted(broke)) for counts, broke in lines]
