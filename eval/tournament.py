"""`zombi tournament`, also run as `python eval/tournament.py`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import ZombiError
from zombi_env.eval.flags import (
    MOVE_SECONDS,
    Deals,
    Games,
    MoveSeconds,
    StopEarly,
    WorkerCount,
    count_deals,
    read_tables,
)
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.games_csv import games_csv
from zombi_env.eval.reports.results import Results
from zombi_env.eval.reports.summary import summarise
from zombi_env.eval.runner.entrants import enter_all, printable
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.pairing import HANDICAPS, Pairing
from zombi_env.eval.runner.schedule import Schedule
from zombi_env.files import write_atomically

JOURNAL, RESULTS, GAMES_CSV, REPORT = "journal.sqlite", "results.json", "games.csv", "report.html"
MAX_GAMES = 20_000_000


def follow_ups(cross: Sequence[Pairing], adhoc: bool, interventions: bool) -> Iterator[Pairing]:
    """Ad-hoc play for each pair of bots, and the interventions for each bot against itself."""
    for pairing in cross:
        if pairing.bot != pairing.field and adhoc:
            yield replace(pairing, condition="adhoc")
        if pairing.bot == pairing.field and interventions and pairing.rules.talk != "none":
            yield from (replace(pairing, condition=each, listen=False) for each in HANDICAPS)


def open_journal(out: Path, settings: dict[str, Any]) -> Journal:
    for name in () if (out / JOURNAL).exists() else (RESULTS, GAMES_CSV, REPORT):
        if (out / name).exists():
            raise ZombiError(f"{out / name} would be overwritten: choose another --out")
    out.mkdir(parents=True, exist_ok=True)
    return Journal(out / JOURNAL, settings)


def standings(results: Results) -> str:
    rows = [["place", "bot", "times the fair share [95%]"]]
    for place in results.ranking:
        rating = wording.span(**place.rating.model_dump(), digits=2)
        rows.append([wording.places(place), place.bot, rating])
    return "\n".join([wording.table(rows), "", *wording.fault_lines(results.faults)])


@with_rule_flags
def tournament(
    bots: Annotated[
        list[str], typer.Argument(help="Names, policy files, module:Class or addresses.")
    ],
    *,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("tournament"),
    players: Annotated[
        str | None,
        typer.Option(help="Sizes, such as 9 or 6-12 (default 8,9).", rich_help_panel="Rules"),
    ] = None,
    games: Games = None,
    deals: Deals = None,
    adhoc: Annotated[bool, typer.Option(help="Also seat each bot alone among each other.")] = True,
    interventions: Annotated[bool, typer.Option(help="Also measure whether talk matters.")] = True,
    stop_early: StopEarly = False,
    seed: Seed = 0,
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
    options: dict[str, Any],
) -> None:
    """Play each bot against each, rank them and write a report. Repeat the command to resume."""
    # Here, not above: workers have no use for it, and a missing extra is named before any game.
    from zombi_env.eval.reports.report import render

    tables = {rules: count_deals(games, deals, rules) for rules in read_tables(players, options)}
    entries = enter_all(bots, list(tables))
    cross = [
        Pairing(bot, field, rules, count, seed, listen=interventions and rules.talk != "none")
        if bot == field
        else Pairing(bot, field, rules, count, seed, stop_early=stop_early)
        for rules, count in tables.items()
        for bot in entries
        for field in entries
    ]
    more = list(follow_ups(cross, adhoc, interventions))
    if (total := sum(each.deals * len(each.rules.teams) for each in cross + more)) > MAX_GAMES:
        raise ZombiError(f"that is {total:,} games, and a tournament plays at most {MAX_GAMES:,}")

    settings = {
        "the list of bots": [entry.name for entry in entries],
        **{f"the version of {entry.name}": entry.digest for entry in entries},
        "--players": [rules.players for rules in tables],
        **{
            f"{name} at {rules.players} players": value
            for rules, count in tables.items()
            for name, value in {**dict(rules), "deals": count}.items()
        },
        "--seed": seed,
        "--interventions": interventions,
        "--move-seconds": move_seconds,
    }
    with Schedule(open_journal(out, settings), workers, move_seconds) as schedule:
        schedule.play(cross, "cross-play")
        more = [each for each in more if not {each.bot.name, each.field.name} & schedule.unplayable]
        schedule.play(more, "ad-hoc play and interventions")
        results = summarise(cross + more, schedule)
        write_atomically(out / RESULTS, results.model_dump_json(indent=1).encode())
        write_atomically(out / GAMES_CSV, games_csv(cross + more, schedule))
        write_atomically(out / REPORT, render(results).encode())
    if as_json:
        print(results.model_dump_json())
    else:
        print(f"{standings(results)}\nThe report is {printable(str(out / REPORT))}")


if __name__ == "__main__":
    cli.run(tournament)
