"""From a view to the engine's sight, which is what bots read."""

import functools

import numpy as np

from zombi_env.batch import write_rules
from zombi_env.engine import sights
from zombi_env.engine.codes import (
    MOST,
    NOBODY,
    NONE,
    Bond,
    Card,
    Ledger,
    Part,
    Phase,
    Room,
    Terms,
    Vote,
)
from zombi_env.engine.memory import Bytes
from zombi_env.engine.state import BOARD_BYTES, Sight, as_sight
from zombi_env.move import Move, from_actions
from zombi_env.rules import Rules
from zombi_env.view import AnswerQuestion, Ballot, SearchQuestion, View, Voting, WindowQuestion
from zombi_env.view_checks import places, vote_room

ROOMS: dict[str | None, int] = {room.word: room for room in Room} | {None: Room.OUTSIDE}
CARDS: dict[str | None, int] = {card.word: card for card in Card} | {None: 0}
default_rules = functools.cache(lambda players: Rules(players=players))


def _or_none(seat: int | None) -> int:
    return NONE if seat is None else seat


def _bond(sight: Sight, pairs: list[tuple[int, int]], bond: int, mutual: bool = False) -> None:
    for a, b in pairs + ([(b, a) for a, b in pairs] if mutual else []):
        sight.bonds[a * sight.table.players + b] |= bond


def _ballots(sight: Sight, ballots: list[Ballot], prefix: str, counted: bool) -> None:
    for ballot in ballots:
        row = sight.seats[ballot.seat]
        setattr(row, f"{prefix}ballot", NOBODY if ballot.choice is None else ballot.choice)
        setattr(row, f"{prefix}extra", ballot.extra)
        if counted and ballot.choice is not None:
            row, votes = sight.seats[ballot.choice], f"{prefix}votes"
            setattr(row, votes, min(getattr(row, votes) + 1 + ballot.extra, MOST))


def _house(view: View, sight: Sight) -> None:
    table, teams = sight.table, [p.team for p in view.players if p.alive]
    table.teams = 1 + max(player.team for player in view.players)
    table.me, table.weapons, table.ammo = view.seat, view.hand.weapons, view.hand.ammo
    table.scout = view.seat if view.forecast else _or_none(view.scout)
    table.forecast = view.forecast or 0
    table.room = table.offer_from = table.offer_choice = table.draft.choice = table.draft.to = NONE
    for room, count in view.zombies:
        table.zombies[ROOMS[room]] = min(count, MOST)
    for seat, player in enumerate(view.players):
        row = sight.seats[seat]
        row.seat, row.team, row.team_size = seat, player.team, teams.count(player.team)
        row.alive, row.room, row.admitted = player.alive, ROOMS[player.room], player.admitted
        row.applied = ROOMS[player.applied] if player.applied else NONE
        row.pledge = row.ballot = row.last_ballot = NONE
        row.teammate = player.team == view.players[view.seat].team
    sight.seats[view.seat].cards = table.weapons + table.ammo


def _question(view: View, sight: Sight) -> None:
    table, question = sight.table, view.question
    table.turn = _or_none(view.asked)
    table.phase = Phase[question.type.upper()] if question else Phase.OVER
    if table.phase in (Phase.CLAIM, Phase.WHISPER):
        table.scout = table.turn
    if isinstance(question, SearchQuestion):
        table.searching = len(question.drawn)
        table.drawn[: table.searching] = [CARDS[card] for card in question.drawn]
    if isinstance(question, WindowQuestion):
        table.night, table.room = question.night, sight.seats[table.turn].room
    if isinstance(question, Voting):
        table.vote, table.round = Vote[question.kind.upper()], question.round
        table.room, table.places = ROOMS[vote_room(view, question)], places(view, question)
        table.night = question.kind == "victim"
        for seat in question.candidates:
            sight.seats[seat].candidate = 1
            if question.kind in ROOMS:
                sight.seats[seat].applied = ROOMS[question.kind]
        if question.blocked is not None:
            sight.seats[question.blocked].blocked = 1
        _ballots(sight, question.ballots, "", counted=not table.sealed)
    if isinstance(question, AnswerQuestion):
        table.offer_from, table.offer_choice = question.offer.seat, question.offer.choice
        table.offer_terms = Terms[question.offer.terms.upper()]


