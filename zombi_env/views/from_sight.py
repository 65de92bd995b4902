"""From the engine's sight to a view."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from zombi_env.arrays import Bytes
from zombi_env.core.games import Core
from zombi_env.engine.codes import NOBODY, NONE, Bond, Ledger, Part, Phase, Step, Terms, Vote
from zombi_env.engine.drafts import complete
from zombi_env.engine.secrecy.handicaps import UNTOLD, WITHOUT_HABITS, hinder_sight
from zombi_env.engine.state import Table, Tally, as_sight
from zombi_env.layout import habit_columns, seat_columns
from zombi_env.rules import Rules
from zombi_env.views import parts
from zombi_env.views.to_sight import Columns, legal_moves
from zombi_env.views.view import View

ROOMS = ("hall", "attic", "basement", None)  # NONE (-1) reads as None too
CARDS = (None, "weapon", "ammo")
COLUMNS = [column.word for column in Ledger]
PARTS = [part.word for part in Part]
Model = TypeVar("Model", bound=BaseModel)
SeatPairs = tuple[tuple[int, int], ...]

_PHASES, _VOTES = ({code.value: code.word for code in kind} for kind in (Phase, Vote))
_set = object.__setattr__
# Views share their frozen parts through caches, since building a model is slow.
_cached_zombies = functools.lru_cache(maxsize=2**12)(parts.Zombies)
_cached_hand = functools.cache(parts.Hand)


def seat_or_null(seat: int) -> int | None:
    return None if seat in (NONE, NOBODY) else seat


@functools.lru_cache(maxsize=2**12)
def _cached_player(
    name: str | None, team: int, alive: int, room: int, applied: int, admitted: int
) -> parts.Player:
    fields = {"name": name, "team": team, "alive": alive, "admitted": admitted}
    return parts.Player.model_validate(fields | {"room": ROOMS[room], "applied": ROOMS[applied]})


@functools.lru_cache(maxsize=2**12)
def _cached_ballot(seat: int, choice: int, extra: int) -> parts.Ballot:
    return parts.Ballot(seat=seat, choice=seat_or_null(choice), extra=extra)


def _read_ballots(choices: Bytes, extras: Bytes) -> list[parts.Ballot]:
    """Return a Ballot for each seat that has a choice, from two columns by seat."""
    ballots = zip(itertools.count(), choices.tolist(), extras.tolist())
    return [_cached_ballot(*ballot) for ballot in ballots if ballot[1] != NONE]


def _nonzero_indices(flags: Iterable[int]) -> list[int]:
    return list(itertools.compress(itertools.count(), flags))


def _made(kind: type[Model], fields: dict[str, Any]) -> Model:
    """Build a model without validation, like `model_construct` but ten times as fast."""
    model = kind.__new__(kind)
    _set(model, "__dict__", fields)
    _set(model, "__pydantic_fields_set__", set(fields))
    _set(model, "__pydantic_extra__", None)
    _set(model, "__pydantic_private__", None)
    return model


def _read_question(table: Table, seats: Columns) -> parts.Asked | None:
    """Return a sight's question as a view has it, or None if the game is over."""
    if not (phase := table.phase):
        return None
    kind, seat = _PHASES[phase], table.turn
    if table.searching:
        drawn = [CARDS[card] for card in table.drawn[: table.searching]]
        return _made(parts.SearchQuestion, {"seat": seat, "type": kind, "drawn": drawn})
    if kind == "window":
        return _made(parts.WindowQuestion, {"seat": seat, "type": kind, "night": bool(table.night)})
    if not table.vote:
        return _made(parts.PlainQuestion, {"seat": seat, "type": kind})
    blocked = seats["blocked"].tolist()
    vote = {
        "seat": seat,
        "kind": _VOTES[table.vote],
        "candidates": _nonzero_indices(seats["candidate"].tolist()),
        "round": table.round,
        "places": None,
        "blocked": blocked.index(1) if 1 in blocked else None,
        "ballots": _read_ballots(seats["ballot"], seats["extra"]),
        "type": kind,
    }
    if kind != "answer":
        return _made(parts.VoteQuestion, vote)
    terms = Terms(table.offer_terms).word
    offer = parts.Offer(seat=table.offer_from, choice=table.offer_choice, terms=terms)
    return _made(parts.AnswerQuestion, vote | {"offer": offer})


@functools.lru_cache(maxsize=2**10)
def _pairs_by_bond(bonds: bytes, players: int) -> tuple[SeatPairs, ...]:
    """Return, for each kind of `Bond`, the pairs of seats that have it. A mutual one comes once."""
    found = [(divmod(at, players), bonds[at]) for at in _nonzero_indices(bonds)]
    return tuple(
        tuple((a, b) for (a, b), bits in found if bits & bond and (a < b or bond > Bond.TRUCE))
        for bond in Bond
    )


