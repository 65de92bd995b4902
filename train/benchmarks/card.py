"""The figures of a policy's model card: `python train/benchmarks/card.py champion`."""

import itertools
import statistics
from collections import ChainMap
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import typer

from zombi_env import cli
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.shipped import HELD_OUT
from zombi_env.agents.loading import load
from zombi_env.commands.flags import Seed
from zombi_env.compiled import Handicap
from zombi_env.eval import Match, play_match
from zombi_env.eval.measures.conduct import RATES, name_counts
from zombi_env.eval.stats.intervals import Interval, mean_interval, ratio_interval
from zombi_env.rules import Rules
from zombi_env.train.benchmarks.omissions import Omission, Uninformed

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
FIRST = "champion-v1"
HOUSE_SCRIPTS = (*SCRIPTS, "trusting", "staller", *HELD_OUT)
HOUSE_RULES: dict[str, dict[str, Any]] = {
    "sealed applications": {"applications": "sealed"},
    "tied re-votes": {"revote": "tied"},
    "no talk": {"talk": "none"},
    "no ledger": {"ledger": False},
}
TERSE = "all four, without a view's optional parts"
HOUSE_RULES["all four"] = HOUSE_RULES[TERSE] = dict(ChainMap(*HOUSE_RULES.values()))
Row = list[object]


class Lead(NamedTuple):
    margin: float
    rule: str
    players: int
    script: str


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
        yield [name, _conduct_rate(match, name)]
    for name, shift in match.listening.items():
        yield [name, shift]
    hindered: dict[int, Match] = {}
    for handicap in (Handicap.MUTE, Handicap.NO_DEALS, Handicap.DEAF):
        hindered[handicap] = play_match(bot, bot, Rules(), deals, seed, handicap=handicap)
        yield [f"score lost by {handicap.word}", match.above(hindered[handicap])]
    # A bot that cannot hear may also fall silent, so these two rows leave its own speech alone.
    both = play_match(bot, bot, Rules(), deals, seed, handicap=Handicap.MUTE | Handicap.DEAF)
    yield ["score lost by deaf, when mute too", hindered[Handicap.MUTE].above(both)]
    if isinstance(policy := load(bot), SeatPolicy):
        unheard = play_match(Uninformed(policy, Omission.OTHERS_TALK), bot, Rules(), deals, seed)
        yield ["score lost without others' pledges and claims", match.above(unheard)]


def _conduct_rate(match: Match, name: str) -> Interval | str:
    counts = name_counts(match.counts)
    top, bottom = RATES[name]
    return ratio_interval(counts[top], counts[bottom]) or "no case"


def _wariness(match: Match) -> Interval | str:
    """The rate of accepting betrayers' deals over that of others', with a cautious interval."""
    wary, usual = (_conduct_rate(match, f"accepts_{whom}_rate") for whom in ("betrayers", "others"))
    if isinstance(wary, str) or isinstance(usual, str) or not usual.low:
        return "no case"
    return Interval(wary.value / usual.value, wary.low / usual.high, wary.high / usual.low)


def manners(bot: str, deals: int, seed: int) -> Iterator[Row]:
    yield ["at 9 players, unless it says otherwise", "figure"]

    def played(first: str, field: str, **options: Any) -> Match:
        return play_match(first, field, Rules(**options), deals, seed)

    yield [f"against {FIRST} at 8", _score(played(bot, FIRST, players=8))]
    yield [f"against {FIRST}", _score(played(bot, FIRST))]
    yield [f"{FIRST} against it", _score(played(FIRST, bot))]
    for cheat in ("oathbreaker", "turncoat", "cheat-v1"):
        thrice = (3 * each for each in _score(played(cheat, bot)))
        yield [f"{cheat} against it, times the fair share", Interval(*thrice)]
    cheated = play_match(bot, ["oathbreaker", FIRST], Rules(), deals, seed)
    own = played(bot, bot, talk="whispers", attic_deck="drawn_down")
    yield [f"accepts betrayers over others, beside oathbreaker and {FIRST}", _wariness(cheated)]
    for name in ("false_whispers_rate", "used_card_claims_rate"):
        yield [f"{name}, with whispers and a drawn-down deck", _conduct_rate(own, name)]
    own = played(bot, bot)
    yield ["handed_back_rate", _conduct_rate(own, "handed_back_rate")]
    offers = name_counts(own.counts)["table_offers"]
    yield ["table_offers_per_game", mean_interval(offers, 0, float(offers.max()))]


def _score_vs_newcomers(
    bot: str, rule: str, players: int, deals: int, seed: int, adhoc: bool = False
) -> Interval:
    rules, handicap = Rules(players=players, **HOUSE_RULES[rule]), Handicap.BARE * (rule == TERSE)
    return _score(play_match(bot, "newcomer", rules, deals, seed, handicap=handicap, adhoc=adhoc))


def house(bot: str, deals: int, seed: int, leads: list[Lead]) -> Iterator[Row]:
    """The scripts get a quarter of the deals. Each row adds to `leads`."""
    yield ["rule", "players", "as a team", "best script", "as one seat"]
    for rule, players in itertools.product(HOUSE_RULES, (6, 8, 9)):
        cell = rule, players
        scripts = {s: _score_vs_newcomers(s, *cell, -(-deals // 4), seed) for s in HOUSE_SCRIPTS}
        best = max(scripts, key=scripts.__getitem__)
        team, seat = (_score_vs_newcomers(bot, *cell, deals, seed, one) for one in (False, True))
        leads.append(Lead(team.value - scripts[best].value, *cell, best))
        yield [*cell, team, f"{scripts[best]}, {best}", seat]


def closest(bot: str, deals: int, seed: int, leads: list[Lead]) -> Iterator[Row]:
    """The three smallest leads again, on thrice as many deals of another seed."""
    yield ["closest leads", "players", "as a team", "script"]
    for _, rule, players, script in sorted(leads)[:3]:
        plan = rule, players, 3 * deals, seed + 100
        ours, theirs = (_score_vs_newcomers(each, *plan) for each in (bot, script))
        yield [rule, players, ours, f"{theirs}, {script}"]


def card(
    bot: str,
    rival: Annotated[list[str] | None, typer.Option(help="Another opponent; repeatable.")] = None,
    control: Annotated[str | None, typer.Option(help="An opponent that plays muted.")] = None,
    deals: int = 2000,
    seed: Seed = 1,
) -> None:
    """Print Markdown tables: talk, other company, the scripts, manners, and house rules."""
    plan = bot, deals, seed
    first = talk(*plan), company(*plan, rival or [], control), strength(*plan)
    leads: list[Lead] = []
    for table in (*first, manners(*plan), house(*plan, leads), closest(*plan, leads)):
        for number, row in enumerate(table):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if not number:
                print("|" + " --- |" * len(row))
        print()


if __name__ == "__main__":
    cli.run(card)
