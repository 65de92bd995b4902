"""The report's plots, as images that need no other file."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure as Canvas

from zombi_env.eval.reports.results import Figure
from zombi_env.eval.reports.summary import optional

_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "zombi", "text.parse_math": False}
_MARKS = (("#2166ac", "o"), ("#c2571a", "s"), ("#3b7d4f", "D"))


def _shortened(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:12]}…{name[-19:]}"


def dot_plot(
    bots: Sequence[str],
    series: Mapping[str, Mapping[str, Figure]],
    mark: float,
    axis: str,
    notes: list[str],
) -> str:
    """Return an SVG as a data: URL. Each bot has a row, with a dot and a bar for each series.

    A dashed line stands at `mark`. If drawing fails, it adds to `notes` and returns "".
    """
    with optional("A plot", notes), matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser sets the text, in its own fonts
        height = 1.1 + len(bots) * (0.2 + 0.1 * len(series))
        canvas = Canvas((6.4, height), layout="constrained")
        axes = canvas.subplots()
        axes.axvline(mark, color="#777777", linestyle="--", linewidth=1)
        for at, (label, figures) in enumerate(series.items()):
            rows = [bots.index(bot) + 0.22 * (at - (len(series) - 1) / 2) for bot in figures]
            lows, highs = ([getattr(f, end) for f in figures.values()] for end in ("low", "high"))
            colour, marker = _MARKS[at]
            axes.hlines(rows, lows, highs, color=colour)
            values = [each.value for each in figures.values()]
            axes.plot(values, rows, marker, color=colour, markersize=4, label=label)
        axes.set_yticks(range(len(bots)), [_shortened(bot) for bot in bots])
        axes.set(ylim=(len(bots) - 0.5, -0.5), xlabel=axis)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", color="#e6e6e6")
        if len(series) > 1:
            canvas.legend(loc="outside upper center", ncols=len(series), frameon=False)
        data = io.BytesIO()
        canvas.savefig(data, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(data.getvalue()).decode()}"
    return ""
