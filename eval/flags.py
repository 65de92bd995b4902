"""The flags that the commands which compare bots share."""

import glob
import math
import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Annotated, Any

import typer

from zombi_env.agents.loading import class_and_file
from zombi_env.errors import RulesError, ZombiError, printable
from zombi_env.eval.pairing import MAX_DEALS
from zombi_env.rules import Rules, make_rules

DEALS = 1000
MOVE_SECONDS = 10.0


def _refuse_nan(seconds: float) -> float:
    if math.isnan(seconds):
        raise typer.BadParameter("nan is not a number of seconds")
    return seconds


Games = Annotated[
    int | None,
    typer.Option(min=1, max=2 * MAX_DEALS, help="Games in a match, in place of --deals."),
]
Deals = Annotated[
    int | None,
    typer.Option(
        min=1, max=MAX_DEALS, help=f"Seeds to play, once for each team (default {DEALS:,})."
    ),
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=1, max=256, help="Processes (default: one for each core)."),
]
MoveSeconds = Annotated[
    float,
    typer.Option(min=0.01, callback=_refuse_nan, help="Your bot forfeits a game if it is slower."),
]
StopEarly = Annotated[
    bool, typer.Option("--stop-early", help="End a match once its score is clearly off 1 / teams.")
]


def count_deals(games: int | None, deals: int | None, rules: Rules) -> int:
    if games and deals:
        raise RulesError("give --games or --deals, not both")
    return -(-games // len(rules.teams)) if games else deals or DEALS


def read_tables(players: str | None, options: dict[str, Any]) -> list[Rules]:
    """Return the rules for each size in a list such as "6,8-10"."""
    if players is None and "teams" in options:
        return [make_rules(**options)]
    sizes: set[int] = set()
    for part in ("8,9" if players is None else players).split(","):
        found = re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", part)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise RulesError(f"players must be sizes such as 9, 8,9 or 6-12, not {players!r:.60}")
        sizes.update(span)
    return [make_rules(players=size, **options) for size in sorted(sizes)]


def matching_files(pattern: str) -> list[str]:
    """Expand a pattern's wildcards. Brackets are first taken as part of a name, as in runs[1]."""
    code, files = class_and_file(pattern)
    if code and files:
        return [f"{code}@{file}" for file in matching_files(files)]
    literal, as_typed = (glob.glob(each) for each in (pattern.replace("[", "[[]"), pattern))  # noqa: PTH207
    return sorted(literal or as_typed) or ([] if {"*", "?"} & set(pattern) else [pattern])


def read_patterns(given: Sequence[str]) -> dict[str, list[str]]:
    """Return each group's patterns, from texts of NAME=PATTERN. A name may come more than once."""
    groups: dict[str, list[str]] = {}
    for text in given:
        name, _, pattern = (part.strip() for part in text.partition("="))
        if not name or not pattern:
            raise ZombiError(f"a group is NAME=FILES, as in 'a=runs/a-*', not {text!r:.80}")
        groups.setdefault(printable(name), []).append(pattern)
    return groups


def check_numbers(**given: Any) -> None:
    """Refuse a function's arguments where the flags of their names would be refused."""
    most = {"deals": MAX_DEALS, "games": 2 * MAX_DEALS, "workers": 256}
    for name, value in given.items():
        if name == "move_seconds":
            if not (isinstance(value, Real) and float(value) >= 0.01):
                raise RulesError(f"move_seconds must be 0.01 or more, not {value!r:.40}")
        elif value is not None and not (
            isinstance(value, Integral) and 1 <= int(value) <= most[name]
        ):
            raise RulesError(
                f"{name} must be a whole number from 1 to {most[name]:,}, not {value!r:.40}"
            )
