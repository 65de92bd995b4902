"""Comparing bots. docs/benchmark.md explains each measure."""

import pkgutil
from typing import TYPE_CHECKING, Any

from zombi_env.compiled import Handicap
from zombi_env.eval.match import play_match
from zombi_env.eval.played import Match
from zombi_env.eval.reports.results import Results

if TYPE_CHECKING:
    from zombi_env.eval.plot import plot_curves
    from zombi_env.eval.suite.command import play_suite
    from zombi_env.eval.tournament import play_tournament

__all__ = [
    "Handicap",
    "Match",
    "Results",
    "play_match",
    "play_suite",
    "play_tournament",
    "plot_curves",
]
_LATER = {"plot_curves": "plot", "play_suite": "suite.command", "play_tournament": "tournament"}


def __getattr__(name: str) -> Any:
    """Import a command's function on first use, since each worker process imports this package."""
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_LATER[name]}:{name}")
