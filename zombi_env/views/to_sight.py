"""From a view to the engine's sight, which is what bots read."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zombi_env.arrays import Bytes
from zombi_env.compiled import NOBODY, NONE, Bond, Card, Ledger, Part, Phase, Room, Terms, Vote
from zombi_env.core.games import write_rules
from zombi_env.engine.codes import MOST
from zombi_env.engine.drafts import complete, list_moves
from zombi_env.engine.state import BOARD_BYTES, Sight, as_sight
from zombi_env.layout import habit_columns, seat_columns
from zombi_env.move import Move, from_actions
from zombi_env.rules import Rules
from zombi_env.views import parts
from zombi_env.views.checks import places, standing_deals, vote_room
from zombi_env.views.parts import MAX_MOVES, AnswerQuestion, Position, SearchQuestion, Voting

ROOMS: dict[str | None, int] = {room.word: room.value for room in Room} | {None: Room.OUTSIDE.value}
CARDS: dict[str | None, int] = {card.word: card.value for card in Card} | {None: 0}
Columns = NDArray[Any]  # from `seat_columns`

default_rules = functools.cache(lambda players: Rules(players=max(players, 6)))
_parts_of = operator.attrgetter(*(part.word for part in Part))
ledger_counts = operator.attrgetter(*(column.word for column in Ledger))


def _add_bonds(sight: Sight, pairs: list[tuple[int, int]], bond: int) -> None:
    """Give the first seat of each pair this `Bond` with the second."""
    for a, b in pairs:
        sight.bonds[a * sight.table.players + b] |= bond


def _count_ballots(ballots: list[parts.Ballot], players: int) -> tuple[list[int], ...]:
    """Return three lists by seat: its choice, its extra votes, and the votes that it got."""
    choices, extras, votes = [NONE] * players, [0] * players, [0] * players
    for ballot in ballots:
        choices[ballot.seat], extras[ballot.seat] = NOBODY, ballot.extra
        if (choice := ballot.choice) is not None:
            choices[ballot.seat] = choice
            votes[choice] = min(votes[choice] + 1 + ballot.extra, MOST)
    return choices, extras, votes


def _write_house(view: Position, sight: Sight, seats: Columns) -> None:
    """Write the view's players, zombies, hand and scout into a blank sight."""
    table, players, zombies = sight.table, view.players, view.zombies
    teams, alive = [p.team for p in players], [p.team for p in players if p.alive]
    table.players, table.teams = len(players), 1 + max(teams)
    table.me, table.weapons, table.ammo = view.seat, view.hand.weapons, view.hand.ammo
    table.scout = view.seat if view.forecast else NONE if view.scout is None else view.scout
    table.forecast = view.forecast or 0
    table.room = table.offer_from = table.offer_choice = table.draft.choice = table.draft.to = NONE
    table.zombies[:] = [min(n, MOST) for n in (zombies.hall, zombies.attic, zombies.basement)]
    seats["seat"], seats["team"] = list(range(len(players))), teams
    seats["team_size"] = [alive.count(team) for team in teams]
    seats["teammate"] = [team == teams[view.seat] for team in teams]
    seats["alive"] = [p.alive for p in players]
    seats["room"] = [ROOMS[p.room] for p in players]
    seats["applied"] = [ROOMS[p.applied] if p.applied else NONE for p in players]
    seats["admitted"] = [p.admitted for p in players]
    seats["pledge"] = seats["ballot"] = seats["last_ballot"] = NONE
    seats["cards"][view.seat] = table.weapons + table.ammo


def _write_question(view: Position, sight: Sight, seats: Columns) -> None:
    """Write whose turn it is into the sight, with the search, card window or vote at hand."""
    table, question = sight.table, view.question
    table.turn = NONE if view.asked is None else view.asked
    table.phase = Phase[question.type.upper()] if question else Phase.OVER
    if table.phase in (Phase.CLAIM, Phase.WHISPER):
        table.scout = table.turn
    if isinstance(question, SearchQuestion):
        table.searching = len(question.drawn)
        table.drawn[: table.searching] = [CARDS[card] for card in question.drawn]
    if isinstance(question, parts.WindowQuestion):
        table.night, table.room = question.night, ROOMS[view.players[table.turn].room]
    if isinstance(question, Voting):
        table.vote, table.round = Vote[question.kind.upper()], min(question.round, 2)
        table.room = ROOMS[vote_room(view, question)]
        table.places = min(places(view, question), 3) if question.kind in ROOMS else 1
        table.night = question.kind == "victim"
        seats["candidate"][question.candidates] = 1
        if question.kind in ROOMS:
            seats["applied"][question.candidates] = ROOMS[question.kind]
        if question.blocked is not None:
            seats["blocked"][question.blocked] = 1
        if question.ballots:
            seats["ballot"], seats["extra"], votes = _count_ballots(question.ballots, len(seats))
            seats["votes"] = 0 if table.sealed else votes
    if isinstance(question, AnswerQuestion):
        table.offer_from, table.offer_choice = question.offer.seat, question.offer.choice or 0
        table.offer_terms = Terms[question.offer.terms.upper()]


