"""A language model in a seat."""

from typing import Any

from zombi_env.agents.bots.language.answer import Answer, Problem, harmless_move, read_answer
from zombi_env.agents.bots.language.completion import Reply
from zombi_env.agents.bots.language.endpoint import ask
from zombi_env.agents.bots.language.prompt import Prompter, Question
from zombi_env.agents.bots.language.seat_file import SeatFile
from zombi_env.agents.interface.player import ModelPlayer
from zombi_env.game import Game
from zombi_env.move import Move
from zombi_env.records.events import Event
from zombi_env.views.view import View


class LanguagePlayer(ModelPlayer):
    def __init__(self, seat: SeatFile, seed: int | None = None) -> None:
        self._seat, self._seed, self._asked, self._words = seat, seed, 0, ""
        self._prompter = Prompter(seat.language, seat.prompt)
        self.games_at_once, self.requests = seat.concurrency, []

    def hear(self, events: list[Event]) -> None:
        self._prompter.hear(events)

    def say(self, view: View, move: Move) -> str | None:
        return self._words

    def act(self, view: View) -> Move:
        self._words = ""
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        question = self._prompter.question(view)
        while answer := self._answer(view, question):
            self._words = answer.say or self._words
            if answer.notes is not None:
                self._prompter.notes = answer.notes
            if len(moves := question.menu[answer.number]) == 1:
                return moves[0]
            question = self._prompter.follow_up(view, moves)
        self._words, self.requests[-1]["fallbacks"] = "", 1
        return harmless_move(view)

    def _answer(self, view: View, question: Question) -> Answer | None:
        """Ask a question, and once more after an unusable answer. None if both tries fail."""
        problem: Problem | None = None
        for _ in range(2):
            if (reply := self._reply(view, question, problem)) is None:
                break
            answer = read_answer(reply.text, len(question.menu), reply.cut_off)
            if isinstance(answer, Answer):
                self.requests[-1]["unusable"] = 0
                return answer
            problem = answer
        return None

    def _reply(self, view: View, question: Question, problem: Problem | None) -> Reply | None:
        """Send the prompt, and shorter ones while the server refuses. None if it refuses all."""
        budget, refused = self._seat.prompt_budget(self._prompter.least_tokens(view)), []
        for forget_everything in (False, True, True):
            prompt = self._prompter.prompt(view, question, budget, problem)
            if prompt not in refused:
                self._asked += 1
                asker = [self._seed, self._asked]
                reply = ask(self._seat, prompt, asker, lambda: self._control_prompt(view))
                self._log_request(view.seat, prompt, reply)
                if not reply.refused:
                    return reply
                refused.append(prompt)
            self._prompter.forget(forget_everything)
        return None

    def _control_prompt(self, view: View) -> str:
        """Write a prompt that any working server takes: a first turn, with nobody's words."""
        game = Game(seed=0, rules=view.rules)
        opening = game.view(game.seat or 0)
        prompter = Prompter(self._seat.language, self._seat.prompt)
        prompter.notes = "?"  # so that it differs from a real first turn
        return prompter.prompt(opening, prompter.question(opening), prompter.least_tokens(opening))

    def _log_request(self, seat: int, prompt: str, reply: Reply) -> None:
        """Append to `requests`. The entry counts as unusable until `_answer` finds a move in it."""
        request: dict[str, Any] = {
            "seat": seat,
            "requests": 2 if reply.refused else 1,  # a refusal is followed by the control prompt
            "prompt_tokens": reply.prompt_tokens,
            "completion_tokens": reply.completion_tokens,
            "unusable": 1,
            "fallbacks": 0,
        }
        if self._seat.keep_prompts:
            request |= {"messages": [{"role": "user", "content": prompt}], "reply": reply.text}
        self.requests.append(request)
