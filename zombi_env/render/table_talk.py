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
from zombi_env.views.view import View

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
            name = self._seat_name
            fields |= {"to": name(to), "choice": name(move.choice), "extra": move.extra}
        lines = [self._rng.choice(self._lines[key]) for key in keys if key]
        return " ".join(line.format_map(fields) for line in lines)

    def _seat_name(self, seat: int | None) -> str:
        if seat is None:
            return ""
        return self._view.players[seat].name or self._lines["seat"][0].format(n=seat)


def reason_for(view: View, move: Move) -> str | None:
    """Return the key of the line that says why a move goes against some seat, if it does."""
    question, target = view.question, None
    if isinstance(question, AnswerQuestion):
        target = question.offer.seat if move.type == "decline" else None
    elif isinstance(question, Voting) and (question.kind == "victim" or move.type == "block"):
        target = move.choice
    ledger = view.ledger or [LedgerLine()] * len(view.players)
    teams, alive = [p.team for p in view.players], [p.alive for p in view.players]
    betrayed, lied = [s.broke_with for s in ledger], [s.claims_false > 0 for s in ledger]
    return Standing(teams, alive, betrayed, lied).grievance(view.seat, target)


def _public_line_keys(view: View, move: Move) -> list[str | None]:
    """Choose the keys of the lines to say aloud with a move, giving no secret away."""
    question, rules, own = view.question, view.rules, " self" * (move.choice == view.seat)
    asked = question.type if question else None
    if asked == "whisper":
        return ["huddle"]  # whether or not anything is whispered
    if asked in ("vote", "block") and not (rules and rules.ballots == "open"):
        return ["sealed" if asked == "vote" else "sealed block"]
    if asked == "apply" and rules and rules.applications == "sealed":
        return ["sealed apply"]
    kind, reason = kind_of(move, view), reason_for(view, move)
    if move.type in ("pledge", "offer") and isinstance(question, Voting):
        named = "pledge listener" if move.to == move.choice else f"pledge {question.kind}{own}"
        return [named, reason, kind if move.type == "offer" else None]
    if move.type == "vote":
        return [f"vote{own}", "extra" if move.extra else None, reason]
    return [kind if kind in lines_in("en") else move.type, reason]


def table_talk(
    view: View, move: Move, language: Language, seed: int | None = None
) -> tuple[str, str | None]:
    """What the whole table may hear, and what only the speaker's team may."""
    speaker = Speaker(view, language, seed)
    aloud = speaker.say(_public_line_keys(view, move), move)
    return aloud, speaker.say([f"claim {move.card}"]) if move.type == "whisper" else None


def reaction(view: View, event: Reaction, language: Language, seed: int | None = None) -> str:
    return Speaker(view, language, seed).say([f"react {event}"])
