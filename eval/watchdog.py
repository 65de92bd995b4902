"""An arena in which a user's bot that fails forfeits that game, and nobody plays in its place."""

import contextlib
import math
import time
from collections.abc import Iterator, MutableSequence, Sequence
from typing import NamedTuple

import numpy as np

from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.guard import FaultError
from zombi_env.agents.table.arena import Arena
from zombi_env.compiled import NONE
from zombi_env.core.games import Core


class Forfeit(NamedTuple):
    game: int  # its number in the arena
    bot: int  # its index among the arena's bots
    fault: int
    detail: str


class Heartbeat:
    """Tells another process, through shared `cells`, which bot is thinking and since when."""

    SINCE, GAME, BOT = range(3)

    def __init__(self, cells: MutableSequence[float]) -> None:
        self.cells = cells
        self._clear()

    @contextlib.contextmanager
    def timing(self, game: int, bot: int) -> Iterator[list[FaultError]]:
        """Time one call of a bot. Its fault, if it has one, is caught and put into the list."""
        faults: list[FaultError] = []
        self.cells[self.GAME], self.cells[self.BOT] = game, bot
        self.cells[self.SINCE] = time.monotonic()
        try:
            yield faults
        except FaultError as error:
            faults.append(error)
        finally:
            self._clear()

    def _clear(self) -> None:
        """Show that no bot is thinking."""
        self.cells[self.SINCE], self.cells[self.BOT] = math.inf, NONE


class GuardedArena(Arena):
    """With a heartbeat, a bot's fault is added to `forfeits`. Without one, it is raised."""

    def __init__(self, core: Core, bots: Sequence[Agent], heartbeat: Heartbeat | None) -> None:
        super().__init__(core, bots)
        self._heartbeat, self.forfeits = heartbeat, dict[int, Forfeit]()

    def forfeit(self, forfeit: Forfeit) -> None:
        self.forfeits.setdefault(forfeit.game, forfeit)
        self.abandon(forfeit.game)

    @contextlib.contextmanager
    def answering(self, bot: int, games: Sequence[int]) -> Iterator[None]:
        if self._heartbeat is None:
            yield
            return
        numbers = self.numbers[np.asarray(games)].tolist()
        with self._heartbeat.timing(numbers[0], bot) as faults:
            yield
        for error in faults:
            for number in numbers:
                self.forfeit(Forfeit(number, bot, error.fault, error.detail))
