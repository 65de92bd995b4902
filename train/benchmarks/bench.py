"""`zombi bench`: speed beside the peers that are installed. It needs neither torch nor them."""

import contextlib
import json
import os
import platform
import statistics
import sys
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env.commands.flags import Json
from zombi_env.errors import ZombiError, suggest
from zombi_env.train.benchmarks import figures as speed
from zombi_env.train.benchmarks import loops
from zombi_env.train.benchmarks.figures import Figure, Report
from zombi_env.train.benchmarks.timing import Subject, cores, pinned, rates, ratio, take_turns

PARTS = (*speed.COMPARISONS, "memory", "start", "training", "learning")
LIBRARIES = ("numba", "numpy", "pettingzoo", "open-spiel", "pgx", "jax", "torch", "sb3-contrib")
OURS, PEER = partial(loops.training, "training"), partial(loops.training, "training_peer")
TRAINERS = {
    "training_selfplay": Subject("`zombi train`, one core", OURS, ("torch",)),
    "training_all_cores": Subject("`zombi train`, all cores", OURS, ("torch",), len(cores())),
    "training_bench_peer": Subject("MaskablePPO on connect_four", PEER, ("sb3_contrib", "pygame")),
}
RATIOS = {"training_ratio": "training_selfplay", "training_all_cores_ratio": "training_all_cores"}


def measure_training(report: Report, rounds: int, seconds: float) -> None:
    ready = {name: t for name, t in TRAINERS.items() if report.installed(t.label, t.needs)}
    turns = take_turns(ready, rounds, seconds)
    found = {name: rates(each, by_wall=True) for name, each in turns.items()}
    for name, each in found.items():
        label = f"Training, {ready[name].label}"
        report.figures[name] = Figure(label, statistics.median(each), "samples/s")
    for name, ours in RATIOS.items() if ready == TRAINERS else ():
        times = ratio(found[ours], found["training_bench_peer"])["ratio"]
        report.figures[name] = Figure(f"{ready[ours].label}, to MaskablePPO", times, "×")


def _time_to_score(budget: float) -> tuple[str, float | None]:
    """Run `training.time_to_score`. Only the worker process that calls this imports torch."""
    from zombi_env.train.benchmarks.training import time_to_score

    return time_to_score(budget)


def measure_learning(report: Report, budget: float) -> None:
    if not report.installed("the time to a fixed score", ("torch",)):
        return
    with pinned(len(cores())) as worker:
        aim, seconds = worker.submit(_time_to_score, budget).result()
    if seconds is None:
        report.notes.append(f"`zombi train` did not reach {aim} within {budget:.0f} seconds.")
    else:
        report.figures["time_to_score"] = Figure(f"`zombi train`, to {aim}", seconds, "s")


def machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name")[1].split("\n")[0]
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return {"processor": processor.strip("\t :"), "cores": os.cpu_count(), "versions": versions}


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 100 else f"{value:.2f}"


def as_markdown(report: Report) -> str:
    speeds = [
        f"| {row['label']} | {_rounded(row['decisions_per_second'])} "
        f"| {_rounded(row['games_per_second'])} |"
        for row in report.speeds.values()
    ]
    ratios = [
        f"| {report.speeds[row['of']]['label']} | {report.speeds[row['to']]['label']} "
        f"| {row['ratio']:.2f} × | {row['low']:.2f} to {row['high']:.2f} |"
        for row in report.ratios
    ]
    figures = [f"| {f.label} | {_rounded(f.value)} {f.unit} |" for f in report.figures.values()]
    tables = {
        "| loop | decisions/s | games/s |\n| --- | --: | --: |": speeds,
        "| loop | against | speed | over the rounds |\n| --- | --- | --: | --: |": ratios,
        "| measure | figure |\n| --- | --: |": figures,
    }
    host = machine()
    versions = ", ".join(f"{name} {version}" for name, version in host["versions"].items())
    blocks = ["\n".join([head, *rows]) for head, rows in tables.items() if rows]
    hardware = f"{host['processor']}, {host['cores']} cores; {versions}."
    return "\n\n".join([*blocks, hardware, *report.notes])


def bench(
    only: Annotated[
        str, typer.Option(help=f"Parts to run, joined by commas: {', '.join(PARTS)}.")
    ] = "",
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="Timings of each loop.")] = 7,
    seconds: Annotated[float, typer.Option(min=0.01, max=60, help="Length of each timing.")] = 0.2,
    as_json: Json = False,
) -> None:
    """Measure speed at 9 players, beside the peers that are installed."""
    parts = list(dict.fromkeys(only.lower().replace(",", " ").split() or PARTS))
    for part in parts:
        if part not in PARTS:
            raise ZombiError(f"there is no part {part!r:.40}. {suggest(part, PARTS)}")
    report = Report()
    if timed := [part for part in parts if part in speed.COMPARISONS]:
        print(f"measuring {', '.join(timed)}", file=sys.stderr)
        speed.measure_speeds(report, timed, rounds, seconds)
    others = {
        "memory": lambda: speed.measure_memory(report, {"batch": 10_000_000, "aec": 1_000_000}),
        "start": lambda: speed.measure_start(report),
        "training": lambda: measure_training(report, min(rounds, 2), 15 * seconds),
        "learning": lambda: measure_learning(report, 900 * seconds),
    }
    for part in filter(others.__contains__, parts):
        print(f"measuring {part}", file=sys.stderr)
        others[part]()
    if as_json:
        figures = {name: figure._asdict() for name, figure in report.figures.items()}
        print(json.dumps(vars(report) | {"figures": figures, "machine": machine()}, indent=2))
    else:
        print(as_markdown(report))
