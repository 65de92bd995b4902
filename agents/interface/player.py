"""The base class for bots with memory."""

import abc
from typing import Any

from zombi_env.agents.interface.delegate import Delegate
from zombi_env.core.result import Result
from zombi_env.move import Move
from zombi_env.records.events import Event
from zombi_env.views.view import View

USAGE = ("requests", "prompt_tokens", "completion_tokens", "unusable", "fallbacks")


class Player(abc.ABC):
    """A bot that sits in one seat for one game, and so may remember it. Only `act` is required.

    Whoever runs games makes an instance for each seat of each game: from the class, with `seed=` if
    it takes one, or as a deep copy of an instance.
    """

    def start(self, view: View) -> None:  # noqa: B027
        """Called once before the game's first move, with this seat's view."""

    def hear(self, events: list[Event]) -> None:  # noqa: B027
        """Called before each `act` and `finish`, with the new events that this seat may know."""

    @abc.abstractmethod
    def act(self, view: View) -> Move:
        """Return one of `view.legal_moves`."""

    def say(self, view: View, move: Move) -> str | None:
        """Return up to 280 characters to go with `move`, or None. Called only if it may speak."""
        return None

    def finish(self, result: Result) -> None:  # noqa: B027
        """Called once when the game is over, unless it was forfeited or left."""


class ModelPlayer(Player):
    """A Player that waits on a model elsewhere. It is asked in threads, and keeps its own time."""

    games_at_once: int
    delegate: Delegate | None
    requests: list[dict[str, Any]]  # with a seat and USAGE; taken away after each move
