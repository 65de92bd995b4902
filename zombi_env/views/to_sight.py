"""From a view to the engine's sight, which is what bots read."""

import functools
import operator
from collections.abc import Sequence

import numpy as np

from zombi_env.arrays import Bytes
from zombi_env.compiled import NOBODY, NONE, Bond, Card, Ledger, Part, Phase, Room, Terms, Vote
from zombi_env.core.options import write_rules
from zombi_env.engine.codes import MOST
from zombi_env.engine.drafts import complete, list_moves
from zombi_env.engine.state import BOARD_BYTES, SEAT_BYTES, SEATS_OFFSET, Seat, as_sight
from zombi_env.move import Move, from_actions
from zombi_env.rules import Rules
from zombi_env.views.checks import places, vote_room
from zombi_env.views.parts import (
    MAX_MOVES,
    AnswerQuestion,
    Ballot,
    History,
    Position,
    SearchQuestion,
    Talk,
    Voting,
    WindowQuestion,
)

ROOMS: dict[str | None, int] = {room.word: room.value for room in Room} | {None: Room.OUTSIDE.value}
CARDS: dict[str | None, int] = {card.word: card.value for card in Card} | {None: 0}
default_rules = functools.cache(lambda players: Rules(players=max(players, 6)))

_FEATURES = {name: vars(Seat)[name].offset for name in Seat.__annotations__}
_parts_of = operator.attrgetter(*(part.word for part in Part))
_counts_of = operator.attrgetter(*(column.word for column in Ledger))


def _seat_code(seat: int | None) -> int:
    return NONE if seat is None else seat


class _Writer:
    """A sight being written. Seats are written a feature at a time, which is far quicker."""

    def __init__(self, players: int) -> None:
        self.row, self.players = np.zeros(BOARD_BYTES, np.int8), players
        self.sight = as_sight(self.row)
        self.table = self.sight.table
        self.seats = self.row[SEATS_OFFSET:][: players * SEAT_BYTES].reshape(players, SEAT_BYTES)

    def write(self, **columns: Sequence[int]) -> None:
        """Each column has a value for every seat, or is empty."""
        for feature, values in columns.items():
            if values:
                self.seats[:, _FEATURES[feature]] = values

    def mark(self, feature: str, seats: Sequence[int], value: int = 1) -> None:
        """Set one feature to `value` for each of these seats."""
        for seat in seats:
            self.seats[seat, _FEATURES[feature]] = value

    def bond(self, pairs: Sequence[tuple[int, int]], bond: int) -> None:
        for a, b in pairs:
            self.sight.bonds[a * self.players + b] |= bond

    def count(self, ballots: list[Ballot]) -> tuple[list[int], list[int], list[int]]:
        """By seat: its choice, its extra votes, and the votes that it got."""
        choices, extras, votes = [NONE] * self.players, [0] * self.players, [0] * self.players
        for ballot in ballots:
            choices[ballot.seat], extras[ballot.seat] = NOBODY, ballot.extra
            if (choice := ballot.choice) is not None:
                choices[ballot.seat] = choice
                votes[choice] = min(votes[choice] + 1 + ballot.extra, MOST)
        return choices, extras, votes


def _write_house(view: Position, writer: _Writer) -> None:
    table, players, zombies = writer.table, view.players, view.zombies
    teams, alive = [p.team for p in players], [p.team for p in players if p.alive]
    table.players, table.teams = len(players), 1 + max(teams)
    table.me, table.weapons, table.ammo = view.seat, view.hand.weapons, view.hand.ammo
    table.scout = view.seat if view.forecast else _seat_code(view.scout)
    table.forecast = view.forecast or 0
    table.room = table.offer_from = table.offer_choice = table.draft.choice = table.draft.to = NONE
    table.zombies[:] = [min(n, MOST) for n in (zombies.hall, zombies.attic, zombies.basement)]
    nobody = [NONE] * len(players)
    writer.write(
        seat=list(range(len(players))),
        team=teams,
        team_size=[alive.count(team) for team in teams],
        teammate=[team == teams[view.seat] for team in teams],
        alive=[p.alive for p in players],
        room=[ROOMS[p.room] for p in players],
        applied=[ROOMS[p.applied] if p.applied else NONE for p in players],
        admitted=[p.admitted for p in players],
        pledge=nobody,
        ballot=nobody,
        last_ballot=nobody,
    )
    writer.mark("cards", [view.seat], table.weapons + table.ammo)


