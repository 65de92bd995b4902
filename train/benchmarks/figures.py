"""What `zombi bench` measures of the environment: speed beside peers, memory and start-up."""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from zombi_env.errors import EXTRAS, ZombiError, how_to_install
from zombi_env.train.benchmarks import loops
from zombi_env.train.benchmarks.timing import Subject, cores, pinned, rates, ratio, take_turns

SUBJECTS = {
    "aec": Subject("AEC loop", loops.aec),
    "tictactoe": Subject("PettingZoo tictactoe", loops.tictactoe, ("pygame",)),
    "aec_by_hand": Subject("AEC loop, picking by hand", partial(loops.aec, False)),
    "tictactoe_by_hand": Subject(
        "PettingZoo tictactoe, picking by hand", partial(loops.tictactoe, False), ("pygame",)
    ),
    "hearts": Subject("OpenSpiel hearts", loops.hearts, ("pyspiel",)),
    "views": Subject("`Game`, a view and a whole move", loops.views),
    "batch": Subject("Batch, 1,024 games", loops.batch),
    "two_threads": Subject("Batch on two threads", partial(loops.batch, threads=2), cores=2),
    "leduc_holdem": Subject("Pgx leduc_holdem, 1,024 games", loops.leduc_holdem, ("pgx",)),
    "batch_10000": Subject("Batch, 10,000 games", partial(loops.batch, 10_000)),
    "batch_100000": Subject("Batch, 100,000 games", partial(loops.batch, 100_000)),
    "batch_old": Subject(
        "Batch, 1,024 games, after playing 100,000", partial(loops.batch, after_games=100_000)
    ),
}
# Each part compares pairs: ours, and what it is held against.
COMPARISONS = {
    "aec": [("aec", "tictactoe"), ("aec_by_hand", "tictactoe_by_hand"), ("aec", "hearts")],
    "views": [("views", "aec")],
    "batch": [("batch", "leduc_holdem")],
    "threads": [("two_threads", "batch")],
    "scale": [("batch_10000", "batch"), ("batch_100000", "batch"), ("batch_old", "batch")],
}
FIRST_STEP = """
import zombi_env
env = zombi_env.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""
STATM = Path("/proc/self/statm")


class Figure(NamedTuple):
    label: str
    value: float
    unit: str


@dataclass
class Report:
    speeds: dict[str, dict[str, Any]] = field(default_factory=dict)
    ratios: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def installed(self, label: str, modules: tuple[str, ...]) -> bool:
        """Whether these modules are there. If not, a note says how to get them."""
        if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
            cure = how_to_install(",".join(n for n in EXTRAS if {*EXTRAS[n]} & {*missing}))
            self.notes.append(f"Skipped {label}: it needs {' and '.join(missing)}. {cure}")
        return not missing


def measure_speeds(report: Report, parts: list[str], rounds: int, seconds: float) -> None:
    pairs = [pair for part in parts for pair in COMPARISONS.get(part, [])]
    wanted, subjects = {name for pair in pairs for name in pair}, {}
    for name, subject in SUBJECTS.items():
        if name in wanted and subject.cores > len(cores()):
            report.notes.append(f"Skipped {subject.label}: this process has one core.")
        elif name in wanted and report.installed(subject.label, subject.needs):
            subjects[name] = subject
    turns = take_turns(subjects, rounds, seconds)
    for name, each in turns.items():
        speed = statistics.median(rates(each, by_wall=subjects[name].cores > 1))
        report.speeds[name] = {
            "label": subjects[name].label,
            "decisions_per_second": speed,
            "games_per_second": speed * sum(t.games for t in each) / sum(t.decisions for t in each),
        }
    for ours, theirs in pairs:
        if ours in turns and theirs in turns:
            by_wall = subjects[ours].cores > 1
            compared = ratio(rates(turns[ours], by_wall), rates(turns[theirs], by_wall))
            report.ratios.append({"of": ours, "to": theirs, **compared})
    taken = [turn for name in turns if subjects[name].cores == 1 for turn in turns[name]]
    if taken and (share := sum(t.cpu for t in taken) / sum(t.wall for t in taken)) < 0.9:
        report.notes.append(
            f"The machine was busy: the loops got {share:.0%} of their core. "
            "Two threads, start-up and training go by the wall clock, so they read too slow."
        )


def _memory_growth(make: Callable[[], loops.Burst], decisions: int) -> float:
    """Megabytes by which resident memory grows over this many decisions, after a first burst."""
    burst = make()
    burst()
    before = int(STATM.read_text().split()[1])
    while decisions > 0:
        decisions -= burst()[0]
    return (int(STATM.read_text().split()[1]) - before) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_memory(report: Report, decisions: dict[str, int]) -> None:
    if not STATM.exists():
        report.notes.append(f"Skipped memory: this system has no {STATM}.")
        return
    for name, count in decisions.items():
        with pinned() as worker:
            growth = worker.submit(_memory_growth, SUBJECTS[name].make, count).result()
        label = f"{SUBJECTS[name].label}: memory gained over {count:,} decisions"
        report.figures[f"{name}_memory_growth"] = Figure(label, growth, "MB")


def _seconds_to_first_step(cache: str) -> float:
    start = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, "-c", FIRST_STEP],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        capture_output=True,
        text=True,
    )
    if ran.returncode:
        raise ZombiError(f"a new process could not take a first step: {ran.stderr[-300:]}")
    return time.perf_counter() - start


def measure_start(report: Report) -> None:
    with tempfile.TemporaryDirectory() as cache, pinned() as worker:
        cold, *warm = worker.map(_seconds_to_first_step, [cache] * 4)
    label = "From starting Python to the first step"
    report.figures["cold_start"] = Figure(f"{label}, compiling", cold, "s")
    report.figures["warm_start"] = Figure(f"{label}, afterwards", statistics.median(warm), "s")
