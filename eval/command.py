"""`zombi eval`: one bot against another, or on the suite."""

import functools
import itertools
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from zombi_env.agents.table.kept_games import claim_folder, keep_numbered
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import BotError, ZombiError
from zombi_env.eval.flags import (
    MOVE_SECONDS,
    Deals,
    Games,
    MoveSeconds,
    StopEarly,
    WorkerCount,
    count_deals,
)
from zombi_env.eval.match import Match
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.results import Forfeits
from zombi_env.eval.reports.summary import score_of, usage_of
from zombi_env.eval.runner.entrants import enter, enter_team
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.models import asking_models
from zombi_env.eval.runner.pairing import Condition, Pairing
from zombi_env.eval.runner.schedule import Schedule
from zombi_env.eval.runner.workers import Task
from zombi_env.eval.suite import v1 as fixed
from zombi_env.rules import make_rules


def _play_one(pairing: Pairing, schedule: Schedule) -> tuple[dict[str, Any], str]:
    schedule.play([pairing], "match")
    match = schedule.match(pairing)
    score = score_of(pairing, match)
    figures = score.model_dump(exclude={"change"}) | {
        "seed": pairing.seed,
        "rules": pairing.rules.model_dump(),
        "conduct": match.conduct,
    }
    who = f"one seat of {score.bot} among" if score.condition == "adhoc" else f"{score.bot} against"
    return figures, (
        f"{who} {score.field} at {score.players} players: {score.score:.3f} "
        f"(95%: {score.low:.3f} to {score.high:.3f}), {wording.verdict(score)} the fair share of "
        f"{score.fair:.3f}; {score.games:,} games on {score.deals:,} deals"
        + (", stopped early" if score.stopped_early else "")
        + (
            f"; with forfeits left out: {wording.cell(score.without_forfeits)}"
            if score.faults
            else ""
        )
    )


def _keep_records(folder: Path, task: Task, block: Match) -> None:
    pairing, teams = task.pairing, len(task.pairing.rules.teams)
    field = list(itertools.islice(itertools.cycle(pairing.field.teams), teams - 1))
    names = ["+".join(team) for team in (pairing.bot.teams[0], *field)]
    for number, history in enumerate(block.histories, task.block * pairing.size * teams):
        if not block.faults.ravel()[number % (pairing.size * teams)]:
            seated = [names[(team - number) % teams] for team in range(teams)]
            notes = {"bots": seated} if pairing.condition == "team" else {}
            keep_numbered(folder, pairing.seed, number + 1, history, **notes)


@with_rule_flags
def evaluate(
    bot: Annotated[str, typer.Argument(help="A name, a policy file, module:Class or an address.")],
    field: Annotated[
        str | None, typer.Argument(help="The other teams' bot, or one each: B,C.")
    ] = None,
    *,
    games: Games = None,
    deals: Deals = None,
    suite: Annotated[bool, typer.Option("--suite", help="Play version 1 of the suite.")] = False,
    adhoc: Annotated[bool, typer.Option("--adhoc", help="Give BOT one seat, not a team.")] = False,
    stop_early: StopEarly = False,
    records: Annotated[Path | None, typer.Option(help="A folder for the games' records.")] = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
    options: dict[str, Any],
) -> None:
    """Score one team of BOT against teams of FIELD, each deal once with BOT on each team."""
    if suite and (field or options or seed or adhoc or stop_early or records):
        raise ZombiError("the suite fixes its opponents, rules and seeds: give only BOT --suite")
    if suite:
        counts = [count_deals(games, deals, rules, fixed.DEALS) for rules in fixed.TABLES]
        entry = enter_team(bot, fixed.TABLES)
        pairings = [each for group in fixed.pairings_for(entry, counts).values() for each in group]
    elif field is None:
        raise ZombiError("name a second bot, as in: zombi eval bloc random; or add --suite")
    else:
        rules = make_rules(**options)
        match = (
            enter_team(bot, [rules]),
            enter(field, [rules]),
            rules,
            count_deals(games, deals, rules),
        )
        condition: Condition = "adhoc" if adhoc else "team"
        pairings = [Pairing(*match, seed, condition, stop_early=stop_early, keep=bool(records))]
    with asking_models(pairings, workers, records) as workers:
        if records:
            claim_folder(records, seed)
        keep = functools.partial(_keep_records, records) if records else None
        with Schedule(Journal(), workers, move_seconds, keep) as schedule:
            if suite:
                figures = fixed.play_suite(entry, counts, schedule)
                text = fixed.suite_table(figures)
            else:
                figures, text = _play_one(pairings[0], schedule)
            if usage := usage_of(pairings, schedule):
                figures["usage"] = [each.model_dump() for each in usage]
                text = "\n".join([text, *wording.usage_lines(usage)])
    print(json.dumps(figures) if as_json else text)
    if faults := [Forfeits(**each) for each in figures["faults"]]:
        raise BotError("\n".join(["the score includes forfeits.", *wording.fault_lines(faults)]))
