"""Processes that play chunks. Only a process can be stopped whatever a bot is doing in it."""

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any, NamedTuple

from numba.core import event

from zombi_env.agents.interface.guard import Fault
from zombi_env.errors import BotError, ZombiError
from zombi_env.eval.match import Chunk
from zombi_env.eval.pairing import Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.runner.entrants import check_unchanged
from zombi_env.eval.watchdog import Forfeit, Heartbeat

_SPAWN = multiprocessing.get_context("spawn")
_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
# A sum must not depend on how many threads took it, nor a set's order on the process.
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _LIBRARIES} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


class Task(NamedTuple):
    pairing: Pairing
    chunk: int
    forfeits: tuple[Forfeit, ...] = ()  # the games that cost earlier tries their workers


class _CompileClock(event.Listener):  # type: ignore[misc]
    """Stops a move's clock while Numba compiles, as it may for a bot built on ours."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self._cells, self._depth = heartbeat.cells, 0

    def on_start(self, _: object) -> None:
        self._depth += 1
        self._cells[Heartbeat.SINCE] = math.inf

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if not self._depth and self._cells[Heartbeat.BOT] >= 0:
            self._cells[Heartbeat.SINCE] = time.monotonic()


def _end_with_parent() -> None:
    """Exit once the command has, so that a killed run leaves no worker behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(task: Task, heartbeat: Heartbeat) -> Match:
    chunk = Chunk(task.pairing, task.chunk, heartbeat)
    result = chunk.measure_listening(chunk.play(task.forfeits))
    check_unchanged(task.pairing.bot)
    check_unchanged(task.pairing.field)
    return result


def _serve_tasks(pipe: Connection, cells: Any) -> None:
    """A worker's main loop: receive a Task, and send back its result or its error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(2, 1)  # what a bot prints must not spoil --json
    sys.stdout = sys.stderr
    heartbeat = Heartbeat(cells)
    event.register("numba:compiler_lock", _CompileClock(heartbeat))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                pipe.send(_play(task, heartbeat))
            except ZombiError as error:
                pipe.send(BotError(str(error)))


@contextlib.contextmanager
def _worker_environment() -> Iterator[None]:
    """Set the variables that a new worker inherits, and restore ours afterwards."""
    before, main = dict(os.environ), sys.modules["__main__"]
    os.environ.update(_ENVIRONMENT)
    sys.modules["__main__"] = ModuleType("__main__")  # or the worker would run a user's script
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in _ENVIRONMENT:
            del os.environ[name]
        os.environ.update(before)


class _Worker:
    def __init__(self) -> None:
        cells: Any = _SPAWN.RawArray("d", 3)
        self.cells = Heartbeat(cells).cells
        self.pipe, theirs = _SPAWN.Pipe()
        self.process = _SPAWN.Process(target=_serve_tasks, args=(theirs, cells))
        with _worker_environment():
            self.process.start()
        theirs.close()
        self._since, self._polled, self._waited = math.inf, time.monotonic(), 0.0

    def waited(self, since: float) -> float:
        """Return how long the move begun at `since` has lasted, less any time spent suspended."""
        now, same = time.monotonic(), since == self._since != math.inf
        self._waited = self._waited + min(now - self._polled, 1.0) if same else 0.0
        self._since, self._polled = since, now
        return self._waited

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers:
    """At most `count` processes, started when they are first needed."""

    def __init__(self, count: int, move_seconds: float) -> None:
        self._count = min(count, 61) if sys.platform == "win32" else count  # all it can wait for
        self._move_seconds = move_seconds
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Task] = {}

    @property
    def free(self) -> bool:
        return len(self._busy) < self._count

    def give(self, task: Task) -> None:
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy[worker] = task
        with contextlib.suppress(ConnectionError):  # `collect` finds that it has died
            worker.pipe.send(task)

    def collect(self) -> Iterator[tuple[Task, Match]]:
        """Yield the chunks that end within a moment. One whose worker is lost is begun again."""
        ready = wait([worker.pipe for worker in self._busy], 0.1)
        for worker, task in list(self._busy.items()):
            since, game, bot = worker.cells[:]
            if worker.pipe in ready:
                try:
                    reply = worker.pipe.recv()
                except (EOFError, ConnectionError):
                    self._handle_crash(worker)
                    continue
                if isinstance(reply, ZombiError):
                    raise reply
                del self._busy[worker]
                self._idle.append(worker)
                yield task, reply
            elif worker.waited(since) > self._move_seconds and bot >= 0:
                late = f"no move in {self._move_seconds:g} s (--move-seconds)"
                self._retry(worker, Forfeit(int(game), int(bot), Fault.HUNG, late))

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()

    def _handle_crash(self, worker: _Worker) -> None:
        """Blame the bot that was thinking when the worker died. If none was, stop the run."""
        worker.process.join(1)
        _, game, bot = worker.cells[:]
        how = f"the worker ended with status {worker.process.exitcode}"
        if bot < 0:
            pairing = self._busy[worker].pairing
            raise BotError(f"{how} in {pairing.bot.name} against {pairing.field.name}")
        self._retry(worker, Forfeit(int(game), int(bot), Fault.CRASHED, how))

    def _retry(self, worker: _Worker, forfeit: Forfeit) -> None:
        """Replace the worker, and play its chunk again with that game forfeited."""
        worker.stop()
        task = self._busy.pop(worker)
        self.give(task._replace(forfeits=(*task.forfeits, forfeit)))


class InProcess(Workers):
    """Plays each chunk here, for bots that no other process has. A move has no time limit."""

    def __init__(self) -> None:
        super().__init__(1, math.inf)
        self._tasks: list[Task] = []

    @property
    def free(self) -> bool:
        return not self._tasks

    def give(self, task: Task) -> None:
        self._tasks.append(task)

    def collect(self) -> Iterator[tuple[Task, Match]]:
        while self._tasks:
            yield (task := self._tasks.pop()), _play(task, Heartbeat([0.0] * 3))
