"""Comparing bots. docs/benchmark.md explains each measure."""

from zombi_env.compiled import Handicap
from zombi_env.eval.match import play_match
from zombi_env.eval.played import Match
from zombi_env.eval.reports.results import Results

__all__ = ["Handicap", "Match", "Results", "play_match"]
