"""`zombi eval`: one bot against another."""

import contextlib
import functools
import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from zombi_env.agents.table.kept_games import RecordFolder
from zombi_env.agents.table.model_run import identify
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import BotError, RulesError
from zombi_env.eval.flags import (
    MOVE_SECONDS,
    Deals,
    Games,
    MoveSeconds,
    StopEarly,
    WorkerCount,
    count_deals,
)
from zombi_env.eval.pairing import Condition, Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.delegates import baselines, delegated_in, in_words
from zombi_env.eval.reports.results import Score
from zombi_env.eval.reports.summary import score_of, usage_of
from zombi_env.eval.runner.entrants import enter, enter_team
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.match_runner import play_all, worker_pool
from zombi_env.rules import make_rules

# The preset. Small tables ask the fewest questions in a game, so a budget buys the most games.
BRIEF_FIELD, BRIEF_RULES, BRIEF_DEALS, BRIEF_REQUESTS = "champion-v2", {"players": 6}, 500, 5000


def _score_in_words(score: Score) -> str:
    who = f"one seat of {score.bot} among" if score.condition == "adhoc" else f"{score.bot} against"
    return (
        f"{who} {score.field} at {score.players} players: {score.score:.3f} "
        f"(95%: {score.low:.3f} to {score.high:.3f}), {wording.verdict(score)} the fair share of "
        f"{score.fair:.3f}; {score.games:,} games on {score.deals:,} deals"
        + ", stopped early" * score.stopped_early
        + f"; with forfeits left out: {wording.cell(score.without_forfeits)}" * bool(score.faults)
    )


def _keep_records(folder: RecordFolder, pairing: Pairing, index: int, chunk: Match) -> None:
    """Write a record of each game of a chunk that was not forfeited."""
    teams = len(pairing.rules.teams)
    for game, history in enumerate(chunk.histories):
        if not chunk.faults.item(game):
            folder.keep(index * pairing.chunk_size * teams + game + 1, history)


@with_rule_flags
def evaluate(
    bot: Annotated[str, typer.Argument(help="A name, a policy file, module:Class or an address.")],
    field: Annotated[
        str | None, typer.Argument(help="The other teams' bot, or one each: B,C.")
    ] = None,
    *,
    preset: Annotated[
        Literal["brief"] | None,
        typer.Option(case_sensitive=False, help="A fixed match for a model, in 5,000 requests."),
    ] = None,
    games: Games = None,
    deals: Deals = None,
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
    if preset:
        if field or games or deals or adhoc or stop_early or options:
            raise RulesError("--preset fixes the field, the rules and the length: leave them out")
        field, deals, options = BRIEF_FIELD, BRIEF_DEALS, BRIEF_RULES
    if not field:
        raise BotError(f"name the other teams' bot too, as in: zombi eval {bot:.80} champion")
    rules = make_rules(**options)
    sides = enter_team(bot, [rules]), enter(field, [rules])
    condition: Condition = "adhoc" if adhoc else "team"
    plan = *sides, rules, count_deals(games, deals, rules), seed, condition
    pairing, keep = Pairing(*plan, stop_early=stop_early, keep=bool(records)), None
    pairing = replace(pairing, most_requests=BRIEF_REQUESTS if preset else 0)
    alone = baselines([pairing]).get(pairing)
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(
            worker_pool([pairing, *filter(None, [alone])], workers, move_seconds)
        )
        if records:
            seated = [identify(side.teams) for side in sides]
            named = [*seated, rules.model_dump(), pairing.deals, condition, stop_early]
            folder = stack.enter_context(RecordFolder(records, seed).claim(named))
            keep = functools.partial(_keep_records, folder)
        journal = stack.enter_context(contextlib.closing(Journal()))
        match = play_all([pairing], journal, pool, "match", keep)[pairing]
        if alone:
            alone = replace(alone, deals=len(match.scores))
            baseline = play_all([alone], journal, pool, "its delegate alone")[alone]
    score, usage = score_of(pairing, match), usage_of([(pairing, match)])
    notes = list(dict.fromkeys(note for side in sides for note in side.notes))
    if alone:
        score.delegated = delegated_in(pairing, match, baseline)
        notes.append(in_words(score.bot, score.delegated))
    if as_json:
        figures = score.model_dump(exclude={"change"})
        figures |= {"seed": seed, "rules": rules.model_dump(), "conduct": match.conduct}
        figures |= {"usage": [each.model_dump() for each in usage]} if usage else {}
        print(json.dumps(figures | {"notes": notes}))
    else:
        print(_score_in_words(score), *wording.usage_lines(usage), *notes, sep="\n")
    if score.faults:
        lines = "the score includes forfeits.", *wording.fault_lines(score.faults)
        raise BotError(" ".join(lines))
