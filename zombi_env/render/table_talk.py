"""What a player would say at the table. No line tells more than the rules make public.

The lines are in talk/, a file for each language, which the page reads too. The Russian keeps names
in the nominative, and has no word that shows a gender.
"""

import functools
import itertools
import json
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from zombi_env.move import Move
from zombi_env.render.moves import kind_of
from zombi_env.views.parts import AnswerQuestion, LedgerLine, Voting
from zombi_env.views.view import View, is_bare_truce

Language = Literal["en", "ru"]
Reaction = Literal["betrayed", "eaten", "saved", "won", "lost"]


@functools.cache
def lines_in(language: Language) -> dict[str, list[str]]:
    """Return a language's lines: for each key, the alternatives to pick from."""
    path = Path(__file__).parent / "talk" / f"{language}.json"
    return dict(json.loads(path.read_text("utf-8")))


class Standing(NamedTuple):
    """The public facts that a line may give as its reason. Each is by seat."""

    teams: list[int]
    alive: list[bool]
    betrayed: list[list[int]]  # whom it has broken a deal with
    lied: list[bool]

    def grievance(self, speaker: int, seat: int | None) -> str | None:
        """The key of the strongest reason to go against a seat of another team, if there is one."""
        if seat is None or (theirs := self.teams[seat]) == self.teams[speaker]:
            return None
        if any(self.teams[wronged] == self.teams[speaker] for wronged in self.betrayed[seat]):
            return "because betrayer"
        if self.lied[seat]:
            return "because liar"
        sizes = Counter(itertools.compress(self.teams, self.alive))
        leads = sizes.pop(theirs, 0) > max(sizes.values(), default=0)
        return "because leader" if leads else None


def _target_of(view: View, move: Move) -> int | None:
    """The seat that a move goes against, if any."""
    question = view.question
    if isinstance(question, AnswerQuestion):
        return question.offer.seat if move.type == "decline" else None
    against = isinstance(question, Voting) and (question.kind == "victim" or move.type == "block")
    return move.choice if against else None


class Speaker:
    """Picks among a key's lines, by the seed and by what is public."""

    def __init__(self, view: View, language: Language, seed: int | None) -> None:
        self._view, self._lines = view, lines_in(language)
        question, day = view.question, view.history and view.history.day
        asked = question and (question.type, getattr(question, "candidates", None))
        where = [(player.room, player.alive) for player in view.players]
        self._rng = random.Random(
            None if seed is None else repr((seed, view.seat, day, asked, where))
        )

    def say(self, keys: Iterable[str | None], move: Move | None = None, **fields: object) -> str:
        question = self._view.question
        if move:
            to = question.offer.seat if isinstance(question, AnswerQuestion) else move.to
            seats = {"to": to, "choice": move.choice, "target": _target_of(self._view, move)}
            fields |= {name: self._seat_name(seat) for name, seat in seats.items()}
            fields["extra"] = move.extra
        lines = [self._rng.choice(self._lines[key]) for key in keys if key]
        return " ".join(line.format_map(fields) for line in lines)

    def _seat_name(self, seat: int | None) -> str:
        if seat is None:
            return ""
        return self._view.players[seat].name or self._lines["seat"][0].format(n=seat)


def grievance_in(view: View, move: Move) -> str | None:
    """Return the key of the line that says why a move goes against some seat, if it does."""
    ledger = view.ledger or [LedgerLine()] * len(view.players)
    teams, alive = [p.team for p in view.players], [p.alive for p in view.players]
    betrayed, lied = [s.broke_with for s in ledger], [s.claims_false > 0 for s in ledger]
    return Standing(teams, alive, betrayed, lied).grievance(view.seat, _target_of(view, move))


def _pledges(view: View) -> list[int | None]:
    return view.talk.pledges if view.talk and view.talk.pledges else [None] * len(view.players)


