"""A language model in a seat: behind an endpoint, or as a function."""

import abc
import pkgutil
from collections.abc import Callable
from typing import Any

from zombi_env.agents.bots.language.completion import Reply
from zombi_env.agents.bots.language.dialogue import Dialogue, Messages, Outcome, as_messages
from zombi_env.agents.bots.language.prompting import Prompting, make_prompting
from zombi_env.agents.bots.language.seat_file import SeatFile
from zombi_env.agents.bots.language.tokens import estimate_tokens
from zombi_env.agents.interface.player import ModelPlayer
from zombi_env.errors import BotError
from zombi_env.game import Game
from zombi_env.move import Move
from zombi_env.records.events import Event
from zombi_env.views.view import View


class _TextPlayer(ModelPlayer):
    def __init__(self, settings: Prompting, seed: int | None) -> None:
        self._settings, self._dialogue, self._words = settings, Dialogue(settings), ""
        self.requests, self.delegate = [], settings.load_delegate(seed)

    @abc.abstractmethod
    def _reply(self, view: View) -> Reply | None:
        """Get and log a reply to the dialogue's prompt. None if the model refuses to give one."""

    def hear(self, events: list[Event]) -> None:
        self._dialogue.prompter.hear(events)

    def say(self, view: View, move: Move) -> str | None:
        return self._words

    def act(self, view: View) -> Move:
        self._words = ""
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        if self.delegate and self.delegate.takes(view):
            return self.delegate.bot.checked_move(view)
        dialogue, outcome = self._dialogue, Outcome(False)
        dialogue.begin(view)
        while outcome.move is None:
            reply = self._reply(view)
            outcome = dialogue.answer(reply.text, reply.cut_off) if reply else dialogue.give_up()
            self.requests[-1].update(
                unusable=int(not outcome.usable), fallbacks=int(outcome.fell_back)
            )
        self._words = outcome.words
        return outcome.move

    def _log_request(self, seat: int, prompt: str, reply: Reply) -> None:
        """Append to `requests`. The entry counts as unusable until `act` finds a move in it."""
        request: dict[str, Any] = {
            "seat": seat,
            "requests": 2 if reply.refused else 1,  # a refusal is followed by the control prompt
            "prompt_tokens": reply.prompt_tokens,
            "completion_tokens": reply.completion_tokens,
            "unusable": 1,
            "fallbacks": 0,
        }
        if self._settings.keep_prompts:
            request |= {"messages": as_messages(prompt), "reply": reply.text}
        self.requests.append(request)


class LanguagePlayer(_TextPlayer):
    """A seat file's model. It alone needs the `llm` extra."""

    def __init__(self, seat: SeatFile, seed: int | None = None) -> None:
        super().__init__(seat, seed)
        self._ask = pkgutil.resolve_name("zombi_env.agents.bots.language.endpoint:ask")
        self._seed, self._asked, self.games_at_once = seed, 0, seat.concurrency

    def _reply(self, view: View) -> Reply | None:
        """Send the prompt, and shorter ones while the server refuses. None if it refuses all."""
        refused = []
        for forget_everything in (False, True, True):
            if (prompt := self._dialogue.prompt()) not in refused:
                self._asked += 1
                asker = [self._seed, self._asked]
                reply: Reply = self._ask(
                    self._settings, prompt, asker, lambda: self._control_prompt(view)
                )
                self._log_request(view.seat, prompt, reply)
                if not reply.refused:
                    return reply
                refused.append(prompt)
            self._dialogue.prompter.forget(forget_everything)
        return None

    def _control_prompt(self, view: View) -> str:
        """Write a prompt that any working server takes: a first turn, with nobody's words."""
        game = Game(seed=0, rules=view.rules)
        opening, prompter = game.view(game.seat or 0), self._settings.prompter()
        prompter.notes = "?"  # so that it differs from a real first turn
        return prompter.prompt(opening, prompter.question(opening), prompter.least_tokens(opening))


def text_bot(function: Callable[[Messages], str], **settings: Any) -> type[ModelPlayer]:
    """Make a bot of a function from messages to text. It is prompted as a seat file's model is.

    `settings` are those of a seat file's keys that shape a prompt, such as `questions`.
    """
    if not callable(function):
        raise BotError(f"text_bot takes a function from messages to text, not {function!r:.60}")
    prompting = make_prompting(settings)

    class TextBot(_TextPlayer):
        games_at_once = 0  # in the caller's thread, since the function may not allow others

        def __init__(self, seed: int | None = None) -> None:
            super().__init__(prompting, seed)

        def _reply(self, view: View) -> Reply:
            prompt = self._dialogue.prompt()
            if not isinstance(text := function(as_messages(prompt)), str):
                raise TypeError(f"the function gave {text!r:.60}, and text is wanted")
            reply = Reply(text, False, estimate_tokens(prompt), estimate_tokens(text))
            self._log_request(view.seat, prompt, reply)
            return reply

    TextBot.__name__ = getattr(function, "__name__", TextBot.__name__).strip("<>")
    return TextBot
