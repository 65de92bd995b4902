"""`zombi tournament`, also run as `python eval/tournament.py`."""

import contextlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.agents.bots.shipped import FROZEN, LEVELS
from zombi_env.agents.interface.bot import is_ours
from zombi_env.agents.loading import load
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
from zombi_env.eval.reports.tables import write_table
from zombi_env.eval.runner.entrants import Entry, digest_of, enter_all, printable, side_by_side
from zombi_env.eval.runner.journal import open_journal, settings_in
from zombi_env.eval.runner.models import asking_models
from zombi_env.eval.runner.pairing import HANDICAPS, Pairing
from zombi_env.eval.runner.schedule import Schedule
from zombi_env.files import write_atomically

JOURNAL, RESULTS, GAMES_CSV, REPORT = "journal.sqlite", "results.json", "games.csv", "report.html"
FILES = (RESULTS, GAMES_CSV, REPORT, "ranking.csv", "ranking.tex", "deviation.csv", "deviation.tex")
MAX_GAMES = 20_000_000
MOST_FOR_DEVIATION = 10  # bots, unless it is asked for: the tables of three grow with the cube


def follow_ups(cross: Sequence[Pairing], adhoc: bool, interventions: bool) -> Iterator[Pairing]:
    """Ad-hoc play for each pair of bots, and the interventions for each bot against itself."""
    for pairing in cross:
        if pairing.bot != pairing.field and adhoc:
            yield replace(pairing, condition="adhoc")
        if pairing.bot == pairing.field and interventions and pairing.rules.talk != "none":
            yield from (replace(pairing, condition=each, listen=False) for each in HANDICAPS)


def trios_of(cross: Sequence[Pairing]) -> Iterator[Pairing]:
    """Each table of three different bots, wherever there are three teams."""
    for rules in dict.fromkeys(each.rules for each in cross if len(each.rules.teams) == 3):
        own = [each for each in cross if each.rules == rules and each.bot == each.field]
        for first, second, third in itertools.combinations(own, 3):
            yield replace(first, field=side_by_side(second.bot, third.bot), listen=False)


def as_begun(entry: Entry, begun: dict[str, Any]) -> Entry:
    """The bot as a half-finished tournament knows it, though a later release has changed it."""
    digest = begun.get(f"the version of {entry.name}")
    for frozen in FROZEN if entry.name in LEVELS else ():
        if frozen.startswith(entry.name) and digest_of(frozen) == digest:
            return replace(entry, teams=((frozen,),), digest=digest)
    if digest is not None and entry.quick and f"the blocks of {entry.name}" not in begun:
        # The first release asked users' batched bots by view, in small blocks.
        return replace(entry, quick=all(is_ours(load(spec)) for spec in entry.specs))
    return entry


def standings(results: Results) -> str:
    rows = [["place", "bot", "times the fair share [95%]"]]
    for place in results.ranking:
        rating = wording.span(**place.rating.model_dump(), digits=2)
        rows.append([wording.places(place), place.bot, rating])
        if results.faults:
            rows[-1].append(wording.cell(place.without_forfeits, 2))
    rows[0] += ["without forfeits"] * bool(results.faults)
    tables = [rows]
    if results.deviation:
        tables.append(
            [["players", "bot", "deviation rating [95%]", "without forfeits"][: len(rows[0])]]
        )
        for each in results.deviation:
            row = [
                str(each.players),
                each.bot,
                *map(wording.cell, (each.rating, each.without_forfeits)),
            ]
            tables[-1].append(row[: len(rows[0])])
    notes = *wording.fault_lines(results.faults), *wording.usage_lines(results.usage)
    return "\n".join([*(wording.table(each) + "\n" for each in tables), *notes])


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
    deviation: Annotated[
        bool | None,
        typer.Option(
            help=f"Also rate by tables of three bots (default: up to {MOST_FOR_DEVIATION} bots)."
        ),
    ] = None,
    stop_early: StopEarly = False,
    seed: Seed = 0,
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
    options: dict[str, Any],
) -> None:
    """Play each bot against each, rank them and write a report. Repeat the command to resume."""
    # Here, not above: workers have no use for it, and a missing extra is named before any game.
    from zombi_env.eval.reports.deviations import deviations
    from zombi_env.eval.reports.report import render

    tables = {rules: count_deals(games, deals, rules) for rules in read_tables(players, options)}
    begun = settings_in(out / JOURNAL)
    with contextlib.redirect_stdout(sys.stderr):
        entries = [as_begun(entry, begun) for entry in enter_all(bots, list(tables))]
    deviation = len(entries) <= MOST_FOR_DEVIATION if deviation is None else deviation
    cross = [
        Pairing(bot, field, rules, count, seed, listen=interventions and rules.talk != "none")
        if bot == field
        else Pairing(bot, field, rules, count, seed, stop_early=stop_early)
        for rules, count in tables.items()
        for bot in entries
        for field in entries
    ]
    more = list(follow_ups(cross, adhoc, interventions))
    trios = list(trios_of(cross)) if deviation else []
    counted = cross + more + trios * (len(entries) > MOST_FOR_DEVIATION)
    if (total := sum(each.deals * len(each.rules.teams) for each in counted)) > MAX_GAMES:
        raise ZombiError(f"that is {total:,} games, and a tournament plays at most {MAX_GAMES:,}")

    settings = {
        "the list of bots": [entry.name for entry in entries],
        **{f"the version of {entry.name}": entry.digest for entry in entries},
        **{f"the blocks of {entry.name}": entry.quick for entry in entries},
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
    with (
        asking_models(cross + more + trios, workers) as count,
        Schedule(open_journal(out / JOURNAL, FILES, settings), count, move_seconds) as schedule,
    ):
        schedule.play(cross, "cross-play")
        more = [each for each in more if not {each.bot.name, each.field.name} & schedule.unplayable]
        schedule.play(more, "ad-hoc play and interventions")
        trios = [
            each for each in trios if not {each.bot.name, *each.field.parts} & schedule.unplayable
        ]
        schedule.play(trios, "tables of three bots")
        results = summarise(cross + more, schedule)
        results.deviation = deviations(cross, trios, schedule) if deviation else []
        write_atomically(out / RESULTS, results.model_dump_json(indent=1).encode())
        write_atomically(out / GAMES_CSV, games_csv(cross + more, schedule))
        ranking = [[p.bot, p.rating, p.without_forfeits] for p in results.ranking]
        write_table(out / "ranking", ["bot", "times fair", "without forfeits"], ranking)
        if rated := [
            [d.bot, str(d.players), d.rating, d.without_forfeits] for d in results.deviation
        ]:
            write_table(out / "deviation", ["bot", "players", "rating", "without forfeits"], rated)
        write_atomically(out / REPORT, render(results).encode())
    if as_json:
        print(results.model_dump_json())
    else:
        print(f"{standings(results)}\nThe report is {printable(str(out / REPORT))}")


if __name__ == "__main__":
    cli.run(tournament)
