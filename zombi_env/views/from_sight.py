"""From the engine's sight to a view."""

from collections.abc import Sequence
from typing import Any

from zombi_env.arrays import Bytes
from zombi_env.compiled import (
    NOBODY,
    NONE,
    Bond,
    Ledger,
    Part,
    Phase,
    Seat,
    Step,
    Terms,
    Vote,
    as_sight,
)
from zombi_env.core.games import Core
from zombi_env.engine.drafts import complete
from zombi_env.engine.secrecy.handicaps import UNTOLD, hinder_sight
from zombi_env.engine.state import Table, Tally
from zombi_env.rules import Rules
from zombi_env.views.to_sight import legal_moves
from zombi_env.views.view import FROM_THE_ENGINE, View

ROOMS = ("hall", "attic", "basement", None)  # NONE (-1) reads as None too
CARDS = (None, "weapon", "ammo")
COLUMNS = [column.word for column in Ledger]
PARTS = [part.word for part in Part]


def seat_or_null(seat: int) -> int | None:
    return None if seat in (NONE, NOBODY) else seat


def _ballots(cast: list[tuple[int, int]]) -> list[dict[str, Any]]:
    return [
        {"seat": seat, "choice": seat_or_null(choice), "extra": extra}
        for seat, (choice, extra) in enumerate(cast)
        if choice != NONE
    ]


def _question(table: Table, rows: list[Seat]) -> dict[str, Any] | None:
    if table.phase == Phase.OVER:
        return None
    question: dict[str, Any] = {"type": Phase(table.phase).word, "seat": table.turn}
    if table.searching:
        question["drawn"] = [CARDS[card] for card in table.drawn[: table.searching]]
    if table.phase == Phase.WINDOW:
        question["night"] = table.night
    if table.vote:
        question |= {
            "kind": Vote(table.vote).word,
            "candidates": [row.seat for row in rows if row.candidate],
            "round": table.round,
            "blocked": next((row.seat for row in rows if row.blocked), None),
            "ballots": _ballots([(row.ballot, row.extra) for row in rows]),
        }
    if table.phase == Phase.ANSWER:
        terms = Terms(table.offer_terms).word
        question["offer"] = {"seat": table.offer_from, "choice": table.offer_choice, "terms": terms}
    return question


def to_view(
    row: Bytes, tally: Tally, rules: Rules, names: Sequence[str] | None = None, handicap: int = 0
) -> View:
    """The view as the current move began. `tally` gives public counts past 127."""
    sight = as_sight(row)
    table, count = sight.table, rules.players
    if table.draft.step != Step.FIRST:
        table.draft.step, table.draft.choice, table.draft.to = Step.FIRST, NONE, NONE
        complete(row)
    moves = legal_moves(row, handicap)  # first, since a seat that is deaf has the same ones
    if handicap:
        hinder_sight(row, handicap)
    rows, counts, width = sight.seats[:count], tally.ledger[:], len(COLUMNS)
    bonds = [(divmod(at, count), bits) for at, bits in enumerate(sight.bonds[: count**2]) if bits]
    deals, truces, broke, gave = (
        [pair for pair, bits in bonds if bits & bond] for bond in map(int, Bond)
    )
    last_ballots = _ballots([(row.last_ballot, row.last_extra) for row in rows])
    fields = {
        "seat": table.me,
        "players": [
            {
                "name": names[row.seat] if names else None,
                "team": row.team,
                "alive": row.alive,
                "room": ROOMS[row.room],
                "applied": ROOMS[row.applied],
                "admitted": row.admitted,
            }
            for row in rows
        ],
        "zombies": dict(zip(ROOMS, tally.zombies, strict=False)),
        "hand": {"weapons": table.weapons, "ammo": table.ammo},
        "question": _question(table, rows),
        "scout": seat_or_null(table.scout),
        "forecast": table.forecast or None,
        "rules": None if handicap & UNTOLD else rules,
        "talk": {
            "claim": table.claim or None,
            "whisper": table.whisper or None,
            "pledges": [seat_or_null(row.pledge) for row in rows],
            "deals": [(a, b) for a, b in deals if a < b],
            "truces": [(a, b) for a, b in truces if a < b],
        },
        "ledger": [
            dict(
                zip(COLUMNS, counts[seat * width : (seat + 1) * width], strict=True),
                broke_with=[b for a, b in broke if a == seat],
            )
            for seat in range(count)
        ],
        "history": {
            "day": tally.day,
            "horde": table.horde or None,
            "used": [card for card, used in enumerate(table.used, 1) if used],
            "last_vote": {"kind": Vote(table.last_vote).word, "ballots": last_ballots}
            if table.last_vote
            else None,
            "ammo_spent": [row.ammo_spent for row in rows],
            "entered": [row.entered for row in rows],
            "gave": gave,
            "gift_to": [CARDS[row.gift_to] for row in rows],
            "gift_from": [CARDS[row.gift_from] for row in rows],
        },
        "cards": {
            "deck": table.deck,
            "hands": [row.cards for row in rows],
            "weapons_shown": [row.weapons_shown for row in rows],
            "ammo_shown": [row.ammo_shown for row in rows],
        },
        "order": {
            "first": table.first,
            "lap": table.lap,
            "again": [row.seat for row in rows if row.again],
            "voted": [row.seat for row in rows if row.voted],
        },
        "legal_moves": moves,
    }
    fields |= {part: None for part, known in zip(PARTS, table.knows, strict=True) if not known}
    return View.model_validate(fields, context=FROM_THE_ENGINE)


def view_of(
    core: Core, game: int, seat: int, names: Sequence[str] | None = None, handicap: int = 0
) -> View:
    """What a seat knows of one of a core's games."""
    sight, tally = core.look(game, seat)[0], core.state(game).tally
    return to_view(sight, tally, core.rules_of(game), names, handicap)