def _excuse(view: View, move: Move) -> str | None:
    """Return the key of a true reason, if the move helps an opponent past a teammate."""
    vote, players, pledges = view.question, view.players, _pledges(view)
    offer = vote.offer if isinstance(vote, AnswerQuestion) and move.type == "accept" else None
    choice, team = offer.choice if offer else move.choice, players[view.seat].team
    if (
        not isinstance(vote, Voting)
        or choice is None
        or move.type == "block"
        or is_bare_truce(view)
    ):
        return None
    ours = {seat for seat, player in enumerate(players) if player.team == team}
    if vote.kind == "victim":
        disloyal = choice in ours - {view.seat} and set(vote.candidates) - ours
    else:
        disloyal = choice not in ours and (ours - {view.seat}) & set(vote.candidates)
    if not disloyal:
        return None
    if pledges[view.seat] == choice:
        return "excuse word"
    if offer and offer.terms != "request":
        return "excuse paid"
    if move.terms == "truce":
        return "excuse truce"
    return "excuse team" if any(pledges[seat] == choice for seat in ours) else "excuse none"


def _is_secret(view: View) -> bool:
    """Whether the move that is asked for is sealed. Without `rules`, ballots are unless shown."""
    question, rules = view.question, view.rules
    if isinstance(question, Voting) and question.type in ("vote", "block"):
        shown = any(ballot.seat != view.seat for ballot in question.ballots)
        return rules.ballots != "open" if rules else not shown
    return bool(question and question.type == "apply" and rules and rules.applications == "sealed")


def _public_line_keys(view: View, move: Move) -> list[str | None]:
    """Choose the keys of the lines to say aloud with a move, giving no secret away."""
    question, own = view.question, " self" * (move.choice == view.seat)
    asked = question.type if question else None
    if asked == "whisper":
        return ["huddle"]  # whether or not anything is whispered
    if _is_secret(view):
        return ["sealed" if asked == "vote" else f"sealed {asked}"]
    kind, reason = kind_of(move, view), grievance_in(view, move)
    if reason and (move.type == "decline" or move.to == move.choice):
        reason += " you"
    reason = reason or _excuse(view, move)
    if isinstance(question, Voting) and move.type == "offer" and move.to == move.choice:
        whom = "victim" if question.kind == "victim" else "favourite"
        return [f"ask {whom}", f"with {move.terms}", reason]
    if isinstance(question, Voting) and move.type in ("pledge", "offer"):
        return [f"pledge {question.kind}{own}", reason, kind if move.type == "offer" else None]
    if move.type == "vote":
        return [f"vote{own}", "extra" if move.extra else None, reason]
    if kind == "pass talk" and _pledges(view)[view.seat] is not None:
        return ["pass pledged"]
    return [kind if kind in lines_in("en") else move.type, reason]


def table_talk(
    view: View, move: Move, language: Language, seed: int | None = None
) -> tuple[str, str | None]:
    """What the whole table may hear, and what only the speaker's team may."""
    speaker = Speaker(view, language, seed)
    aloud = speaker.say(_public_line_keys(view, move), move)
    return aloud, speaker.say([f"claim {move.card}"]) if move.type == "whisper" else None


def is_routine(view: View, move: Move) -> bool:
    """Whether the move's line is filler, or a bare pledge or ballot. That gives no secret away."""
    first, *more = filter(None, _public_line_keys(view, move))
    plain = ("pledge", "vote", "sealed", "huddle", "keep", "pass")
    turns_round = move.type == "pledge" and _pledges(view)[view.seat] not in (None, move.choice)
    return not more and first.startswith(plain) and first != "pass claim" and not turns_round


def reaction(view: View, event: Reaction, language: Language, seed: int | None = None) -> str:
    """What the seat says. A line that needs more than the event waits for a view that shows it."""
    me, last = view.players[view.seat], view.history.last_vote if view.history else None
    sizes = Counter(player.team for player in view.players if player.alive)
    choices = {b.seat: b.choice for b in last.ballots} if last and last.kind == "victim" else {}
    chosen, ours = view.seat in choices.values(), sizes[me.team] - me.alive
    moods = {
        "eaten willing": choices.get(view.seat) == view.seat,
        "eaten wronged": chosen and choices.get(view.seat, view.seat) != view.seat and ours > 0,
        "won alive": me.alive,
        "lost narrowly": max(sizes.values(), default=0) - sizes[me.team] == 1,
    }
    fitting = [mood for mood, holds in moods.items() if holds and mood.startswith(event)]
    return Speaker(view, language, seed).say([f"react {(*fitting, event)[0]}"])
