"""From a seat's books to its view: the one at hand, and those of its earlier turns."""

import contextlib
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from zombi_env.move import Move, find_move, read_move
from zombi_env.records.books import Books
from zombi_env.records.events import Event
from zombi_env.records.heard import read_events
from zombi_env.views import parts
from zombi_env.views.checks import CAPACITY, vote_room
from zombi_env.views.view import View, completed


def _players(view: View, books: Books) -> list[parts.Player]:
    """Add today's applications, and the places that they have won."""
    question, applied, admitted = view.question, books.applied.copy(), books.admitted.copy()
    if question and question.type == "apply":
        applied.pop(view.asked or 0, None)
    if isinstance(question, parts.Voting) and question.kind in CAPACITY:
        admitted -= set(question.candidates)
        if question.kind == "basement" and [*applied.values()].count("attic") == 1:
            admitted |= {seat for seat, room in applied.items() if room == "attic"}
    for room, most in CAPACITY.items():
        inside = {seat for seat in admitted if applied.get(seat) == room}
        at_stake = isinstance(question, parts.Voting) and question.kind == room
        admitted -= inside if len(inside) + at_stake > most else set()
    return [
        each.model_copy(update={"applied": its, "admitted": seat in admitted and its in CAPACITY})
        if (its := applied.get(seat))
        else each
        for seat, each in enumerate(view.players)
    ]


def _vote_at_hand(view: View, vote: parts.Voting, books: Books) -> parts.Voting:
    """Add the round and the block, unless the view gives them."""
    block = isinstance(vote, parts.VoteQuestion) and vote.type == "block"
    found = {
        "round": books.round_of("block" if block else vote.kind),
        "blocked": None if block or books.blocked == view.asked else books.blocked,
    }
    return vote.model_copy(
        update={k: v for k, v in found.items() if k not in vote.model_fields_set}
    )


def _order(view: View, question: Any, books: Books) -> parts.Order:
    """Work out the lap, and who has voted, as if turns went in our order."""
    asked, kind = view.asked or 0, question and question.type
    if kind == "window":
        here = [s for s in sorted(books.again) if view.players[s].room == view.players[asked].room]
        return parts.Order(first=books.first or 0, lap=1 + (asked in books.again), again=here)
    lap, voted = 0, []
    if kind in ("talk", "answer"):
        speaker = question.offer.seat if kind == "answer" else asked
        lap = books.spoken + (books.place(speaker) <= books.place(view.seat))
        lap = min(max(lap, 1), books.rules.talk_rounds)
    elif kind in ("vote", "block"):
        room = vote_room(view, question)
        for seat, each in enumerate(view.players):
            entitled = each.alive == (kind == "vote") and (question.round > 1 or each.room == room)
            earlier = books.place(seat) < books.place(asked) and seat != question.blocked
            voted += [seat] * (entitled and earlier)
    return parts.Order(first=books.first or 0, lap=lap, voted=voted)


def _filled_in(view: View, books: Books) -> View:
    """Return the view with each optional field that it lacks."""
    question: Any = view.question
    cards = books.cards
    if isinstance(question, parts.Voting):
        question, cards = _vote_at_hand(view, question, books), copy.deepcopy(cards)
        for ballot in question.ballots if books.rules.ballots == "open" else ():
            if ballot.extra:
                cards.spend(ballot.seat, ballot.extra)
    if isinstance(question, parts.AnswerQuestion):
        cards.offer(question.offer.seat, question.offer.terms)
    scout = view.seat if view.forecast else books.scout
    found = {
        "scout": scout,
        "forecast": books.forecast if view.scout in (None, view.seat) else None,
        "talk": books.words.talk(view),
        "ledger": books.words.ledger() if books.rules.ledger else None,
        "history": books.history(cards),
        "cards": cards.as_part(view),
        "order": None if books.first is None else _order(view, question, books),
        "habits": books.habits(),
    }
    changes: dict[str, Any] = {k: v for k, v in found.items() if getattr(view, k) is None}
    if not any(player.applied for player in view.players):
        changes["players"] = _players(view, books)
    full = completed(view, changes | {"question": question})
    if "legal_moves" in view.model_fields_set or view.talk or not full.legal_moves:
        return full
    return _held_to(full, books.words.owed_alone(view.seat))


