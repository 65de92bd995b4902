"""The flags that `zombi eval`, `tournament` and `suite` share."""

import math
import re
from typing import Annotated, Any

import typer

from zombi_env.errors import RulesError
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
