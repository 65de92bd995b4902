"""An arena in which a user's bot that fails loses that game, and nobody plays in its place."""

import math
import time
from collections.abc import MutableSequence, Sequence

import numpy as np

from zombi_env.agents.arena import Arena
from zombi_env.agents.bot import Bot, is_ours
from zombi_env.arrays import Bytes
from zombi_env.compiled import NONE, Code
from zombi_env.core.games import Core
from zombi_env.errors import BotError
from zombi_env.move import Move
from zombi_env.views.view import View


class Fault(Code):
    """Why a game was forfeited. In arrays, the field's faults are negative."""

    RAISED = 1
    ILLEGAL = 2
    HUNG = 3
    CRASHED = 4
    ABANDONED = 5


class FaultError(Exception):
    """Its arguments are a Fault and a sentence."""


class Pulse:
    """Says since when which bot has been thinking. Another process may read its `cells`."""

    SINCE, GAME, SIDE = range(3)

    def __init__(self, cells: MutableSequence[float] | None = None) -> None:
        self.cells = [0.0] * 3 if cells is None else cells
        self.rest()

    def begin(self, game: int, side: int) -> None:
        self.cells[self.GAME], self.cells[self.SIDE] = game, side
        self.cells[self.SINCE] = time.monotonic()

    def rest(self) -> None:
        self.cells[self.SINCE], self.cells[self.SIDE] = math.inf, NONE


class Guard:
    """Asks a bot for a move. Whatever goes wrong becomes a FaultError."""

    def __init__(self, bot: Bot, side: int, pulse: Pulse) -> None:
        self._bot, self._pulse = bot, Pulse() if is_ours(bot) else pulse
        self.name = type(bot).__name__
        self.side, self.game = side, 0

    def act(self, view: View) -> Move:
        legal = view.legal_moves
        lent = view.model_copy(update={"legal_moves": legal[:], "players": view.players[:]})
        self._pulse.begin(self.game, self.side)
        try:
            move: object = self._bot.act(lent)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() too
            raise FaultError(Fault.RAISED, f"{type(error).__name__}: {error!s:.200}") from error
        finally:
            self._pulse.rest()
        if not isinstance(move, Move) or move not in legal:
            asked = view.question.type if view.question else None
            raise FaultError(Fault.ILLEGAL, f"gave {move!r:.120} to the question {asked!r}")
        return legal[legal.index(move)]


class GuardedArena(Arena):
    """Side 0 is the bot that is scored, and side 1 the field. With no pulse, a fault is raised."""

    def __init__(self, batch: Core, bots: Sequence[Bot], pulse: Pulse | None) -> None:
        self.pulse, self._lenient = pulse or Pulse(), pulse is not None
        super().__init__(
            batch,
            [bot if is_ours(bot) else Guard(bot, at, self.pulse) for at, bot in enumerate(bots)],
        )
        self.numbers = np.arange(len(batch))  # each game's place before any was dropped
        self.faults = np.zeros(len(batch), np.int8)
        self.details: dict[int, str] = {}  # the first fault of each kind

    def drop_finished(self) -> None:
        """Stop stepping the games that are over. The longest game lasts many times the usual."""
        keep = np.flatnonzero(~self.batch.done)
        self.batch = self.batch.part(keep)
        self.seating, self.handicaps = self.seating[keep], self.handicaps[keep]
        self.actions, self.numbers = self.actions[keep], self.numbers[keep]
        self._begun = {at: self._begun.get(game, []) for at, game in enumerate(keep.tolist())}

    def forfeit(self, number: int, side: int, fault: int, detail: str) -> None:
        self.faults[number] = code = -int(fault) if side else int(fault)
        self.details.setdefault(code, detail)
        self.batch.end(int(self.numbers.searchsorted(number)))

    def blame(self, guard: Guard, error: FaultError) -> None:
        fault, detail = error.args
        if not self._lenient:
            did = "raised" if fault == Fault.RAISED else "moved illegally: it"
            raise BotError(f"{guard.name} {did} {detail}") from error.__cause__
        self.forfeit(guard.game, guard.side, fault, detail)

    def _ask_by_view(self, bot: Bot, game: int, sight: Bytes) -> int:
        assert isinstance(bot, Guard)
        bot.game = self.numbers.item(game)
        try:
            return super()._ask_by_view(bot, game, sight)
        except FaultError as error:
            self.blame(bot, error)
            return 0
