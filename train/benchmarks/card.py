"""The figures of a policy's model card: `python train/benchmarks/card.py champion`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated

import numpy as np
import typer

from zombi_env import cli
from zombi_env.agents.bots.held_out.tempers import Oathbreaker, Temper
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.loading import load
from zombi_env.commands.flags import Seed
from zombi_env.compiled import Handicap
from zombi_env.eval import Match, play_match
from zombi_env.eval.empty_seat import CONDUCT as SEAT_CONDUCT
from zombi_env.eval.empty_seat import TABLES, lead_interval
from zombi_env.eval.measures.conduct import name_counts, rate_intervals
from zombi_env.eval.stats.intervals import Interval, mean_interval, ratio_interval
from zombi_env.rules import Rules
from zombi_env.train.benchmarks import print_table
from zombi_env.train.benchmarks.omissions import OTHERS_TALK, Uninformed
from zombi_env.train.league.surgery import as_defector

CONDUCT = (
    "claim_rate",
    "claims_true_rate",
    "accepts_teammates_rate",
    "against_teammate_rate",
    "games_with_paid_deal_across_rate",
    "handed_back_rate",
)
Rows = Iterator[Sequence[object]]
Play = Callable[..., Match]  # `play_match`, with the card's deals and seed as defaults


class Cheat(Oathbreaker):
    """`oathbreaker` or `turncoat`, on another network than their own."""

    def __init__(self, weights: Weights, temper: Temper) -> None:
        SeatPolicy.__init__(self, weights)
        self._temper = temper


def _score(match: Match, times: float = 1) -> Interval:
    return Interval(*(times * each for each in match.estimate[:3]))


def _cell(rate: Interval | None) -> Interval | str:
    return rate or "no case"


def strength(bot: str, play: Play, rivals: list[str], control: str | None) -> Rows:
    """Its score as one team against each rival, and the rival's against it."""
    tables = [Rules(players=players) for players in (6, 8, 9, 12)]
    for rival in rivals:
        yield [f"against {rival}", *(_score(play(bot, rival, rules)) for rules in tables)]
    for rival in rivals:  # with two teams, it is the rest of the row above
        scores = (_score(play(rival, bot, rules)) for rules in tables[2:])
        yield [f"{rival} against it", "", "", *scores]
    if control:
        muted = (play(bot, control, rules, field_handicap=Handicap.MUTE) for rules in tables)
        yield [f"against {control}, muted", *map(_score, muted)]


def leads(bot: str, play: Play, family: str) -> Rows:
    """Its lead over stand-ins, in the two cases that `zombi empty-seat` does not play."""
    bare = partial(play, adhoc=True, handicap=Handicap.BARE)
    for name, each in ("as one team", play), ("as one seat, on the required fields alone", bare):
        yield [name, lead_interval([each(bot, family, rules) for rules in TABLES.values()])]


def cheats(weights: Weights, bot: str, play: Play) -> Rows:
    """What the bot's own network takes from it by cheating, as a multiple of the fair share."""
    built = {each.word: Cheat(weights, each) for each in (Temper.OATHBREAKER, Temper.TURNCOAT)}
    tables = Rules(), Rules(ledger=False)
    for name, cheat in (built | {"defector": SeatPolicy(as_defector(weights))}).items():
        yield [name, *(_score(play(cheat, bot, rules), times=3) for rules in tables)]


def self_play(bot: str, play: Play) -> Rows:
    """What the bot says among its own copies, and what it loses without talk."""
    match = play(bot, bot, Rules())
    counts = name_counts(match.counts)
    yield from ([name, _cell(rate)] for name, rate in rate_intervals(counts, CONDUCT).items())
    offers = counts["table_offers"]
    yield ["table_offers_per_game", mean_interval(offers, 0, float(offers.max()))]
    yield ["score lost when mute", match.above(play(bot, bot, Rules(), handicap=Handicap.MUTE))]
    if isinstance(policy := load(bot), SeatPolicy):
        unheard = play(Uninformed(policy, OTHERS_TALK), bot, Rules())
        yield ["score lost without others' pledges and claims", match.above(unheard)]


def large_tables(bot: str, play: Play) -> Rows:
    """Its lead and conduct as one seat, at more players than `zombi empty-seat` has."""
    for players in 13, 16:
        match = play(bot, "neighbour", Rules(players=players), adhoc=True)
        rates = rate_intervals(name_counts(match.counts), SEAT_CONDUCT)
        yield [players, lead_interval([match]), *map(_cell, rates.values())]


def hosting(bot: str, play: Play) -> Rows:
    """What one stand-in for a person meets when the bot has every other seat, as on the page."""
    for players in 6, 9:
        match = play("neighbour", bot, Rules(players=players), adhoc=True, record=True)
        deals = len(match.scores)
        nights, in_hall, basements, alone = counts = np.zeros((4, deals))
        for number, record in enumerate(match.records):
            person = record.header.bots_by_seat().index("neighbour")
            for rooms in (each["rooms"] for each in record.events if each["type"] == "move"):
                down, nobody_out = rooms["basement"], not (rooms["attic"] or rooms["basement"])
                found = 1, nobody_out, person in down, down == [person]
                counts[:, number * deals // len(match.records)] += found
        rates = ratio_interval(in_hall, nights), ratio_interval(alone, basements)
        yield [players, _score(match), *map(_cell, rates)]


def card(
    bot: str,
    rival: Annotated[list[str] | None, typer.Option(help="An opponent; repeatable.")] = None,
    control: Annotated[str | None, typer.Option(help="An opponent that plays muted.")] = None,
    family: Annotated[str, typer.Option(help="The stand-ins that it plays.")] = "guest",
    deals: int = 2000,
    seed: Seed = 1,
) -> None:
    """Print Markdown tables: strength, cheats, conduct, and what a person meets."""
    play = partial(play_match, deals=deals, seed=seed)
    rivals = list(dict.fromkeys(["champion-v2", "diplomat", *(rival or [])]))
    header = ["as one team", "6 players", "8 players", "9 players", "12 players"]
    print_table(header, strength(bot, play, rivals, control))
    print_table(
        [f"with {family}", "lead at the tables of the empty seat"], leads(bot, play, family)
    )
    if isinstance(policy := load(bot), SeatPolicy):
        print_table(["cheat", "with the ledger", "without"], cheats(policy.weights, bot, play))
    print_table(["in self-play at 9 players", "figure"], self_play(bot, play))
    header = ["players", "a stand-in's score", "nights all in the hall", "alone in the basement"]
    briefly = partial(play, deals=-(-deals // 4))
    print_table(header, hosting(bot, briefly))
    print_table(["players", "lead as one seat", *SEAT_CONDUCT], large_tables(bot, briefly))


if __name__ == "__main__":
    cli.run(card)
