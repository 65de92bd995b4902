"""The one interface through which the project plays a bot. `load` gives every bot this form."""

import abc
import hashlib
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from zombi_env.arrays import Bytes, Ints
from zombi_env.move import Move, to_actions
from zombi_env.records.events import Event
from zombi_env.records.scribe import Scribe
from zombi_env.rules import Rules
from zombi_env.views.view import View

WAIT = -2  # in place of an action: the game pauses until the arena's owner moves for this seat
_GAME_IDS: weakref.WeakKeyDictionary[object, Ints] = weakref.WeakKeyDictionary()
_GAME_IDS_LOCK = threading.Lock()


@runtime_checkable
class Bot(Protocol):
    """Any object with an `act` method. It is given a view of the game, never the game."""

    def act(self, view: View) -> Move:
        """Return one of `view.legal_moves`."""


def derive_seed(*sources: object) -> int:
    """Hash the sources into a 32-bit seed for a bot, which must not learn a game's own seed."""
    return int.from_bytes(hashlib.sha256(repr(sources).encode()).digest()[:4])


def claim_game_ids(owner: object, count: int) -> Ints:
    """Reserve the smallest free game ids for as long as `owner` lives.

    They are unique in the process, since one bot may keep hidden states for several arenas.
    """
    with _GAME_IDS_LOCK:
        taken = np.concatenate([np.zeros(0, np.int64), *_GAME_IDS.values()])
        ids = _GAME_IDS[owner] = np.setdiff1d(np.arange(len(taken) + count), taken)[:count]
    return ids


@dataclass(eq=False)
class SeatInGame:
    """One seat of one game, from its first move to its last."""

    game_id: int
    seat: int
    handicap: int
    seed: int
    scribe: Scribe | None  # the game's events, if a bot at this table listens
    planned: list[int] = field(default_factory=list)  # the remaining actions of a chosen move
    memory: Any = None  # whatever the agent keeps for this seat


@dataclass
class Turns:
    """The decisions that one agent must make now, a row for each game."""

    games: Ints  # their rows in the arena
    sights: Bytes
    keys: Ints  # random numbers that depend only on the game's seed and step
    seat_keys: Ints  # and ones that depend only on its seed and the seat
    seats: list[SeatInGame]  # empty unless the agent `follows_seats`
    view: Callable[[int], View]  # builds the view for a row
    faults: dict[int, Exception] = field(default_factory=dict)  # the rows that the agent failed


class Agent(abc.ABC):
    """A bot as the project plays it. Callers read these traits, and never ask for its class."""

    pure = False  # it depends only on sights and keys, so threads may share it and it cannot hang
    fast = False  # it decides a whole batch at little cost; a slow, impure one gets a row at a time
    follows_seats = False  # it is told when each seat's game begins and ends, and of forced moves
    has_memory = False  # its choices depend on earlier turns
    listens = False  # it hears the game's events and free speech
    concurrency = 0  # above 0, `decide` waits on a server and is called in this many threads

    def begin_game(self, seats: Sequence[SeatInGame]) -> None:  # noqa: B027
        """Called before the first move of these seats' games."""

    @abc.abstractmethod
    def decide(self, turns: Turns) -> Ints:
        """Return a legal action, or WAIT, for each row."""

    def end_game(self, seats: Sequence[SeatInGame]) -> None:  # noqa: B027
        """Called when these seats' games have ended, unless they were forfeited or left."""

    def seeded(self, seed: int | None) -> "Agent":
        """Return this bot as if it had just been loaded with that seed, if it can be made anew."""
        return self

    def with_budget(self, rollouts: int) -> "Agent":
        """Return this bot with another search budget. Most bots have none, and stay as they are."""
        return self

    def unfamiliar(self, rules: Rules) -> list[str]:
        """Return a phrase for each way in which these rules differ from those of its training."""
        return []

    def informed(self, view: View, events: list[Event], seed: int | None) -> "Agent":
        """Return this bot, ready for `view` as if it had sat through its seat's `events`."""
        return self

    def words_for(self, view: View, move: Move) -> str:
        """Return words of its own for a move that `checked_move` gave. Most bots have none."""
        return ""

    def act(self, view: View) -> Move:
        """Return one of `view.legal_moves`. Only a seat that a caller moves for has no answer."""
        raise NotImplementedError

    def checked_move(self, view: View) -> Move:
        """Like `act`, but an exception or an illegal move of a user's bot raises FaultError."""
        return self.act(view)

    def move_probabilities(self, view: View, sight: Bytes) -> list[float]:
        """Return a probability for each legal move: by default, 1 for the move that it makes."""
        move = self.checked_move(view)
        return [float(each is move) for each in view.legal_moves]


class Caller(Agent):
    """Holds the seats whose choices the arena's owner makes, such as a learner's."""

    pure = fast = True

    def decide(self, turns: Turns) -> Ints:
        return np.full(len(turns.games), WAIT)


class MoveAgent(Agent):
    """An agent that chooses a whole move from a view, and then plays it action by action."""

    follows_seats = True

    def choose_move(self, seat: SeatInGame, view: View) -> tuple[Move | None, str]:
        """Return a legal move and the words that go with it. None pauses the game."""
        return self.checked_move(view), ""

    def decide(self, turns: Turns) -> Ints:
        for row, seat in enumerate(turns.seats):
            if not seat.planned:
                self._plan_move(seat, turns.view(row))
        return np.array([seat.planned.pop(0) if seat.planned else WAIT for seat in turns.seats])

    def _plan_move(self, seat: SeatInGame, view: View) -> None:
        """Store the actions of the seat's next move, and add its words to the game's history."""
        players, holds_cards = len(view.players), view.hand.weapons + view.hand.ammo > 0
        move, words = self.choose_move(seat, view)
        if move is not None:
            seat.planned = list(to_actions(move, seat.seat, players, holds_cards))
        if words and seat.scribe:
            history = seat.scribe.history
            history.words[len(history.actions) + len(seat.planned)] = words