@functools.lru_cache(maxsize=2**10)
def _cached_ledger(
    counts: bytes, broke: SeatPairs, players: int
) -> tuple[list[parts.LedgerLine], list[list[int]]]:
    """Return each seat's ledger line, and a spare copy of each line's `broke_with`."""
    rows = np.frombuffer(counts, np.int32).reshape(-1, len(COLUMNS))[:players].tolist()
    wronged = [[other for by, other in broke if by == seat] for seat in range(players)]
    return [
        _made(parts.LedgerLine, dict(zip(COLUMNS, row, strict=True), broke_with=its[:]))
        for row, its in zip(rows, wronged, strict=True)
    ], wronged


def _read_ledger(tally: Tally, broke: SeatPairs, players: int) -> list[parts.LedgerLine]:
    """Return a view's ledger from the cache, unless a bot has changed a list in the cached one."""
    lines, wronged = _cached_ledger(bytes(tally.ledger), broke, players)
    if [line.broke_with for line in lines] == wronged:
        return lines[:]
    _cached_ledger.cache_clear()
    return _read_ledger(tally, broke, players)


def _read_habits(columns: Columns) -> parts.Habits:
    habits = {
        "applied": list(map(tuple, columns["applied"].tolist())),
        "last_applied": [ROOMS[room - 1] for room in columns["last_applied"].tolist()],
        "backed": columns["backed"][:, : len(columns)].tolist(),
        "condemned": columns["condemned"][:, : len(columns)].tolist(),
    }
    return _made(parts.Habits, habits)


def to_view(
    row: Bytes, tally: Tally, rules: Rules, names: Sequence[str] | None = None, handicap: int = 0
) -> View:
    """The view as the current move began. `tally` gives public counts past 127."""
    sight, count = as_sight(row), rules.players
    table, seats = sight.table, seat_columns(row, count)
    if table.draft.step:
        table.draft.step, table.draft.choice, table.draft.to = Step.FIRST, NONE, NONE
        complete(row)
    moves = legal_moves(row, handicap)  # first, since a seat that is deaf has the same ones
    if handicap:
        hinder_sight(row, handicap)
    deals, truces, broke, gave = _pairs_by_bond(bytes(sight.bonds)[: count**2], count)
    talk = {
        "claim": table.claim or None,
        "whisper": table.whisper or None,
        "pledges": [None if seat == NONE else seat for seat in seats["pledge"].tolist()],
        "deals": list(deals),
        "truces": list(truces),
    }
    last_vote = None
    if table.last_vote:
        ballots = _read_ballots(seats["last_ballot"], seats["last_extra"])
        last_vote = _made(parts.LastVote, {"kind": _VOTES[table.last_vote], "ballots": ballots})
    history = {
        "day": tally.day,
        "horde": table.horde or None,
        "used": _nonzero_indices([0, *table.used[:]]),
        "last_vote": last_vote,
        "ammo_spent": seats["ammo_spent"].tolist(),
        "entered": seats["entered"].tolist(),
        "gave": list(gave),
        "gift_to": [CARDS[card] for card in seats["gift_to"].tolist()],
        "gift_from": [CARDS[card] for card in seats["gift_from"].tolist()],
    }
    cards = {
        "deck": table.deck,
        "hands": seats["cards"].tolist(),
        "weapons_shown": seats["weapons_shown"].tolist(),
        "ammo_shown": seats["ammo_shown"].tolist(),
    }
    again, voted = (_nonzero_indices(seats[name].tolist()) for name in ("again", "voted"))
    order = {"first": table.first, "lap": table.lap, "again": again, "voted": voted}
    standing = [seats[name].tolist() for name in ("team", "alive", "room", "applied", "admitted")]
    hall, attic, basement = tally.zombies[:]
    fields = {
        "version": parts.VERSION,
        "seat": table.me,
        "players": list(map(_cached_player, names or itertools.repeat(None), *standing)),
        "zombies": _cached_zombies(hall=hall, attic=attic, basement=basement),
        "hand": _cached_hand(weapons=table.weapons, ammo=table.ammo),
        "question": _read_question(table, seats),
        "scout": seat_or_null(table.scout),
        "forecast": table.forecast or None,
        "rules": None if handicap & UNTOLD else rules,
        "talk": _made(parts.Talk, talk),
        "ledger": _read_ledger(tally, broke, count),
        "history": _made(parts.History, history),
        "cards": _made(parts.Cards, cards),
        "order": _made(parts.Order, order),
        "habits": None if handicap & WITHOUT_HABITS else _read_habits(habit_columns(row, count)),
        "legal_moves": moves,
    }
    if 0 in (knows := table.knows[:]):
        fields |= {part: None for part, known in zip(PARTS, knows, strict=True) if not known}
    return _made(View, fields)


def view_of(
    core: Core, game: int, seat: int, names: Sequence[str] | None = None, handicap: int = 0
) -> View:
    """What a seat knows of one of a core's games."""
    sight, tally = core.look(game, seat)[0], core.state(game).tally
    return to_view(sight, tally, core.rules_of(game), names, handicap)
