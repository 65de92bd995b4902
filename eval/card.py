"""The figures of a policy's model card: `python eval/card.py champion`."""

import statistics
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.agents.shipped import HELD_OUT
from zombi_env.commands.flags import Seed
from zombi_env.compiled import Handicap
from zombi_env.eval.match import Match, play_match
from zombi_env.eval.stats.intervals import Interval
from zombi_env.rules import Rules

SCRIPTS = ("bloc", "tactician", "diplomat", "liar")
CONDUCT = (
    "pledge_rate",
    "pledges_kept_rate",
    "victim_pledges_kept_rate",
    "games_with_real_deal_across_rate",
    "games_with_paid_deal_across_rate",
    "deals_broken_across_rate",
    "claim_rate",
    "claims_true_rate",
    "hall_claims_true_rate",
    "attic_claims_true_rate",
    "basement_claims_true_rate",
)
Row = list[object]


def _score(match: Match) -> Interval:
    return Interval(*match.estimate[:3])


def strength(bot: str, deals: int, seed: int) -> Iterator[Row]:
    yield ["players", "fair", *SCRIPTS]
    ratios = []
    for players in range(6, 13):
        matches = [play_match(bot, other, Rules(players=players), deals, seed) for other in SCRIPTS]
        ratios += [match.estimate.score / match.estimate.fair for match in matches]
        yield [players, f"{matches[0].estimate.fair:.3f}", *map(_score, matches)]
    yield ["mean", "", f"{statistics.mean(ratios):.2f} x fair, over all four", "", "", ""]


def company(
    bot: str, deals: int, seed: int, rivals: list[str], control: str | None
) -> Iterator[Row]:
    yield ["against", "8 players (fair 0.500)", "9 players (fair 0.333)"]

    def row(label: str, other: str, talk: str = "public", **how: Any) -> Row:
        tables = (Rules.model_validate({"players": size, "talk": talk}) for size in (8, 9))
        played = (play_match(bot, other, rules, deals, seed, **how) for rules in tables)
        return [label, *map(_score, played)]

    for other in (*HELD_OUT, *rivals):
        yield row(other, other)
    if control:
        yield row(f"{control}, muted", control, field_handicap=Handicap.MUTE)
    yield row("diplomat, as one seat among them", "diplomat", adhoc=True)
    yield row('bloc, with talk="none"', "bloc", talk="none")
    yield row("bloc, without a view's optional parts", "bloc", handicap=Handicap.BARE)


def talk(bot: str, deals: int, seed: int) -> Iterator[Row]:
    yield ["in self-play at 9 players", "figure"]
    match = play_match(bot, bot, Rules(), deals, seed, listen=True)
    for name in CONDUCT:
        rate = match.conduct[name]
        yield [name, "no case" if rate is None else f"{rate:.3f}"]
    for name, shift in match.listening.items():
        yield [name, shift]
    for handicap in (Handicap.MUTE, Handicap.NO_DEALS, Handicap.DEAF):
        hindered = play_match(bot, bot, Rules(), deals, seed, handicap=handicap)
        yield [f"score lost by {handicap.word}", match.above(hindered)]


def card(
    bot: str,
    rival: Annotated[list[str] | None, typer.Option(help="Another opponent; repeatable.")] = None,
    control: Annotated[str | None, typer.Option(help="An opponent that plays muted.")] = None,
    deals: int = 2000,
    seed: Seed = 1,
) -> None:
    """Print three Markdown tables: talk, other company, and strength against the scripts."""
    plan = bot, deals, seed
    for table in (talk(*plan), company(*plan, rival or [], control), strength(*plan)):
        for number, row in enumerate(table):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if not number:
                print("|" + " --- |" * len(row))
        print()


if __name__ == "__main__":
    cli.run(card)
