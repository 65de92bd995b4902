"""`zombi empty-seat`: what a bot adds as one seat among stand-ins for people."""

import contextlib
import json
from collections.abc import Sequence
from itertools import product
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray
from pydantic import BaseModel

from zombi_env.commands.flags import Json
from zombi_env.compiled import Handicap
from zombi_env.errors import BotError
from zombi_env.eval.flags import DEALS, MOVE_SECONDS, Deals, MoveSeconds, WorkerCount
from zombi_env.eval.measures.conduct import name_counts, rate_intervals
from zombi_env.eval.pairing import Entry, Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.delegates import delegated, in_words
from zombi_env.eval.reports.results import Figure
from zombi_env.eval.reports.summary import figure, pool_faults, score_of, usage_of
from zombi_env.eval.runner.entrants import enter, refuse_line_ups
from zombi_env.eval.runner.journal import Journal
from zombi_env.eval.runner.match_runner import play_all, worker_pool
from zombi_env.eval.stats.intervals import Interval, mean_interval
from zombi_env.rules import make_rules

SEED = 5_000_100
TABLES = {
    f"{players} players, {how}, {'no talk' if talk == 'none' else 'talk'}": make_rules(
        players=players, applications=how, ballots=how, talk=talk
    )
    for players, how, talk in product((6, 8, 9), ("open", "sealed"), ("public", "none"))
}
CONDUCT = (
    "claims_true_rate",
    "claim_rate",
    "accepts_teammates_rate",
    "idle_refusals_rate",
    "against_teammate_rate",
)


class Company(BaseModel):
    """One bot's figures. A lead is its team's score, less what a stand-in in its seat would get."""

    bot: str
    family: str
    deals: int
    habits: bool
    lead: Figure
    tables: dict[str, Figure]
    conduct: dict[str, Figure | None]


def pairings_for(bot: Entry, family: Entry, deals: int, habits: bool) -> list[Pairing]:
    handicaps = 0 if habits else int(Handicap.FORGETFUL), 0
    return [
        Pairing(bot, family, rules, deals, SEED + number, "adhoc", handicaps=handicaps, label=name)
        for number, (name, rules) in enumerate(TABLES.items())
    ]


def leads(matches: Sequence[Match]) -> NDArray[np.float64]:
    """Return each deal's lead: deals x tables. Over a deal's games a stand-in gets a fair share."""
    return np.stack([each.scores.mean(1) - each.estimate.fair for each in matches], 1)


def lead_interval(matches: Sequence[Match]) -> Interval:
    """Return the mean lead over these tables. Their nth deals together are one sample."""
    fair = float(np.mean([each.estimate.fair for each in matches]))
    return mean_interval(leads(matches), -fair, 1 - fair)


def conduct_of(matches: Sequence[Match]) -> dict[str, Interval | None]:
    """Return the CONDUCT rates over the tables with talk, where a scout may claim."""
    talking = (m for m, rules in zip(matches, TABLES.values(), strict=True) if rules.talk != "none")
    counts = name_counts(np.concatenate([each.counts for each in talking], 1))
    return rate_intervals(counts, CONDUCT)


def _company(pairings: Sequence[Pairing], matches: Sequence[Match]) -> Company:
    first, by_table = pairings[0], zip(TABLES, matches, strict=True)
    return Company(
        bot=first.bot.name,
        family=first.field.name,
        deals=first.deals,
        habits=not first.handicaps[0],
        lead=figure(lead_interval(matches)),
        tables={name: figure(lead_interval([match])) for name, match in by_table},
        conduct={name: rate and figure(rate) for name, rate in conduct_of(matches).items()},
    )


def _as_table(found: Sequence[Company]) -> str:
    rows = {name: [each.tables[name] for each in found] for name in TABLES}
    rows |= {"mean": [each.lead for each in found]}
    rates = {name: [each.conduct[name] for each in found] for name in CONDUCT}
    cells = ([name, *map(wording.cell, row)] for name, row in (rows | rates).items())
    table = wording.table([["", *(each.bot for each in found)], *cells])
    heading = f"One seat among {found[0].family}: the score above a stand-in's, and then conduct."
    return f"{heading}\nDeals at each table: {found[0].deals:,}. Intervals are 95%.\n\n{table}"


def empty_seat(
    bots: Annotated[list[str], typer.Argument(help="Names, policy files or module:Class.")],
    *,
    family: Annotated[str, typer.Option(help="The bot in every other seat.")] = "guest",
    deals: Deals = None,
    habits: Annotated[bool, typer.Option(help="Whether the bots' views have `habits`.")] = True,
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
) -> None:
    """Score each bot as one seat among stand-ins for people, at twelve kinds of table."""
    field, *entries = (enter(each, [*TABLES.values()]) for each in (family, *bots))
    refuse_line_ups((field, *entries), "a seat takes one bot")
    entries += [each.baseline for each in entries if each.baseline]
    plans = {each: pairings_for(each, field, deals or DEALS, habits) for each in entries}
    pairings = [each for plan in plans.values() for each in plan]
    with (
        worker_pool(pairings, workers, move_seconds) as pool,
        contextlib.closing(Journal()) as journal,
    ):
        played = dict(play_all(pairings, journal, pool, "empty seat"))
    if faults := pool_faults(f for each in played.items() for f in score_of(*each).faults):
        raise BotError(" ".join(["games were forfeited.", *wording.fault_lines(faults)]))
    found = [_company(plan, [played[each] for each in plan]) for plan in plans.values()]
    lines = [json.dumps(each.model_dump()) for each in found] if as_json else [_as_table(found)]
    print(*lines, sep="\n")
    notes = list(dict.fromkeys(note for each in entries for note in each.notes))
    for entry in (each for each in plans if each.baseline):
        sides = plans[entry], plans[entry.baseline or entry]
        scores = (np.transpose([played[each].scores.mean(1) for each in plan]) for plan in sides)
        notes.append(in_words(entry.name, delegated(entry, *scores)))
    for line in (*wording.usage_lines(usage_of(played.items())), *notes):
        typer.echo(line, err=True)
