"""What `zombi bench` measures: speed beside peers, memory, start-up and training."""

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
from typing import Any

from zombi_env.errors import EXTRAS, ZombiError, how_to_install
from zombi_env.eval.match import play_match
from zombi_env.rules import Rules
from zombi_env.train.benchmarks import loops, timing
from zombi_env.train.benchmarks.timing import Subject, cores, pinned, rates, ratio

_tictactoe = partial(loops.aec, "classic/tictactoe-v3")
SUBJECTS = {
    "aec": Subject("AEC loop", loops.aec),
    "tictactoe": Subject("PettingZoo tictactoe", _tictactoe, ("pygame",)),
    "aec_by_hand": Subject("AEC loop, picking by hand", partial(loops.aec, own_sampler=False)),
    "tictactoe_by_hand": Subject(
        "PettingZoo tictactoe, picking by hand", partial(_tictactoe, False), ("pygame",)
    ),
    "hearts": Subject("OpenSpiel hearts", loops.hearts, ("pyspiel",)),
    "views": Subject("`Game`, a view and a whole move", loops.views),
    "text": Subject("`text_env`, a reply and the next prompt", loops.text),
    "batch": Subject("Batch, 1,024 games", loops.batch),
    "two_threads": Subject("Batch on two threads", partial(loops.batch, threads=2), cores=2),
    "leduc_holdem": Subject("Pgx leduc_holdem, 1,024 games", loops.leduc_holdem, ("pgx",)),
    "batch_10000": Subject("Batch, 10,000 games", partial(loops.batch, 10_000)),
    "batch_100000": Subject("Batch, 100,000 games", partial(loops.batch, 100_000)),
    "batch_old": Subject(
        "Batch, 1,024 games, after playing 100,000", partial(loops.batch, after_games=100_000)
    ),
}
TRAINERS = {
    "training_selfplay": Subject("`zombi train`, one core", loops.selfplay, ("torch",)),
    "training_bench_peer": Subject("Rejax's PPO, one core", loops.rejax_ppo, ("rejax",)),
    "training_all_cores": Subject(
        "`zombi train`, all cores", loops.selfplay, ("torch",), len(cores())
    ),
    "training_peer_all_cores": Subject(
        "Rejax's PPO, all cores", loops.rejax_ppo, ("rejax",), len(cores())
    ),
}
RATIOS = {
    "training_ratio": ("training_selfplay", "training_bench_peer"),
    "training_all_cores_ratio": ("training_all_cores", "training_peer_all_cores"),
}
OPPONENT, SCORE, DEALS = "bloc", 0.55, 300  # the aim of the part "learning"
# Each part compares pairs: ours, and what it is held against.
COMPARISONS = {
    "aec": [("aec", "tictactoe"), ("aec_by_hand", "tictactoe_by_hand"), ("aec", "hearts")],
    "views": [("views", "aec")],
    "text": [("text", "views")],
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


@dataclass
class Report:
    """What has been measured, as `--json` prints it."""

    speeds: dict[str, dict[str, Any]] = field(default_factory=dict)
    ratios: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, label: str, value: float, unit: str) -> None:
        self.figures[name] = {"label": label, "value": value, "unit": unit}

    def installed(self, label: str, modules: tuple[str, ...]) -> bool:
        """Return whether these modules are there. If not, a note says how to get them."""
        if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
            cure = how_to_install(",".join(n for n in EXTRAS if {*EXTRAS[n]} & {*missing}))
            self.notes.append(f"Skipped {label}: it needs {' and '.join(missing)}. {cure}")
        return not missing


def measure_speeds(report: Report, parts: list[str], rounds: int, seconds: float) -> None:
    """Time the loops that these parts of COMPARISONS compare, all in the same rounds."""
    pairs = [pair for part in parts for pair in COMPARISONS[part]]
    wanted, subjects = {name for pair in pairs for name in pair}, {}
    for name, subject in SUBJECTS.items():
        if name in wanted and subject.cores > len(cores()):
            report.notes.append(f"Skipped {subject.label}: this process has one core.")
        elif name in wanted and report.installed(subject.label, subject.needs):
            subjects[name] = subject
    turns = timing.take_turns(subjects, rounds, seconds)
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


def _memory_growth(make: Callable[[], timing.Burst], decisions: int) -> float:
    """Return the growth of resident memory in MB over this many decisions, after a warm-up."""
    burst = make()
    burst()
    before = int(STATM.read_text().split()[1])
    while decisions > 0:
        decisions -= burst()[0]
    return (int(STATM.read_text().split()[1]) - before) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_memory(report: Report) -> None:
    if not STATM.exists():
        report.notes.append(f"Skipped memory: this system has no {STATM}.")
        return
    for name, count in ("batch", 10_000_000), ("aec", 1_000_000):
        with pinned() as worker:
            growth = worker.submit(_memory_growth, SUBJECTS[name].make, count).result()
        label = f"{SUBJECTS[name].label}: memory gained over {count:,} decisions"
        report.add(f"{name}_memory_growth", label, growth, "MB")


def _seconds_to_first_step(cache: str) -> float:
    """Time a new Python process up to its first `env.step`, with this folder as Numba's cache."""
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
    report.add("cold_start", f"{label}, compiling", cold, "s")
    report.add("warm_start", f"{label}, afterwards", statistics.median(warm), "s")


def measure_training(report: Report, rounds: int, seconds: float) -> None:
    ready = {name: t for name, t in TRAINERS.items() if report.installed(t.label, t.needs)}
    turns = timing.take_turns(ready, rounds, seconds)
    found = {name: rates(each, by_wall=True) for name, each in turns.items()}
    for name, each in found.items():
        report.add(name, f"Training, {ready[name].label}", statistics.median(each), "samples/s")
    for name, (ours, theirs) in RATIOS.items() if ready == TRAINERS else ():
        times = ratio(found[ours], found[theirs])["ratio"]
        report.add(name, f"{ready[ours].label}, to Rejax's", times, "×")


def _time_to_score(budget: float) -> float | None:
    """Train for `budget` seconds. Return when the first snapshot reached SCORE, if one did."""
    from zombi_env.train.league.run import run_training  # it imports torch
    from zombi_env.train.settings.config import Config

    config = Config().changed({"minutes": budget / 60, "reports": 0})
    with tempfile.TemporaryDirectory() as folder:
        spent, _ = run_training(Path(folder), config)
        for path in sorted(Path(folder, "snapshots").iterdir()):
            if play_match(path, OPPONENT, Rules(), DEALS, 0).estimate.score >= SCORE:
                return spent.seconds * int(path.stem) / spent.samples
    return None


def measure_learning(report: Report, budget: float) -> None:
    if not report.installed("the time to a fixed score", ("torch",)):
        return
    with pinned(len(cores())) as worker:
        aim, seconds = f"{SCORE} against {OPPONENT}", worker.submit(_time_to_score, budget).result()
    if seconds is None:
        report.notes.append(f"`zombi train` did not reach {aim} within {budget:.0f} seconds.")
    else:
        report.add("time_to_score", f"`zombi train`, to {aim}", seconds, "s")
