"""`zombi simulate`: play games between bots, and write a record of each."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console
from rich.progress import track

from zombi_env import cli
from zombi_env.agents.arena import Arena
from zombi_env.agents.bot import Bot, blame_bots
from zombi_env.agents.loading import load
from zombi_env.batch import MAX_GAMES
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.core.games import Core, Past
from zombi_env.errors import BotError, ZombiError
from zombi_env.files import write_new
from zombi_env.game import Record
from zombi_env.render.words import TEAMS, count
from zombi_env.rules import Rules, make_rules

AT_ONCE = 64


def _play(bots: Sequence[Bot], rules: Rules, seeds: list[int]) -> Iterator[Past]:
    for start in range(0, len(seeds), AT_ONCE):
        arena = Arena(Core(rules, seeds[start : start + AT_ONCE], remember=True), bots)
        arena.seating[:] = arena.batch.seat_teams() % len(bots)
        while not arena.batch.done.all():
            with blame_bots():
                arena.step()
        yield from arena.batch.pasts


@with_rule_flags
def simulate(
    options: dict[str, Any],
    out: Annotated[Path, typer.Option(help="The folder for the records.")],
    bots: Annotated[str, typer.Option(help="A bot for each team in turn, such as A,B.")] = "bloc",
    games: Annotated[int, typer.Option(min=1, max=MAX_GAMES, help="How many to play.")] = 1,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play games between bots, and write one record for each game."""
    rules, names = make_rules(**options), [name.strip() for name in bots.split(",")]
    teams = len(rules.teams)
    if not all(names) or len(names) > teams:
        raise BotError(f"--bots needs 1 to {teams} names, one for each team, not {bots!r:.80}")
    rng = np.random.default_rng(seed)
    bot_seeds, seeds = rng.integers(2**63, size=teams), rng.integers(2**63, size=games).tolist()
    players = [load(name, int(own)) for name, own in zip(names, bot_seeds, strict=False)]
    if taken := next(out.glob(f"game-{seed}-*.jsonl"), None):
        raise ZombiError(f"{taken} exists, and is never overwritten: use another --out or --seed")
    if out.exists() and not out.is_dir():
        raise ZombiError(f"--out must be a folder, and {out} is a file")
    out.mkdir(parents=True, exist_ok=True)

    seated, scores = [names[team % len(names)] for team in range(teams)], np.zeros(teams)
    console = Console(stderr=True)
    played = track(
        _play(players, rules, seeds),
        "Playing",
        total=games,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    for number, past in enumerate(played, 1):
        record = Record.of(past, bots=seated)
        write_new(out / f"game-{seed}-{number:05}.jsonl", record.dumps())
        scores += record.events[-1]["scores"]
    scores /= games
    if as_json:
        figures = {"games": games, "out": str(out), "bots": seated, "scores": scores.tolist()}
        return print(json.dumps(figures))
    cli.spare_the_terminal()
    print(f"Wrote {count(games, 'record')} to {out}. Mean scores:")
    for team, name in enumerate(seated):
        print(f"  team {team} ({TEAMS[team]}), {name}: {scores[team]:.3f}")


if __name__ == "__main__":
    cli.run(simulate)
