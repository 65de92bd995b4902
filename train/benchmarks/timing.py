"""Timing loops fairly: each in a pinned process of its own, taking turns."""

import contextlib
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

Burst = Callable[[], tuple[int, int]]  # plays a little; returns its decisions and finished games


class Subject(NamedTuple):
    """A loop to time. `make` sets it up, and `needs` are modules that may be missing."""

    label: str
    make: Callable[[], Burst]
    needs: tuple[str, ...] = ()
    cores: int = 1


class Turn(NamedTuple):
    """One timing of a loop: its counts, and seconds of CPU and wall-clock time."""

    decisions: int
    games: int
    cpu: float
    wall: float


def cores() -> list[int]:
    """Return one processor of each physical core that this process may use."""
    if not hasattr(os, "sched_getaffinity"):
        return list(range(os.cpu_count() or 1))
    found = {}
    for number in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list")
        found[siblings.read_text() if siblings.exists() else str(number)] = number
    return list(found.values())


def _pin(chosen: list[int]) -> None:
    """Tie this worker process to these processors, and keep its libraries to one thread."""
    os.environ.update(OMP_NUM_THREADS="1", JAX_PLATFORMS="cpu", PYGAME_HIDE_SUPPORT_PROMPT="1")
    os.dup2(2, 1)  # what a peer prints must not land in the JSON
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, chosen)


def pinned(count: int = 1) -> ProcessPoolExecutor:
    """Return a fresh process on this many cores, always the same ones."""
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, spawn, initializer=_pin, initargs=(cores()[-count:],))


_burst: Burst


def _prepare_burst(make: Callable[[], Burst]) -> None:
    """Set up the loop that this worker process will time, and run it once to compile it."""
    global _burst
    _burst = make()
    _burst()


def _take_turn(seconds: float) -> Turn:
    """Repeat this worker's burst for at least this long, and return the counts and times."""
    decisions = games = 0
    cpu, start = time.process_time(), time.perf_counter()
    while not decisions or time.perf_counter() - start < seconds:
        made, ended = _burst()
        decisions, games = decisions + made, games + ended
    return Turn(decisions, games, time.process_time() - cpu, time.perf_counter() - start)


def take_turns(subjects: dict[str, Subject], rounds: int, seconds: float) -> dict[str, list[Turn]]:
    """Time the subjects in alternation, so that a slow spell of the machine hits all alike."""
    turns: dict[str, list[Turn]] = {name: [] for name in subjects}
    with contextlib.ExitStack() as stack:
        workers = {name: stack.enter_context(pinned(s.cores)) for name, s in subjects.items()}
        for name, worker in workers.items():
            worker.submit(_prepare_burst, subjects[name].make).result()
        for _ in range(rounds):
            for name, worker in workers.items():
                turns[name].append(worker.submit(_take_turn, seconds).result())
    return turns


def rates(turns: Sequence[Turn], by_wall: bool = False) -> list[float]:
    """Return each turn's decisions a second. CPU time leaves out what other programs took."""
    return [turn.decisions / (turn.wall if by_wall else turn.cpu) for turn in turns]


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> dict[str, float]:
    """Return the median of the rounds' own ratios, and their range."""
    each = [a / b for a, b in zip(ours, theirs, strict=True)]
    return {"ratio": statistics.median(each), "low": min(each), "high": max(each)}
