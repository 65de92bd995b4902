"""`zombi simulate`: play games between bots, and write a record of each."""

import contextlib
import itertools
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console
from rich.progress import track

from zombi_env.agents.interface.bot import Bot
from zombi_env.agents.interface.player import USAGE
from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.kept_games import claim_folder, keep_numbered
from zombi_env.agents.table.line_up import read_line_up, seat_line_up
from zombi_env.agents.table.model_run import expected_requests, model_run
from zombi_env.batch import MAX_GAMES
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.core.games import Core, GameHistory
from zombi_env.errors import BotError
from zombi_env.render.words import TEAMS, count
from zombi_env.rules import Rules, make_rules

AT_ONCE = 64


def _play(
    bots: Sequence[Bot], line_up: list[list[int]], rules: Rules, seeds: list[int]
) -> Iterator[GameHistory]:
    for start in range(0, len(seeds), AT_ONCE):
        arena = Arena(Core(rules, seeds[start : start + AT_ONCE], remember=True), bots)
        arena.seating[:] = seat_line_up(line_up, arena.core.seat_teams())
        while not arena.core.done.all():
            arena.step()
        yield from arena.core.histories.values()


@with_rule_flags
def simulate(
    options: dict[str, Any],
    out: Annotated[Path, typer.Option(help="The folder for the records.")],
    bots: Annotated[
        str, typer.Option(help="Each team's bot, as A,B; or each seat's, as A+B,C.")
    ] = "bloc",
    games: Annotated[int, typer.Option(min=1, max=MAX_GAMES, help="How many to play.")] = 1,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play games between bots, and write one record for each game."""
    rules, line_up = make_rules(**options), read_line_up(bots)
    teams = len(rules.teams)
    if len(line_up) > teams:
        raise BotError(f"--bots needs 1 to {teams} names, one for each team, not {bots!r:.80}")
    rng, names = np.random.default_rng(seed), [name for team in line_up for name in team]
    bot_seeds, seeds = rng.integers(2**63, size=teams), rng.integers(2**63, size=games).tolist()
    bot_seeds = np.append(bot_seeds, rng.integers(2**63, size=len(names)))
    with contextlib.redirect_stdout(sys.stderr):
        players = [load(name, int(own)) for name, own in zip(names, bot_seeds, strict=False)]
    numbers = itertools.count()
    places = [[next(numbers) for _ in team] for team in line_up]
    seated, scores = ["+".join(line_up[t % len(line_up)]) for t in range(teams)], np.zeros(teams)
    console, usage = Console(stderr=True), Counter[str]()
    played = track(
        _play(players, places, rules, seeds),
        "Playing",
        total=games,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    requests = expected_requests(
        [line_up[team % len(line_up)] for team in range(teams)], rules, games
    )
    with (
        contextlib.redirect_stdout(sys.stderr),  # what a bot prints must not spoil --json
        model_run(requests, [seated, rules.model_dump(), seed, str(out.resolve())]),
    ):
        claim_folder(out, seed)
        for number, history in enumerate(played, 1):
            record = keep_numbered(out, seed, number, history, bots=seated)
            for request in history.requests:
                usage.update({name: request[name] for name in USAGE})
            scores += record.events[-1]["scores"]
    scores /= games
    if as_json:
        figures = {"games": games, "out": str(out), "bots": seated, "scores": scores.tolist()}
        return print(json.dumps(figures | ({"usage": usage} if usage else {})))
    print(f"Wrote {count(games, 'record')} to {out}. Mean scores:")
    for team, name in enumerate(seated):
        print(f"  team {team} ({TEAMS[team]}), {name}: {scores[team]:.3f}")
    if usage:
        print(
            "Language models:",
            ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in usage.items()),
        )
