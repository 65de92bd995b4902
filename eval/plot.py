"""`zombi plot`: learning curves, for groups of runs."""

import itertools
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

from zombi_env.errors import ZombiError, printable, suggest
from zombi_env.eval.flags import matching_files, read_patterns
from zombi_env.eval.reports.metrics import METRICS, Point, read_metrics, write_rows
from zombi_env.eval.reports.tables import as_text
from zombi_env.eval.stats.intervals import RISK

FORMATS = ".png", ".svg", ".pdf"
MOST_GROUPS, MOST_PANELS, PANELS_ACROSS = 10, 24, 3
Runs = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Band(NamedTuple):
    """A group's mean at one step, with its 95% interval."""

    group: str
    measure: str
    step: float
    unit: str
    value: float
    low: float
    high: float
    runs: int


def _files_of(group: str, runs: Runs) -> list[Path]:
    """Return the metrics file of each run that these folders, files or patterns name."""
    patterns = [runs] if isinstance(runs, str | os.PathLike) else runs
    found = (Path(path) for each in patterns for path in matching_files(os.fspath(each)))
    files = [path / METRICS if path.is_dir() else path for path in found]
    if not files:
        raise ZombiError(f"group {group} has no run: nothing matches {patterns!r:.200}")
    return list({path.resolve(): path for path in files}.values())


def _bands(group: str, files: Sequence[Path]) -> Iterator[Band]:
    """Yield each measure at each step that all the runs have. One run keeps its own interval."""
    from scipy.stats import t as student

    points: dict[tuple[str, float, str], list[Point]] = defaultdict(list)
    grids = {}
    for path in files:
        its = {(each.measure, each.step, each.unit): each for each in read_metrics(path)}
        grids[path] = {(step, unit) for measure, step, unit in its if measure.startswith("loss/")}
        for key, point in its.items():
            points[key].append(point)
    longest = max(grids, key=lambda path: len(grids[path]))
    if odd := [path for path, grid in grids.items() if not grid <= grids[longest]]:
        raise ZombiError(f"{odd[0]} and {longest} have different budgets, so their steps differ")
    for key, each in sorted(points.items()):
        if (runs := len(each)) == len(files):
            values = np.array([point.value for point in each])
            low, high = each[0].low, each[0].high
            if runs > 1:
                reach = student.ppf(1 - RISK / 2, runs - 1) * values.std(ddof=1) / runs**0.5
                low, high = values.mean() - reach, values.mean() + reach
            yield Band(group, *key, float(values.mean()), float(low), float(high), runs)


def _choose_measures(asked: Sequence[str] | None, bands: Sequence[Band]) -> list[str]:
    known = list(dict.fromkeys(band.measure for band in bands))
    usual = [name for name in known if name.startswith("score/")]
    usual += [name for name in ("return", "length", "loss/extra") if name in known]
    if unknown := [name for name in asked or () if name not in known]:
        raise ZombiError(f"no run has the measure {unknown[0]!r:.60}. {suggest(unknown[0], known)}")
    chosen = list(dict.fromkeys(asked or usual))
    if not 1 <= len(chosen) <= MOST_PANELS:
        raise ZombiError(
            f"a plot takes 1 to {MOST_PANELS} measures, and these runs give {len(chosen)}"
        )
    return chosen


def _draw(bands: Sequence[Band], measures: Sequence[str], out: Path) -> None:
    """Draw a panel for each measure, with a line and a band for each group."""
    import matplotlib
    from matplotlib.figure import Figure

    across = min(len(measures), PANELS_ACROSS)
    down, groups = -(-len(measures) // across), list(dict.fromkeys(band.group for band in bands))
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        canvas, lines = Figure((4 * across, 3 * down + 0.4), layout="constrained"), {}
        for place, measure in enumerate(measures, 1):
            axes = canvas.add_subplot(down, across, place, title=measure, xlabel=bands[0].unit)
            axes.spines[["top", "right"]].set_visible(False)
            for colour, group in enumerate(groups):
                if its := [each for each in bands if each[:2] == (group, measure)]:
                    steps, values, lows, highs = np.array([(b.step, *b[4:7]) for b in its]).T
                    (lines[group],) = axes.plot(steps, values, ".-", color=f"C{colour}", ms=3)
                    axes.fill_between(steps, lows, highs, color=f"C{colour}", alpha=0.2, lw=0)
        canvas.legend(lines.values(), lines, loc="outside upper center", ncols=5, frameon=False)
        canvas.savefig(out, dpi=150)


def plot_curves(
    groups: Mapping[str, Runs],
    out: str | os.PathLike[str] = "curves.png",
    measures: Sequence[str] | None = None,
) -> dict[str, list[Any]]:
    """Draw each group's learning curves, and write their numbers beside the picture as CSV.

    Args:
        groups: By name, a run's folder, a pattern such as "runs/talk-*", or a list of such.
        out: A .png, .svg or .pdf file.
        measures: Those of metrics.csv to draw. By default: the scores, the return, the games'
            length and any extra loss.

    Returns:
        The numbers, as a dict of lists by column.
    """
    picture, table = Path(out), Path(out).with_suffix(".csv") if Path(out).name else Path()
    if picture.suffix.lower() not in FORMATS:
        raise ZombiError(f"name the picture as in curves.png (or .svg or .pdf), not {out}")
    ours = ",".join(Band._fields).encode()
    if table.name == METRICS or (table.exists() and not table.read_bytes().startswith(ours)):
        raise ZombiError(f"the numbers would replace {table}: choose another name for the picture")
    if not isinstance(groups, Mapping) or not 1 <= len(groups) <= MOST_GROUPS:
        raise ZombiError(f"a plot takes 1 to {MOST_GROUPS} groups of runs, each under a name")
    bands = []
    for name, runs in groups.items():
        if not (its := list(_bands(printable(name), _files_of(name, runs)))):
            raise ZombiError(f"the runs of group {name} have no step in common yet")
        bands += its
    if len(units := sorted({band.unit for band in bands})) > 1:
        raise ZombiError(f"these runs' budgets are in {' and in '.join(units)}: plot them apart")
    chosen = _choose_measures([measures] if isinstance(measures, str) else measures, bands)
    bands = [band for band in bands if band.measure in chosen]
    drawn = {band[:2] for band in bands}
    for group, measure in itertools.product(map(printable, groups), chosen):
        if (group, measure) not in drawn:
            print(
                f"{group} is not drawn for {measure}: at no step do all its runs have it.",
                file=sys.stderr,
            )
    picture.parent.mkdir(parents=True, exist_ok=True)
    _draw(bands, chosen, picture)
    rows = ([as_text(cell) if isinstance(cell, str) else cell for cell in band] for band in bands)
    write_rows(table, Band._fields, rows)
    return dict(zip(Band._fields, map(list, zip(*bands, strict=True)), strict=True))


def plot(
    groups: Annotated[list[str], typer.Argument(help="Each is NAME='runs/name-*', or one run.")],
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    measure: Annotated[
        list[str] | None, typer.Option(help="A measure of metrics.csv to draw; repeatable.")
    ] = None,
) -> None:
    """Draw learning curves, with a band for each group of runs, and write their numbers."""
    named = read_patterns([each for each in groups if "=" in each and not Path(each).exists()])
    named |= {each: [each] for each in groups if "=" not in each or Path(each).exists()}
    plot_curves(named, out, measure)
    print(f"The plot is {printable(out)}, and its numbers are {printable(out.with_suffix('.csv'))}")