def _held_to(view: View, choice: int | None) -> View:
    """Drop the moves that leave a deal which binds the viewer alone. `talk` cannot hold one."""
    question = view.question
    if (
        choice is None
        or not isinstance(question, parts.Voting)
        or choice not in question.candidates
    ):
        return view
    asked_for = question.offer.choice if isinstance(question, parts.AnswerQuestion) else None
    keeping = [
        move
        for move in view.legal_moves
        if move.type not in ("pledge", "offer", "accept") or choice in (move.choice, asked_for)
    ]
    return view.model_copy(update={"legal_moves": keeping})


def with_events(view: View, events: Sequence[Event]) -> View:
    return after_hearing(view, read_events(events, len(view.players)))


def after_hearing(view: View, events: Sequence[Event]) -> View:
    """Like `with_events`, for events that `read_events` gave."""
    books = Books(view)
    for event in events:
        books.hear(event)
    return _filled_in(view, books)


def _earlier_question(
    asked: str, books: Books, later: Sequence[Event], now: View
) -> dict[str, Any]:
    """Rebuild a question from the events that followed it. Raises LookupError if none tells."""
    question: dict[str, Any] = {"type": asked, "seat": books.me}
    pending = now.question.model_dump() if now.question else {}

    def following(kind: str, block: bool = False) -> Event:
        of_kind = (each for each in later if each["type"] == kind)
        return next((each for each in of_kind if (each.get("kind") == "block") == block), pending)

    if asked == "window":
        question["night"] = books.night
    elif asked in ("keep", "share"):
        search = following("search")
        question["drawn"] = drawn = [*search["drawn"]]
        if search is pending:
            drawn.insert(0, later[0]["move"]["card"])
        elif asked == "share":
            drawn.remove(search["kept"])
    elif asked in ("talk", "answer", "vote", "block"):
        vote = following("vote")
        question |= {"kind": vote["kind"], "candidates": vote["candidates"]}
        if asked == "answer":
            question["offer"] = {
                name: following("offer")[name] for name in ("seat", "choice", "terms")
            }
        elif asked != "talk" and books.rules.ballots == "open":
            cast = following("vote", asked == "block").get("ballots", [])
            before = (each for each in cast if books.place(each["seat"]) < books.place(books.me))
            question["ballots"] = [
                {
                    "seat": b["seat"],
                    "choice": b["choice"],
                    "extra": b.get("extra", b.get("votes", 1) - 1),
                }
                for b in sorted(before, key=lambda each: each["seat"])
            ]
    return question


def _earlier_view(books: Books, later: Sequence[Event], now: View) -> View:
    """Rebuild the view for the viewer's own `act`, which is the first of the `later` events."""
    question = _earlier_question(books.question_of(later[0]["move"]["type"]), books, later, now)
    apart = books.night or question["type"] in ("keep", "share") or question.get("kind") == "search"
    own = books.cards.own.copy()
    if question["type"] == "share":
        own[next(each["kept"] for each in later if each["type"] == "search")] += 1
    players = [
        {
            "name": each.name,
            "team": each.team,
            "alive": alive,
            "room": room if apart or not alive else "hall",
        }
        for each, alive, room in zip(now.players, books.alive, books.rooms, strict=True)
    ]
    hand = {"weapons": own["weapon"], "ammo": own["ammo"]}
    fields = {"seat": now.seat, "players": players, "zombies": books.zombies, "hand": hand}
    return _filled_in(
        View.model_validate(fields | {"question": question, "rules": now.rules}), books
    )


def earlier_turns(view: View, events: Sequence[Event]) -> Iterator[tuple[View, Move]]:
    """Yield the view and move of each of the viewer's `act` events that our rules can rebuild."""
    books = Books(view)
    for at, event in enumerate(events):
        if event["type"] == "act" and event["seat"] == view.seat:
            with contextlib.suppress(LookupError, ValueError, StopIteration):
                earlier = _earlier_view(books, events[at:], view)
                if move := find_move(read_move(event["move"]), earlier.legal_moves):
                    yield earlier, move
        books.hear(event)