def _write_question(view: Position, writer: _Writer) -> None:
    table, question = writer.table, view.question
    table.turn = _seat_code(view.asked)
    table.phase = Phase[question.type.upper()] if question else Phase.OVER
    if table.phase in (Phase.CLAIM, Phase.WHISPER):
        table.scout = table.turn
    if isinstance(question, SearchQuestion):
        table.searching = len(question.drawn)
        table.drawn[: table.searching] = [CARDS[card] for card in question.drawn]
    if isinstance(question, WindowQuestion):
        table.night, table.room = question.night, ROOMS[view.players[table.turn].room]
    if isinstance(question, Voting):
        table.vote, table.round = Vote[question.kind.upper()], min(question.round, 2)
        table.room = ROOMS[vote_room(view, question)]
        table.places = min(places(view, question), 3) if question.kind in ROOMS else 1
        table.night = question.kind == "victim"
        writer.mark("candidate", question.candidates)
        if question.kind in ROOMS:
            writer.mark("applied", question.candidates, ROOMS[question.kind])
        if question.blocked is not None:
            writer.mark("blocked", [question.blocked])
        if question.ballots:
            choices, extras, votes = writer.count(question.ballots)
            writer.write(ballot=choices, extra=extras, votes=[] if table.sealed else votes)
    if isinstance(question, AnswerQuestion):
        table.offer_from, table.offer_choice = question.offer.seat, question.offer.choice
        table.offer_terms = Terms[question.offer.terms.upper()]


def _write_talk(talk: Talk, writer: _Writer) -> None:
    writer.table.claim, writer.table.whisper = talk.claim or 0, talk.whisper or 0
    pledges = [_seat_code(choice) for choice in talk.pledges]
    writer.write(pledge=pledges, pledges=[pledges.count(seat) for seat in range(len(pledges))])
    writer.mark("committed", [seat for deal in talk.deals for seat in deal])
    for pairs, bond in (talk.deals, Bond.DEAL), (talk.truces, Bond.TRUCE):
        writer.bond(pairs + [(b, a) for a, b in pairs], bond)


def _write_history(history: History, writer: _Writer, rules: Rules) -> None:
    table = writer.table
    table.day, table.horde = min(history.day, MOST), history.horde or 0
    table.days_left = min(max(rules.max_days - history.day, 0), MOST)
    for card in history.used if len(set(history.used)) < 6 else ():  # all six are shuffled again
        table.used[card - 1] = 1
    if history.last_vote:
        table.last_vote = Vote[history.last_vote.kind.upper()]
        choices, extras, votes = writer.count(history.last_vote.ballots)
        writer.write(last_ballot=choices, last_extra=extras, last_votes=votes)
    writer.write(
        ammo_spent=history.ammo_spent,
        entered=history.entered,
        gift_to=[CARDS[card] for card in history.gift_to],
        gift_from=[CARDS[card] for card in history.gift_from],
    )
    writer.bond(history.gave, Bond.GAVE)


def _write_optional_parts(view: Position, writer: _Writer, rules: Rules) -> None:
    table, count = writer.table, writer.players
    table.knows[:] = [part is not None for part in _parts_of(view)]
    if view.talk:
        _write_talk(view.talk, writer)
    if ledger := view.ledger:
        columns = slice(_FEATURES["ledger"], _FEATURES["ledger"] + len(Ledger))
        writer.seats[:, columns] = np.minimum(list(map(_counts_of, ledger)), MOST)
        writer.bond([(a, b) for a, line in enumerate(ledger) for b in line.broke_with], Bond.BROKE)
    if view.history:
        _write_history(view.history, writer, rules)
    if cards := view.cards:
        table.deck = cards.deck
        writer.write(cards=cards.hands, weapons_shown=cards.weapons_shown)
        writer.write(ammo_shown=cards.ammo_shown)
    if order := view.order:
        table.first, table.lap = order.first, order.lap
        writer.write(order=[(seat - order.first) % count for seat in range(count)])
        writer.mark("again", order.again)
        writer.mark("voted", order.voted)


def ledger_counts(view: Position, seat: int) -> list[int]:
    return list(_counts_of(view.ledger[seat])) if view.ledger else [0] * len(Ledger)


def to_sight(view: Position) -> Bytes:
    """The sight of a view that has passed `check_possible`, with our own rules' legal actions."""
    writer, rules = _Writer(len(view.players)), view.rules or default_rules(len(view.players))
    write_rules(writer.sight, rules)
    _write_house(view, writer)
    _write_question(view, writer)
    _write_optional_parts(view, writer, rules)
    complete(writer.row)
    return writer.row


class _Moves(dict[int, Move]):
    """One seat's answers to one kind of question, by their packed actions."""

    def __init__(self, phase: int, seat: int, players: int) -> None:
        self._asked = phase, seat, players

    def __missing__(self, packed: int) -> Move:
        actions = tuple(byte - 1 for byte in packed.to_bytes(3, "little") if byte)
        return self.setdefault(packed, from_actions(actions, *self._asked))


_moves = functools.lru_cache(maxsize=2**9)(_Moves)


def legal_moves(row: Bytes, handicap: int = 0) -> list[Move]:
    """The whole moves open to a sight in which no move has been begun."""
    table, packed = as_sight(row).table, np.empty(MAX_MOVES, np.int64)
    known = _moves(table.phase, table.me, table.players)
    return list(map(known.__getitem__, packed[: list_moves(row, handicap, packed)].tolist()))
