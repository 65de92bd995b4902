"""A language model in a seat."""

import contextlib
import itertools
import json
import re
from typing import Any, NamedTuple

from zombi_env.agents.bots.language.endpoint import Messages, endpoint_of
from zombi_env.agents.bots.language.prompt import Prompter
from zombi_env.agents.bots.language.seat_file import SeatFile
from zombi_env.agents.interface.player import USAGE, ModelPlayer
from zombi_env.move import Move
from zombi_env.records.events import MAX_WORDS, Event
from zombi_env.views.parts import Voting
from zombi_env.views.view import View

MAX_NOTES = 600  # characters
ECHOED = 600  # characters of a reply that go back to the model


class Answer(NamedTuple):
    number: int
    say: str
    notes: str | None


def read_answer(text: str, choices: int) -> Answer | str:
    """The last JSON object with a move, or the key of why there is none."""
    text, found = text.rpartition("</think>")[2][-10_000:], None
    for brace in itertools.islice(re.finditer(r'\{\s*"', text), 100):
        with contextlib.suppress(ValueError, RecursionError):
            fields = json.JSONDecoder(strict=False).raw_decode(text, brace.start())[0]
            found = fields if "move" in fields else found
    if found is None:
        return "no_json"
    number = found["move"]
    if not re.fullmatch(r"\s*\[?[0-9]{1,4}(\.0)?\]?\s*", str(number)):
        return "no_number"
    if (number := int(float(str(number).strip().strip("[]")))) >= choices:
        return "no_number"
    say, notes = (
        found[k].encode(errors="replace").decode() if isinstance(found.get(k), str) else None
        for k in ("say", "notes")
    )
    return Answer(number, (say or "")[:MAX_WORDS], notes and notes[:MAX_NOTES])


def harmless(view: View) -> Move:
    """It says nothing, spends nothing, keeps its pledge, and does its own team no harm."""
    team, question = view.players[view.seat].team, view.question
    pledge = view.talk.pledges[view.seat] if view.talk and view.talk.pledges else None
    against = isinstance(question, Voting) and (
        question.kind == "victim" or question.type == "block"
    )

    def harm(move: Move) -> tuple[bool, ...]:
        named = move.to if move.choice is None else move.choice
        acts = move.type not in ("pass", "decline") and bool(move.extra or move.type != "vote")
        wrong_side = named is not None and (view.players[named].team == team) == against
        return acts, move.type == "vote" and move.choice != pledge, wrong_side

    return min(view.legal_moves, key=harm)  # of equals the first: the hall, outside, or nobody


class LanguagePlayer(ModelPlayer):
    def __init__(self, seat: SeatFile, seed: int | None = None) -> None:
        self._seat, self._seed, self._turns = seat, seed, 0
        self._prompter = Prompter(seat.language, seat.prompt)
        self._notes = self._words = ""
        self.games_at_once, self.requests = seat.concurrency, []

    def hear(self, events: list[Event]) -> None:
        self._prompter.hear(events)

    def say(self, view: View, move: Move) -> str | None:
        return self._words

    def act(self, view: View) -> Move:
        self._words, self._turns = "", self._turns + 1
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        messages, menu = self._prompter.turn(view, self._notes)
        while (number := self._choose(view, messages, len(menu))) is not None:
            if len(menu[number]) == 1:
                return menu[number][0]
            question, menu = self._prompter.follow_up(view, menu[number])
            messages.append({"role": "user", "content": question})
        self._words, self.requests[-1]["fallbacks"] = "", 1
        return harmless(view)

    def _choose(self, view: View, messages: Messages, choices: int) -> int | None:
        """Ask, and once more after an unusable answer. The exchange is added to `messages`."""
        for _ in range(2):
            reply = endpoint_of(self._seat).ask(messages, [self._seed, self._turns])
            answer = read_answer(reply.text, choices)
            counts = (
                1,
                reply.prompt_tokens,
                reply.completion_tokens,
                int(isinstance(answer, str)),
                0,
            )
            request: dict[str, Any] = {"seat": view.seat, **dict(zip(USAGE, counts, strict=True))}
            if self._seat.keep_prompts:
                request |= {"messages": messages[:], "reply": reply.text}
            self.requests.append(request)
            messages.append({"role": "assistant", "content": reply.text[-ECHOED:] or "-"})
            if isinstance(answer, Answer):
                self._words = answer.say or self._words
                self._notes = self._notes if answer.notes is None else answer.notes
                return answer.number
            why = self._prompter.complaint("cut_off" if reply.cut_off else answer, choices)
            messages.append({"role": "user", "content": why})
        return None
