"""`zombi bench`: speed beside the peers that are installed. It needs neither torch nor them."""

import contextlib
import json
import os
import platform
import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env.commands.flags import Json
from zombi_env.errors import ZombiError, suggest
from zombi_env.train.benchmarks import figures, print_table

PARTS = (*figures.COMPARISONS, "memory", "start", "training", "learning")
LIBRARIES = ("numba", "numpy", "pettingzoo", "open-spiel", "pgx", "jax", "torch", "rejax")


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
    """Format a figure with three significant digits, or below 100 with two decimals."""
    return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 100 else f"{value:.2f}"


def print_report(report: figures.Report) -> None:
    """Print the tables of docs/speed.md, then the machine and the notes."""
    speeds, units = report.speeds, ("decisions_per_second", "games_per_second")
    rows = [[row["label"], *(_rounded(row[unit]) for unit in units)] for row in speeds.values()]
    print_table(["loop", "decisions/s", "games/s"], rows)
    rows = []
    for row in report.ratios:
        pair = speeds[row["of"]]["label"], speeds[row["to"]]["label"]
        rows.append([*pair, f"{row['ratio']:.2f} ×", f"{row['low']:.2f} to {row['high']:.2f}"])
    print_table(["loop", "compared with", "speed ratio", "range over the rounds"], rows)
    rows = [[f["label"], f"{_rounded(f['value'])} {f['unit']}"] for f in report.figures.values()]
    print_table(["measure", "figure"], rows)
    host = machine()
    versions = ", ".join(f"{name} {version}" for name, version in host["versions"].items())
    print(f"{host['processor']}, {host['cores']} cores; {versions}.", *report.notes, sep="\n\n")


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
    report = figures.Report()
    if timed := [part for part in parts if part in figures.COMPARISONS]:
        print(f"measuring {', '.join(timed)}", file=sys.stderr)
        figures.measure_speeds(report, timed, rounds, seconds)
    others = {
        "memory": lambda: figures.measure_memory(report),
        "start": lambda: figures.measure_start(report),
        "training": lambda: figures.measure_training(report, rounds, 10 * seconds),
        "learning": lambda: figures.measure_learning(report, 900 * seconds),
    }
    for part in filter(others.__contains__, parts):
        print(f"measuring {part}", file=sys.stderr)
        others[part]()
    if as_json:
        print(json.dumps(vars(report) | {"machine": machine()}, indent=2))
    else:
        print_report(report)
