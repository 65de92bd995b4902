"""Who broke which promise, for any run of events. The engine's own rule is the judge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zombi_env.compiled import BOARD_BYTES, NOBODY, NONE, Bond, Vote, as_sight
from zombi_env.engine.promises import judge_ballot
from zombi_env.records.events import Event


class Verdict(NamedTuple):
    """Which of its voter's promises one ballot broke."""

    seat: int
    choice: int | None
    pledge: int | None
    strayed: bool  # from the pledge, and so from the deal with each partner
    partners: list[int]
    truces: list[int]  # the partners whose truce it broke

    @property
    def betrayed(self) -> list[int]:
        return sorted({*(self.partners if self.strayed else ()), *self.truces})


class Promises:
    """Keeps the pledges, deals and truces that it hears of.

    It plays no move, so it also serves a record that the engine would have played otherwise.
    """

    def __init__(self, teams: Sequence[Sequence[int]]) -> None:
        self._row = np.zeros(BOARD_BYTES, np.int8)
        self._board = board = as_sight(self._row)
        board.table.players = players = sum(map(len, teams))
        self._seats = board.seats[:players]
        for team, seats in enumerate(teams):
            for seat in seats:
                board.seats[seat].team = team
        self.pledges: dict[int, int] = {}
        self.deals: dict[int, set[int]] = {}  # by seat, those to whom it owes its ballot
        self.truces: dict[tuple[int, int], int] = {}  # both ways round: the mornings that it sees

    def hear(self, event: Event) -> list[Verdict]:
        """Take the next event. A survivors' vote gives a verdict on each of its ballots."""
        kind, verdicts = event["type"], []
        if kind == "dawn":
            self.truces = {pair: left - 1 for pair, left in self.truces.items() if left > 1}
        elif kind == "pledge":
            self.pledges[event["seat"]] = event["choice"]
        elif kind == "offer" and event["accepted"]:
            self._strike_deal(event)
        elif kind == "vote" and event["kind"] != "block":
            contest = event["kind"], event["candidates"]
            verdicts = [self.judge(*contest, b["seat"], b["choice"]) for b in event["ballots"]]
            self.end_round()
        return verdicts

    def end_round(self) -> None:
        self.pledges, self.deals = {}, {}

    def _strike_deal(self, offer: Event) -> None:
        """Bind the listener, and the speaker too if it has pledged that candidate."""
        speaker, listener, choice = offer["seat"], offer["to"], offer["choice"]
        if choice is not None:
            self.pledges[listener] = choice
            self.deals.setdefault(listener, set()).add(speaker)
            if self.pledges.get(speaker) == choice:
                self.deals.setdefault(speaker, set()).add(listener)
        for pair in ((speaker, listener), (listener, speaker)) * (offer["terms"] == "truce"):
            self.truces[pair] = max(self.truces.get(pair, 0), offer.get("days", 1))

    def judge(
        self, kind: str, candidates: Sequence[int | None], seat: int, choice: int | None
    ) -> Verdict:
        """What this ballot would break, if it were cast now."""
        pledge, partners = self.pledges.get(seat), sorted(self.deals.get(seat, ()))
        at_peace = [b for a, b in self.truces if a == seat] if kind == "victim" else []
        if pledge in (None, choice) and not at_peace:  # as most ballots are, so spare the engine
            return Verdict(seat, choice, pledge, False, partners, [])
        board, players = self._board, len(self._seats)
        board.table.vote = Vote[kind.upper()]
        board.seats[seat].pledge = NONE if pledge is None else pledge
        for other, row in enumerate(self._seats):
            row.candidate = other in candidates
            board.bonds[seat * players + other] = Bond.TRUCE * (other in at_peace)
        strayed, broken = judge_ballot(self._row, seat, NOBODY if choice is None else choice)
        truces = [other for other in range(players) if broken >> other & 1]
        return Verdict(seat, choice, pledge, bool(strayed), partners, truces)
