"""`play_tournament`, and `zombi tournament`, also run as `python eval/tournament.py`."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.agents.interface.names import Lender
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import ZombiError, printable
from zombi_env.eval.flags import (
    MOVE_SECONDS,
    Deals,
    Games,
    MoveSeconds,
    StopEarly,
    WorkerCount,
    check_numbers,
    count_deals,
    read_tables,
)
from zombi_env.eval.pairing import HANDICAPS, Entry, Pairing
from zombi_env.eval.reports.delegates import baselines, delegated_in, in_words
from zombi_env.eval.reports.games_csv import games_csv
from zombi_env.eval.reports.results import Results
from zombi_env.eval.reports.summary import (
    cross_play_score,
    optional,
    pool_faults,
    summarise,
    unplayable,
)
from zombi_env.eval.reports.tables import Row, write_table
from zombi_env.eval.runner.entrants import (
    as_begun,
    enter,
    enter_all,
    in_one_team,
    refuse_line_ups,
    side_by_side,
)
from zombi_env.eval.runner.fingerprints import only_own_games
from zombi_env.eval.runner.journal import StoredMatches, open_journal, settings_in
from zombi_env.eval.runner.match_runner import play_all, worker_pool
from zombi_env.files import write_atomically
from zombi_env.rules import Rules, check_keywords, make_rules, make_seed

JOURNAL, RESULTS, GAMES_CSV, REPORT = "journal.sqlite", "results.json", "games.csv", "report.html"
TABLES = "ranking", "deviation", "cross-play"
FILES = RESULTS, GAMES_CSV, REPORT, *(f"{stem}.{end}" for stem in TABLES for end in ("csv", "tex"))
MAX_GAMES = 20_000_000
MOST_FOR_DEVIATION = 10  # bots, unless it is asked for: the tables of three grow with the cube


def follow_ups(robin: Sequence[Pairing], adhoc: bool, interventions: bool) -> Iterator[Pairing]:
    """Ad-hoc play for each pair of bots, and the interventions for each bot against itself."""
    for pairing in robin:
        if pairing.bot != pairing.field and adhoc:
            yield replace(pairing, condition="adhoc")
        if pairing.bot == pairing.field and interventions and pairing.rules.talk != "none":
            yield from (replace(pairing, condition=each, listen=False) for each in HANDICAPS)


def trios_of(robin: Sequence[Pairing]) -> Iterator[Pairing]:
    """Each table of three different bots, wherever there are three teams."""
    for rules in dict.fromkeys(each.rules for each in robin if len(each.rules.teams) == 3):
        own = [each for each in robin if each.rules == rules and each.bot == each.field]
        for first, second, third in itertools.combinations(own, 3):
            yield replace(first, field=side_by_side(second.bot, third.bot), listen=False)


def pairs_of(robin: Sequence[Pairing], field: Entry) -> Iterator[Pairing]:
    """Cross-play: each ordered pair of bots as one team, against the field."""
    for each in robin:
        team, label = in_one_team(each.bot, each.field), f"cross-play, {field.digest}"
        yield replace(each, bot=team, field=field, listen=False, stop_early=False, label=label)


def _play(
    bots: Sequence[str], tables: Mapping[Rules, int], out: Path, seed: int, *, adhoc: bool,
    interventions: bool, deviation: bool | None, cross_play: str, stop_early: bool,
    workers: int | None, move_seconds: float,
) -> Results:  # fmt: skip
    """Play what the folder's journal lacks, and write its files. `tables` has each one's deals."""
    # Here, not above: workers have no use for it, and a missing extra is named before any game.
    from zombi_env.eval.reports.deviations import deviations
    from zombi_env.eval.reports.report import render

    begun = settings_in(out / JOURNAL)
    entries = [
        as_begun(entry, [begun.get(f"the version of {entry.name}")])
        for entry in enter_all(bots, list(tables))
    ]
    if adhoc:
        refuse_line_ups(entries, "add --no-adhoc: ad-hoc play seats one bot")
    deviation = len(entries) <= MOST_FOR_DEVIATION if deviation is None else deviation
    robin = [
        Pairing(bot, other, rules, count, seed, listen=interventions and rules.talk != "none")
        if bot == other
        else Pairing(bot, other, rules, count, seed, stop_early=stop_early)
        for rules, count in tables.items()
        for bot in entries
        for other in entries
    ]
    more = list(follow_ups(robin, adhoc, interventions))
    trios = list(trios_of(robin)) if deviation else []
    field = enter(cross_play, list(tables)) if cross_play else None
    pairs = list(pairs_of(robin, field)) if field else []
    alone = baselines(robin + more)
    counted = robin + more + pairs + trios * (len(entries) > MOST_FOR_DEVIATION)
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
        worker_pool(robin + more + trios + pairs, workers, move_seconds) as pool,
    ):
        with only_own_games(robin + more + trios + pairs, journal, pool):
            out_of_play = unplayable(play_all(robin, journal, pool, "round robin"))
            more = [each for each in more if not {each.bot.name, each.field.name} & out_of_play]
            out_of_play |= unplayable(play_all(more, journal, pool, "ad-hoc play and handicaps"))
            trios = [each for each in trios if not {each.bot.name, *each.field.parts} & out_of_play]
            play_all(trios, journal, pool, "tables of three bots")
            wanted = [alone[each] for each in robin + more if each in alone]
            by_delegates = play_all(wanted, journal, pool, "models' delegates alone")
            pairs = [each for each in pairs if not set(each.bot.parts) & out_of_play]
            teamed = play_all(pairs, journal, pool, "cross-play")
        results = summarise(matches := StoredMatches(journal, robin + more))
        for pairing, score in zip(matches, results.matches, strict=True):
            if pairing in alone:
                baseline = by_delegates[alone[pairing]]
                score.delegated = delegated_in(pairing, matches[pairing], baseline)
                who = f"{score.bot} {'against' if score.condition == 'team' else 'among'}"
                results.notes.append(
                    in_words(f"{who} {score.field} at {score.players}", score.delegated)
                )
        results.cross_play = [cross_play_score(*each) for each in teamed.items()]
        paired_faults = (fault for each in results.cross_play for fault in each.faults)
        results.faults = pool_faults([*results.faults, *paired_faults])
        playable = [each for each in robin if not {each.bot.name, each.field.name} & out_of_play]
        for rules in (each for each in tables if deviation and len(each.teams) == 3):
            with optional(f"The deviation ratings at {rules.players} players", results.notes):
                results.deviation += deviations(StoredMatches(journal, playable + trios), rules)
        write_atomically(out / RESULTS, results.model_dump_json(indent=1).encode())
        write_atomically(out / GAMES_CSV, games_csv(matches))
        ranking = [[p.bot, p.rating, p.without_forfeits] for p in results.ranking]
        write_table(out / "ranking", ["bot", "times fair", "without forfeits"], ranking)
        rated = [[d.bot, str(d.players), d.rating, d.without_forfeits] for d in results.deviation]
        write_table(out / "deviation", ["bot", "players", "rating", "without forfeits"], rated)
        cells: list[Row] = [
            [s.bot, s.teammate, str(s.players), s.field, s.figure] for s in results.cross_play
        ]
        write_table(out / "cross-play", ["bot", "teammate", "players", "field", "score"], cells)
        write_atomically(out / REPORT, render(results).encode())
    return results


def play_tournament(
    bots: Any,
    *,
    out: str | os.PathLike[str] = "tournament",
    players: int | str | Sequence[int] | None = None,
    games: int | None = None,
    deals: int | None = None,
    adhoc: bool = True,
    interventions: bool = True,
    deviation: bool | None = None,
    cross_play: Any = None,
    stop_early: bool = False,
    seed: int = 0,
    workers: int | None = None,
    move_seconds: float = MOVE_SECONDS,
    rules: Rules | None = None,
    **options: Any,
) -> Results:
    """Do as `zombi tournament` does, and return the figures.

    `bots` is a list of anything that `load` takes, or a dict of such by label. `options` are those
    of the rules.
    """
    check_numbers(deals=deals, games=games, workers=workers, move_seconds=move_seconds)
    sizes = ",".join(map(str, players)) if isinstance(players, list | tuple | range) else players
    check_keywords(play_tournament, options)
    if rules is None:
        played = read_tables(None if sizes is None else str(sizes), options)
    else:
        played = [make_rules(rules, **options, **{"players": sizes} if sizes else {})]
    tables = {each: int(count_deals(games, deals, each)) for each in played}
    with Lender() as lender:
        specs = lender.specs(bots)
        field = "" if cross_play is None else ",".join(lender.specs(cross_play))
        return _play(
            specs, tables, Path(out), make_seed(seed), adhoc=adhoc, interventions=interventions,
            deviation=deviation, cross_play=field, stop_early=stop_early, workers=workers,
            move_seconds=move_seconds,
        )  # fmt: skip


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
        bool,
        typer.Option(help="Also replay self-play with a team mute, deaf or barred from deals."),
    ] = True,
    deviation: Annotated[
        bool | None,
        typer.Option(help=f"Add deviation ratings (default: up to {MOST_FOR_DEVIATION} bots)."),
    ] = None,
    cross_play: Annotated[
        str | None, typer.Option(help="A field, against which each pair of bots plays as one team.")
    ] = None,
    stop_early: StopEarly = False,
    seed: Seed = 0,
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
    options: dict[str, Any],
) -> None:
    """Play each bot against each, rank them and write a report. Repeat the command to resume."""
    results = play_tournament(
        bots, out=out, players=players, games=games, deals=deals, adhoc=adhoc,
        interventions=interventions, deviation=deviation, cross_play=cross_play,
        stop_early=stop_early, seed=seed, workers=workers, move_seconds=move_seconds, **options,
    )  # fmt: skip
    if as_json:
        print(results.model_dump_json())
    else:
        print(f"{results}\nThe report is {printable(out / REPORT)}")


if __name__ == "__main__":
    cli.run(tournament)
