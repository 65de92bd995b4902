"""One seat's dialogue with a model: what it is asked, and what becomes of its replies.

It waits for nothing, so an endpoint's seat, a function and a trainer's environment all share it.
"""

from typing import NamedTuple

from zombi_env.agents.bots.language.answer import Answer, Problem, harmless_move, read_answer
from zombi_env.agents.bots.language.prompt import Question
from zombi_env.agents.bots.language.prompting import Prompting
from zombi_env.move import Move
from zombi_env.records.events import SPOKEN, read_words
from zombi_env.views.view import View

Messages = list[dict[str, str]]


class Outcome(NamedTuple):
    """What a reply led to. Without a `move`, there is a follow-up question or a second try."""

    usable: bool
    move: Move | None = None
    words: str = ""

    @property
    def fell_back(self) -> bool:
        return not self.usable and self.move is not None


class _Turn(NamedTuple):
    view: View
    question: Question
    problem: Problem | None = None  # what spoiled the first try
    words: str = ""


def as_messages(prompt: str) -> Messages:
    return [{"role": "user", "content": prompt}]  # some models have no system role


class Dialogue:
    """Call `begin`, and then `prompt` and `answer` by turns until an outcome has a move."""

    _turn: _Turn

    def __init__(self, settings: Prompting) -> None:
        self._settings, self.prompter = settings, settings.prompter()

    def begin(self, view: View) -> None:
        self._turn = _Turn(view, self.prompter.question(view))

    @property
    def choices(self) -> int:
        """How many numbers the question at hand offers."""
        return len(self._turn.question.menu)

    def prompt(self) -> str:
        view, question, problem, _ = self._turn
        budget = self._settings.prompt_budget(self.prompter.least_tokens(view))
        return self.prompter.prompt(view, question, budget, problem)

    def answer(self, reply: str, cut_off: bool = False) -> Outcome:
        view, question, problem, words = self._turn
        answer = read_answer(reply, self.choices, cut_off)
        if not isinstance(answer, Answer):
            self._turn = self._turn._replace(problem=answer)
            return self.give_up() if problem else Outcome(False)
        if answer.notes is not None:
            self.prompter.notes = answer.notes
        words, moves = answer.say or words, question.menu[answer.number]
        if len(moves) > 1:
            self._turn = _Turn(view, self.prompter.follow_up(view, moves), None, words)
            return Outcome(True)
        asked = view.question.type if view.question else ""
        return Outcome(True, moves[0], read_words(words, asked) if asked in SPOKEN else "")

    def give_up(self) -> Outcome:
        return Outcome(False, harmless_move(self._turn.view))