def _write_talk(talk: parts.Talk, sight: Sight, seats: Columns) -> None:
    """Write a view's claims, pledges, deals and truces into the sight."""
    sight.table.claim, sight.table.whisper = talk.claim or 0, talk.whisper or 0
    seats["pledge"] = [NONE if choice is None else choice for choice in talk.pledges] or NONE
    seats["pledges"] = [talk.pledges.count(seat) for seat in range(len(seats))]
    for a, b in (deals := standing_deals(talk)):
        seats["committed"][a] = seats["committed"][b] = 1
    for pairs, bond in (deals, Bond.DEAL), (talk.truces, Bond.TRUCE):
        _add_bonds(sight, pairs + [(b, a) for a, b in pairs], bond)


def _write_history(history: parts.History, sight: Sight, seats: Columns, rules: Rules) -> None:
    """Write a view's day, attic cards, last vote, spent ammo and gifts into the sight."""
    table = sight.table
    table.day, table.horde = min(history.day, MOST), history.horde or 0
    table.days_left = min(max(rules.max_days - history.day, 0), MOST)
    for card in history.used if len(set(history.used)) < 6 else ():  # all six are shuffled again
        table.used[card - 1] = 1
    if history.last_vote:
        table.last_vote = Vote[history.last_vote.kind.upper()]
        counted = _count_ballots(history.last_vote.ballots, len(seats))
        seats["last_ballot"], seats["last_extra"], seats["last_votes"] = counted
    seats["ammo_spent"], seats["entered"] = history.ammo_spent or 0, history.entered or 0
    seats["gift_to"] = [CARDS[card] for card in history.gift_to] or 0
    seats["gift_from"] = [CARDS[card] for card in history.gift_from] or 0
    _add_bonds(sight, history.gave, Bond.GAVE)


def _write_habits(habits: parts.Habits, columns: Columns) -> None:
    columns["last_applied"] = [ROOMS[room] + 1 if room else 0 for room in habits.last_applied] or 0
    for name in ("applied", "backed", "condemned"):
        if counts := getattr(habits, name):
            columns[name][:, : len(counts[0])] = np.minimum(counts, MOST)


def to_sight(view: Position) -> Bytes:
    """The sight of a view that has passed `check_possible`, with our own rules' legal actions."""
    row, count = np.zeros(BOARD_BYTES, np.int8), len(view.players)
    sight, seats = as_sight(row), seat_columns(row, count)
    table, rules = sight.table, view.rules or default_rules(count)
    write_rules(sight, rules)
    _write_house(view, sight, seats)
    _write_question(view, sight, seats)
    table.knows[:] = [part is not None for part in _parts_of(view)]
    if view.talk:
        _write_talk(view.talk, sight, seats)
    if ledger := view.ledger:
        seats["ledger"] = np.minimum(list(map(ledger_counts, ledger)), MOST)
        broke = [(a, b) for a, line in enumerate(ledger) for b in line.broke_with]
        _add_bonds(sight, broke, Bond.BROKE)
    if view.history:
        _write_history(view.history, sight, seats, rules)
    if cards := view.cards:
        table.deck, seats["cards"] = cards.deck, cards.hands
        seats["weapons_shown"] = cards.weapons_shown or 0
        seats["ammo_shown"] = cards.ammo_shown or 0
    if order := view.order:
        table.first, table.lap = order.first, order.lap
        seats["order"] = [(seat - order.first) % count for seat in range(count)]
        seats["again"][order.again] = seats["voted"][order.voted] = 1
    if view.habits:
        _write_habits(view.habits, habit_columns(row, count))
    complete(row)
    return row


class _MoveCache(dict[int, Move]):
    """A cache of one seat's Moves in one phase, keyed by actions as `list_moves` packs them."""

    def __init__(self, phase: int, seat: int, players: int) -> None:
        self._asked = phase, seat, players

    def __missing__(self, packed: int) -> Move:
        actions = tuple(byte - 1 for byte in packed.to_bytes(3, "little") if byte)
        return self.setdefault(packed, from_actions(actions, *self._asked))


_move_cache = functools.lru_cache(maxsize=2**9)(_MoveCache)


def legal_moves(row: Bytes, handicap: int = 0) -> list[Move]:
    """The whole moves open to a sight in which no move has been begun."""
    table, packed = as_sight(row).table, np.empty(MAX_MOVES, np.int64)
    known = _move_cache(table.phase, table.me, table.players)
    return list(map(known.__getitem__, packed[: list_moves(row, handicap, packed)].tolist()))
