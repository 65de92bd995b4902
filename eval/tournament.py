"""`zombi tournament`, also run as `python eval/tournament.py`."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.agents.bots.shipped import FROZEN, LEVELS
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import ZombiError, printable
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
from zombi_env.eval.pairing import HANDICAPS, Entry, Pairing
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.games_csv import games_csv
from zombi_env.eval.reports.results import Results
from zombi_env.eval.reports.summary import optional, summarise, unplayable
from zombi_env.eval.reports.tables import write_table
from zombi_env.eval.runner.entrants import digest_of, enter_all, side_by_side
from zombi_env.eval.runner.fingerprints import only_own_games
from zombi_env.eval.runner.journal import StoredMatches, open_journal, settings_in
from zombi_env.eval.runner.match_runner import play_all, worker_pool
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
    """Return the entry, with a level replaced by the policy that the tournament began with."""
    digest = begun.get(f"the version of {entry.name}")
    for frozen in FROZEN if entry.name in LEVELS else ():
        if frozen.startswith(entry.name) and digest_of(frozen) == digest:
            return replace(entry, teams=((frozen,),), digest=digest)
    return entry


def standings(results: Results) -> str:
    """Return the ranking and the deviation ratings as text."""
    width = 4 if results.faults else 3
    tables = [[["place", "bot", "times the fair share [95%]", "without forfeits"]]]
    for place in results.ranking:
        figures = (wording.cell(each, 2) for each in (place.rating, place.without_forfeits))
        tables[0].append([wording.places(place), place.bot, *figures])
    if results.deviation:
        tables.append([["players", "bot", "deviation rating [95%]", "without forfeits"]])
    for each in results.deviation:
        figures = (wording.cell(figure) for figure in (each.rating, each.without_forfeits))
        tables[1].append([str(each.players), each.bot, *figures])
    notes = (
        *wording.fault_lines(results.faults),
        *wording.usage_lines(results.usage),
        *results.notes,
    )
    return "\n".join([*(wording.table([r[:width] for r in t]) + "\n" for t in tables), *notes])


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
    adhoc: Annotated[
        bool, typer.Option(help="Also give each bot one seat among each other's.")
    ] = True,
    interventions: Annotated[
        bool, typer.Option(help="Also replay self-play with one team muted or deaf.")
    ] = True,
    deviation: Annotated[
        bool | None,
        typer.Option(help=f"Add deviation ratings (default: up to {MOST_FOR_DEVIATION} bots)."),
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
        contextlib.closing(open_journal(out / JOURNAL, FILES, settings)) as journal,
        worker_pool(cross + more + trios, workers, move_seconds) as pool,
    ):
        with only_own_games(cross + more + trios, journal, pool):
            out_of_play = unplayable(play_all(cross, journal, pool, "cross-play"))
            more = [each for each in more if not {each.bot.name, each.field.name} & out_of_play]
            out_of_play |= unplayable(play_all(more, journal, pool, "ad-hoc play and handicaps"))
            trios = [each for each in trios if not {each.bot.name, *each.field.parts} & out_of_play]
            play_all(trios, journal, pool, "tables of three bots")
        results = summarise(matches := StoredMatches(journal, cross + more))
        playable = [each for each in cross if not {each.bot.name, each.field.name} & out_of_play]
        for rules in (each for each in tables if deviation and len(each.teams) == 3):
            with optional(f"The deviation ratings at {rules.players} players", results.notes):
                results.deviation += deviations(StoredMatches(journal, playable + trios), rules)
        write_atomically(out / RESULTS, results.model_dump_json(indent=1).encode())
        write_atomically(out / GAMES_CSV, games_csv(matches))
        ranking = [[p.bot, p.rating, p.without_forfeits] for p in results.ranking]
        write_table(out / "ranking", ["bot", "times fair", "without forfeits"], ranking)
        rated = [[d.bot, str(d.players), d.rating, d.without_forfeits] for d in results.deviation]
        write_table(out / "deviation", ["bot", "players", "rating", "without forfeits"], rated)
        write_atomically(out / REPORT, render(results).encode())
    if as_json:
        print(results.model_dump_json())
    else:
        print(f"{standings(results)}\nThe report is {printable(out / REPORT)}")


if __name__ == "__main__":
    cli.run(tournament)