def _column(sight: Sight, feature: str, values: list[int]) -> None:
    for seat, value in enumerate(values):
        setattr(sight.seats[seat], feature, value)


def _optional_parts(view: View, sight: Sight, rules: Rules) -> None:
    table, seats = sight.table, sight.seats
    table.knows[:] = [getattr(view, part.word) is not None for part in Part]
    if talk := view.talk:
        table.claim, table.whisper = talk.claim or 0, talk.whisper or 0
        _column(sight, "pledge", [_or_none(choice) for choice in talk.pledges])
        _column(sight, "pledges", [talk.pledges.count(seat) for seat in range(table.players)])
        for a, b in talk.deals:
            seats[a].committed = seats[b].committed = 1
        _bond(sight, talk.deals, Bond.DEAL, mutual=True)
        _bond(sight, talk.truces, Bond.TRUCE, mutual=True)
    for seat, line in enumerate(view.ledger or ()):
        seats[seat].ledger[:] = [min(count, MOST) for count in ledger_counts(view, seat)]
        _bond(sight, [(seat, other) for other in line.broke_with], Bond.BROKE)
    if history := view.history:
        table.day, table.horde = min(history.day, MOST), history.horde or 0
        table.days_left = min(max(rules.max_days - history.day, 0), MOST)
        table.used[:] = [card in history.used for card in range(1, 7)]
        if history.last_vote:
            table.last_vote = Vote[history.last_vote.kind.upper()]
            _ballots(sight, history.last_vote.ballots, "last_", counted=True)
        _column(sight, "ammo_spent", history.ammo_spent)
        _column(sight, "entered", history.entered)
        _column(sight, "gift_to", [CARDS[card] for card in history.gift_to])
        _column(sight, "gift_from", [CARDS[card] for card in history.gift_from])
        _bond(sight, history.gave, Bond.GAVE)
    if cards := view.cards:
        table.deck = cards.deck
        _column(sight, "cards", cards.hands)
        _column(sight, "weapons_shown", cards.weapons_shown)
        _column(sight, "ammo_shown", cards.ammo_shown)
    if order := view.order:
        table.first, table.lap = order.first, order.lap
        for seat in range(table.players):
            seats[seat].order = (seat - order.first) % table.players
            seats[seat].again, seats[seat].voted = seat in order.again, seat in order.voted


_COLUMNS = [column.word for column in Ledger]


def ledger_counts(view: View, seat: int) -> list[int]:
    return [getattr(view.ledger[seat], name) if view.ledger else 0 for name in _COLUMNS]


def to_sight(view: View) -> Bytes:
    """The sight of a view that has passed `check_possible`, with our own rules' legal actions."""
    row = np.zeros(BOARD_BYTES, np.int8)
    sight, rules = as_sight(row), view.rules or default_rules(len(view.players))
    write_rules(sight.table, rules)
    _house(view, sight)
    _question(view, sight)
    _optional_parts(view, sight, rules)
    sights.complete(row)
    return row


@functools.lru_cache(maxsize=2**16)
def _unpack(packed: int, phase: int, seat: int, players: int) -> Move:
    actions = tuple(byte - 1 for byte in packed.to_bytes(3, "little") if byte)
    return from_actions(actions, phase, seat, players)


def legal_moves(row: Bytes) -> list[Move]:
    """The whole moves open to a sight in which no move has been begun."""
    table, packed = as_sight(row).table, np.empty(sights.MAX_MOVES, np.int64)
    asked = table.phase, table.me, table.players
    return [_unpack(move, *asked) for move in packed[: sights.list_moves(row, packed)].tolist()]
