"""An arena in which a user's bot that fails loses that game, and nobody plays in its place."""

import contextlib
import itertools
import math
import time
from collections.abc import Iterable, Iterator, MutableSequence, Sequence

import numpy as np

from zombi_env.agents.interface.bot import Bot
from zombi_env.agents.interface.guard import FaultError
from zombi_env.agents.table.arena import Arena
from zombi_env.compiled import NONE
from zombi_env.core.games import Core


class Pulse:
    """Says since when which bot has been thinking. Another process may read its `cells`."""

    SINCE, GAME, BOT = range(3)

    def __init__(self, cells: MutableSequence[float] | None = None) -> None:
        self.cells = [0.0] * 3 if cells is None else cells
        self.rest()

    @contextlib.contextmanager
    def beating(self, game: int, bot: int) -> Iterator[list[FaultError]]:
        """Time a call of a bot. Its fault, if it has one, goes into the list."""
        faults: list[FaultError] = []
        self.cells[self.GAME], self.cells[self.BOT] = game, bot
        self.cells[self.SINCE] = time.monotonic()
        try:
            yield faults
        except FaultError as error:
            faults.append(error)
        finally:
            self.rest()

    def rest(self) -> None:
        self.cells[self.SINCE], self.cells[self.BOT] = math.inf, NONE


class GuardedArena(Arena):
    """The first `ours` bots are scored, and the rest are the field. With no pulse, faults raise."""

    def __init__(self, core: Core, bots: Sequence[Bot], ours: int, pulse: Pulse | None) -> None:
        super().__init__(core, bots)
        self.ours, self.pulse = ours, pulse
        self.faults = np.zeros(len(core), np.int8)
        self.culprits = np.full(len(core), NONE)
        self.details: dict[int, str] = {}  # the first fault of each kind

    def forfeit(self, number: int, bot: int, fault: int, detail: str) -> None:
        self.faults[number] = code = int(fault) if bot < self.ours else -int(fault)
        self.culprits[number] = bot
        self.details.setdefault(code, detail)
        self._players.pop(number, None)
        self.core.end(int(self.numbers.searchsorted(number)))

    @contextlib.contextmanager
    def answering(self, bot: int, games: Iterable[int]) -> Iterator[None]:
        if self.pulse is None:
            yield
            return
        numbers = self.numbers[list(games)].tolist()
        with self.pulse.beating(numbers[0], bot) as faults:
            yield
        for error, number in itertools.product(faults, numbers):
            self.forfeit(number, bot, error.fault, error.detail)
