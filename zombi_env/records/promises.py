"""Who broke which promise, for any run of events. The engine's own rule is the judge."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zombi_env.compiled import BOARD_BYTES, NOBODY, NONE, Bond, Vote, as_sight
from zombi_env.engine.promises import judge_ballot
from zombi_env.records.events import Event
from zombi_env.views.from_sight import seat_or_null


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
    """Keeps the pledges, deals and truces that it hears of on a board.

    It plays no move, so it also serves a record that the engine would have played otherwise.
    """

    def __init__(self, teams: Sequence[Sequence[int]]) -> None:
        self._row = np.zeros(BOARD_BYTES, np.int8)
        self._board = board = as_sight(self._row)
        board.table.players = self._players = sum(map(len, teams))
        self._seats = board.seats[: self._players]
        for team, seats in enumerate(teams):
            for seat in seats:
                board.seats[seat].team, board.seats[seat].pledge = team, NONE

    @property
    def any_pledge(self) -> bool:
        return any(row.pledge != NONE for row in self._seats)

    def hear(self, event: Event) -> list[Verdict]:
        """Take the next event. A survivors' vote gives a verdict on each of its ballots."""
        kind, verdicts = event["type"], []
        if kind == "dawn":
            self._clear_bonds(Bond.TRUCE)
        if kind in ("pledge", "offer"):
            self._seats[event["seat"]].pledge = event["choice"]
        if kind == "offer" and event["accepted"]:
            bond = Bond.DEAL | Bond.TRUCE if event["terms"] == "truce" else Bond.DEAL
            for a, b in itertools.permutations((event["seat"], event["to"])):
                self._seats[a].pledge, self._seats[a].committed = event["choice"], 1
                self._board.bonds[a * self._players + b] |= bond
        if kind == "vote" and event["kind"] != "block":
            contest = event["kind"], event["candidates"]
            verdicts = [self.judge(*contest, b["seat"], b["choice"]) for b in event["ballots"]]
            self._clear_bonds(Bond.DEAL)
            for row in self._seats:
                row.pledge, row.committed = NONE, 0
        return verdicts

    def judge(
        self, kind: str, candidates: Sequence[int | None], seat: int, choice: int | None
    ) -> Verdict:
        """What this ballot would break, if it were cast now."""
        self._board.table.vote = Vote[kind.upper()]
        for other, row in enumerate(self._seats):
            row.candidate = other in candidates
        strayed, *sets = judge_ballot(self._row, seat, NOBODY if choice is None else choice)
        partners, truces = ([s for s in range(self._players) if bits >> s & 1] for bits in sets)
        pledge = seat_or_null(self._seats[seat].pledge)
        return Verdict(seat, choice, pledge, bool(strayed), partners, truces)

    def _clear_bonds(self, bond: int) -> None:
        self._board.bonds[:] = [bits & ~bond for bits in self._board.bonds]
