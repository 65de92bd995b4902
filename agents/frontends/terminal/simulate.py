"""`zombi simulate`: play games between bots, and write a record of each."""

import contextlib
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

from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.names import name_of
from zombi_env.agents.interface.player import USAGE
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.kept_games import RecordFolder
from zombi_env.agents.table.line_up import LineUp, read_line_up
from zombi_env.agents.table.model_run import identify, model_run
from zombi_env.agents.table.requests import expected_requests
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.arrays import Ints
from zombi_env.batch import MAX_GAMES
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.core.games import Core, GameHistory
from zombi_env.errors import printable
from zombi_env.render.words import TEAMS, count
from zombi_env.rules import Rules, make_rules

AT_ONCE = 64


def _play_games(
    bots: Sequence[Agent], line_up: LineUp, rules: Rules, seeds: Ints
) -> Iterator[GameHistory]:
    """Play a game for each seed, AT_ONCE side by side, and yield their histories in order."""
    for start in range(0, len(seeds), AT_ONCE):
        arena = Arena(Core(rules, seeds[start : start + AT_ONCE], remember=True), bots)
        arena.seat(line_up.places)
        arena.core.name_bots(arena.numbers, np.array(line_up.names)[arena.seating])
        arena.finish()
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
    rules, names = make_rules(**options), read_line_up(bots)
    teams = len(rules.teams)
    line_up = LineUp.of(names, teams, rules)
    seated = ["+".join(map(name_of, names[team % len(names)])) for team in range(teams)]
    # The first draws are skipped, so that a seed deals the games that it always has.
    seeds = np.random.default_rng(seed).integers(2**63, size=teams + games)[teams:]
    console, usage, scores = Console(stderr=True), Counter[str](), np.zeros(teams)
    plan = [identify(names[team % len(names)] for team in range(teams)), rules.model_dump(), seed]
    with (
        contextlib.redirect_stdout(sys.stderr),  # what a bot prints must not spoil --json
        seeded_globals(line_up.entrants, seed),
    ):
        played = _play_games(line_up.load(seed, rules), line_up, rules, seeds)
        quiet = not console.is_terminal
        with (
            RecordFolder(out, seed).claim([plan[:2], games]) as folder,
            model_run(expected_requests(line_up, rules, games), plan),
        ):
            shown = track(played, "Playing", games, console=console, transient=True, disable=quiet)
            for number, history in enumerate(shown, 1):
                scores += folder.keep(number, history).events[-1]["scores"]
                for request in history.requests:
                    usage.update({name: request[name] for name in USAGE})
    scores /= games
    if as_json:
        figures = {"games": games, "out": str(out), "bots": seated, "scores": scores.tolist()}
        return print(json.dumps(figures | ({"usage": usage} if usage else {})))
    print(f"Wrote {count(games, 'record')} to {printable(out)}. Mean scores:")
    for team, name in enumerate(seated):
        print(f"  team {team} ({TEAMS[team]}), {printable(name)}: {scores[team]:.3f}")
    if usage:
        counts = (f"{total:,} {name.replace('_', ' ')}" for name, total in usage.items())
        print("Language models:", ", ".join(counts))
