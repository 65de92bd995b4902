"""Bots with memory."""

import abc
import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from zombi_env.agents.interface.guard import Fault, FaultError, ask_move, guarding
from zombi_env.compiled import Handicap
from zombi_env.core.result import Result
from zombi_env.errors import IllegalMoveError
from zombi_env.move import Move
from zombi_env.records.events import SPOKEN, Event, read_words
from zombi_env.records.scribe import Scribe
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View


class Player(abc.ABC):
    """A bot that sits in one seat for one game, and so may remember it.

    Whoever runs games makes an instance for each seat of each game: from the class, with `seed=` if
    it takes one, or as a deep copy of an instance. Only `act` must be written.
    """

    def start(self, view: View) -> None:  # noqa: B027
        """Called once, with this seat's view before the first move."""

    def hear(self, events: list[Event]) -> None:  # noqa: B027
        """Called before each `act` and `finish`, with what the seat has learned of since."""

    @abc.abstractmethod
    def act(self, view: View) -> Move:
        """One of `view.legal_moves`."""

    def say(self, view: View, move: Move) -> str | None:
        """Words to go with the move just chosen, or None. It is asked only where it may speak."""
        return None

    def finish(self, result: Result) -> None:  # noqa: B027
        """Called once the game is over, unless it was forfeited or left."""


USAGE = ("requests", "prompt_tokens", "completion_tokens", "unusable", "fallbacks")


class ModelPlayer(Player):
    """A Player that waits on a model elsewhere. It is asked in threads, and keeps its own time."""

    games_at_once: int
    requests: list[dict[str, Any]]  # with a seat and USAGE; taken away after each move


class Mould:
    """Makes the Players for one entrant. `load` leaves one on a Player that it built."""

    def __init__(self, make: Callable[[int | None], Any]) -> None:
        self.make = make

    def __deepcopy__(self, _: object) -> Self:
        return self


def _another(player: Player, seed: int) -> Player:
    mould = getattr(player, "_mould", None)
    made: Player = mould.make(seed) if isinstance(mould, Mould) else copy.deepcopy(player)
    return made


class Seated:
    """One Player in its seat. It is told only what passes the filters of secrets."""

    def __init__(self, like: Player, scribe: Scribe, game: int, seat: int, handicap: int) -> None:
        self._scribe, self._seat, self._handicap, self._heard = scribe, seat, handicap, 0
        # Hashed and cut short, since the game's own seed gives away the decks.
        seed = np.random.SeedSequence([scribe.history.seed, game, seat]).generate_state(1).item()
        opening = view_of(scribe.core, 0, seat, handicap=handicap)
        with guarding(like):
            self.player = _another(like, seed)
            self.player.start(opening)

    def _catch_up(self) -> None:
        events = self._scribe.known_to(self._seat, self._heard, self._handicap)
        self._heard += len(events)
        with guarding(self.player):
            self.player.hear(events)

    def move(self, view: View) -> tuple[Move, str]:
        """Its legal move, and its words."""
        player, asked = self.player, view.question.type if view.question else ""
        self._catch_up()
        move, said = ask_move(player, view), None
        if asked in SPOKEN and not self._handicap & Handicap.MUTE:
            with guarding(player):
                said = player.say(view, move)
        if isinstance(player, ModelPlayer):
            self._scribe.history.requests += player.requests
            player.requests = []
        try:
            return move, read_words(said, asked)
        except IllegalMoveError as error:
            raise FaultError(type(player).__name__, Fault.ILLEGAL, f"spoke, but {error}") from None

    def finish(self) -> None:
        self._catch_up()
        if result := self._scribe.core.result():
            with guarding(self.player):
                self.player.finish(result)
