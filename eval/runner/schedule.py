"""Playing many pairings on all cores. Blocks count in their own order, not as they end."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from zombi_env.core.threads import all_cores
from zombi_env.eval.match import Match, join
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.pairing import Pairing, abandoned_by
from zombi_env.eval.runner.workers import Task, Workers


class _Standing:
    """The blocks of a pairing that count so far."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.over, self.abandoned_by = pairing, False, ""
        self.scores: list[NDArray[np.float64]] = []

    def catch_up(self, journal: Journal) -> int:
        """Gives how many more games are now played, or will never be."""
        pairing, before = self.pairing, len(self.scores)
        while not self.over and (block := journal.get(pairing, len(self.scores))):
            self.scores.append(block.scores)
            if (side := abandoned_by(block)) is not None:
                self.abandoned_by = (pairing.bot, pairing.field)[side].name
            last = len(self.scores) == pairing.blocks
            self.over = last or side is not None or pairing.is_clear(self.scores)
        if len(self.scores) == before:
            return 0
        after = pairing.blocks if self.over else len(self.scores)
        return sum(map(pairing.games_in, range(before, after)))


class Schedule:
    def __init__(
        self,
        journal: Journal,
        workers: int | None,
        move_seconds: float,
        on_block: Callable[[Task, Match], None] | None = None,
    ) -> None:
        self._on_block = on_block
        self._journal, self._workers = journal, Workers(workers or all_cores(), move_seconds)
        self._standings: dict[Pairing, _Standing] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()
        self._journal.close()

    @property
    def unplayable(self) -> set[str]:
        """The bots that had a match abandoned."""
        return {standing.abandoned_by for standing in self._standings.values()} - {""}

    def play(self, pairings: Sequence[Pairing], title: str) -> None:
        if not pairings:
            return
        standings = {pairing: _Standing(pairing) for pairing in pairings}
        self._standings |= standings
        total = sum(pairing.deals * len(pairing.rules.teams) for pairing in pairings)
        done = sum(standing.catch_up(self._journal) for standing in standings.values())
        # First blocks first, so that few are played for a match that has already stopped.
        tasks = (Task(pairing, block) for pairing in pairings for block in range(pairing.blocks))
        waiting = deque(sorted(tasks, key=lambda task: task.block))
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
            if done:
                progress.console.print(f"{title}: resuming after {done:,} of {total:,} games")
            bar = progress.add_task(title, total=total, completed=done)
            while done < total:
                while waiting and self._workers.free:
                    task = waiting.popleft()
                    if not standings[task.pairing].over and not self._journal.get(*task[:2]):
                        self._workers.give(task)
                for task, block in self._workers.collect():
                    if self._on_block:
                        self._on_block(task, block)
                    self._journal.put(task.pairing, task.block, block)
                    before = done
                    done += self._standings[task.pairing].catch_up(self._journal)
                    progress.update(bar, completed=done)
                    if not progress.console.is_terminal and (
                        before * 10 // total < done * 10 // total < 10
                    ):
                        progress.console.print(f"{title}: {done:,} of {total:,} games")

    def match(self, pairing: Pairing) -> Match:
        """A pairing that has been played. It is read anew each time, to keep memory flat."""
        count = len(self._standings[pairing].scores)
        return join([part for at in range(count) if (part := self._journal.get(pairing, at))])
