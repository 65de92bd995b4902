"""The figures of a policy's model card: `python train/benchmarks/card.py champion`."""

import statistics
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, starmap
from typing import Annotated, Any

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
from zombi_env.train.benchmarks import print_table
from zombi_env.train.benchmarks.omissions import OTHERS_TALK, Uninformed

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
Rows = Iterator[Sequence[object]]
Play = Callable[..., Match]  # `play_match`, with the card's deals and seed as defaults


def _score(match: Match) -> Interval:
    """Return the match's mean score with its confidence interval."""
    return Interval(*match.estimate[:3])


def _conduct_rate(match: Match, name: str) -> Interval | str:
    """Return one of the conduct's RATES, with its confidence interval."""
    counts, (top, bottom) = name_counts(match.counts), RATES[name]
    return ratio_interval(counts[top], counts[bottom]) or "no case"


def _wariness(match: Match) -> Interval | str:
    """Return the rate of accepting betrayers' deals over that of others', with a wide interval."""
    wary, usual = (_conduct_rate(match, f"accepts_{whom}_rate") for whom in ("betrayers", "others"))
    if isinstance(wary, str) or isinstance(usual, str) or not usual.low:
        return "no case"
    return Interval(wary.value / usual.value, wary.low / usual.high, wary.high / usual.low)


def talk(bot: str, play: Play) -> Rows:
    """What the bot says in self-play, how talk moves it, and what it loses without talk."""
    match = play(bot, bot, Rules(), listen=True)
    yield from ([name, _conduct_rate(match, name)] for name in CONDUCT)
    yield from match.listening.items()
    hindered: dict[int, Match] = {}
    for handicap in (Handicap.MUTE, Handicap.NO_DEALS, Handicap.DEAF):
        hindered[handicap] = play(bot, bot, Rules(), handicap=handicap)
        yield [f"score lost by {handicap.word}", match.above(hindered[handicap])]
    # A bot that cannot hear may also fall silent, so these two rows leave its own speech alone.
    both = play(bot, bot, Rules(), handicap=Handicap.MUTE | Handicap.DEAF)
    yield ["score lost by deaf, when mute too", hindered[Handicap.MUTE].above(both)]
    if isinstance(policy := load(bot), SeatPolicy):
        unheard = play(Uninformed(policy, OTHERS_TALK), bot, Rules())
        yield ["score lost without others' pledges and claims", match.above(unheard)]


def other_opponents(bot: str, play: Play, rivals: list[str], control: str | None) -> Rows:
    """Its scores at 8 and 9 players against held-out bots and rivals, and in harder conditions."""

    def row(label: str, other: str, talk: Any = "public", **how: Any) -> list[object]:
        tables = (Rules(players=players, talk=talk) for players in (8, 9))
        return [label, *(_score(play(bot, other, rules, **how)) for rules in tables)]

    yield from (row(other, other) for other in (*HELD_OUT, *rivals))
    if control:
        yield row(f"{control}, muted", control, field_handicap=Handicap.MUTE)
    yield row("diplomat, as one seat among them", "diplomat", adhoc=True)
    yield row('bloc, with talk="none"', "bloc", talk="none")
    yield row("bloc, without a view's optional parts", "bloc", handicap=Handicap.BARE)


def strength(bot: str, play: Play) -> Rows:
    """Its scores against SCRIPTS at each table size."""
    ratios = []
    for players in range(6, 13):
        matches = [play(bot, other, Rules(players=players)) for other in SCRIPTS]
        ratios += [match.estimate.score / match.estimate.fair for match in matches]
        yield [players, f"{matches[0].estimate.fair:.3f}", *map(_score, matches)]
    yield ["mean", "", f"{statistics.mean(ratios):.2f} x fair, over all four", "", "", ""]


def manners(bot: str, play: Play) -> Rows:
    """How it fares against the first champion and against cheats, and its own bad habits."""
    yield [f"against {FIRST} at 8", _score(play(bot, FIRST, Rules(players=8)))]
    yield [f"against {FIRST}", _score(play(bot, FIRST, Rules()))]
    yield [f"{FIRST} against it", _score(play(FIRST, bot, Rules()))]
    for cheat in ("oathbreaker", "turncoat", "cheat-v1"):
        thrice = (3 * each for each in _score(play(cheat, bot, Rules())))
        yield [f"{cheat} against it, times the fair share", Interval(*thrice)]
    cheated = play(bot, ["oathbreaker", FIRST], Rules())
    yield [f"accepts betrayers over others, beside oathbreaker and {FIRST}", _wariness(cheated)]
    own = play(bot, bot, Rules(talk="whispers", attic_deck="drawn_down"))
    for name in ("false_whispers_rate", "used_card_claims_rate"):
        yield [f"{name}, with whispers and a drawn-down deck", _conduct_rate(own, name)]
    own = play(bot, bot, Rules())
    yield ["handed_back_rate", _conduct_rate(own, "handed_back_rate")]
    offers = name_counts(own.counts)["table_offers"]
    yield ["table_offers_per_game", mean_interval(offers, 0, float(offers.max()))]


def print_house_rules(bot: str, deals: int, seed: int) -> None:
    """Compare the bot with the best script against `newcomer`, then repeat the closest leads."""
    leads = []

    def score(
        bot: str, rule: str, players: int, deals: int, seed: int = seed, **how: Any
    ) -> Interval:
        rules, bare = Rules(players=players, **HOUSE_RULES[rule]), Handicap.BARE * (rule == TERSE)
        return _score(play_match(bot, "newcomer", rules, deals, seed, handicap=bare, **how))

    def comparison_row(rule: str, players: int) -> list[object]:
        scripts = {each: score(each, rule, players, -(-deals // 4)) for each in HOUSE_SCRIPTS}
        best = max(scripts, key=scripts.__getitem__)
        team, seat = (score(bot, rule, players, deals, adhoc=adhoc) for adhoc in (False, True))
        leads.append((team.value - scripts[best].value, rule, players, best))
        return [rule, players, team, f"{scripts[best]}, {best}", seat]

    def repeated_row(_: float, rule: str, players: int, script: str) -> list[object]:
        ours, theirs = (score(each, rule, players, 3 * deals, seed + 100) for each in (bot, script))
        return [rule, players, ours, f"{theirs}, {script}"]

    rows = starmap(comparison_row, product(HOUSE_RULES, (6, 8, 9)))
    print_table(["rule", "players", "as a team", "best script", "as one seat"], rows)
    rows = starmap(repeated_row, sorted(leads)[:3])
    print_table(["closest leads", "players", "as a team", "script"], rows)


def card(
    bot: str,
    rival: Annotated[list[str] | None, typer.Option(help="Another opponent; repeatable.")] = None,
    control: Annotated[str | None, typer.Option(help="An opponent that plays muted.")] = None,
    deals: int = 2000,
    seed: Seed = 1,
) -> None:
    """Print Markdown tables: talk, other opponents, the scripts, manners, and house rules."""
    play = partial(play_match, deals=deals, seed=seed)
    print_table(["in self-play at 9 players", "figure"], talk(bot, play))
    header = ["against", "8 players (fair 0.500)", "9 players (fair 0.333)"]
    print_table(header, other_opponents(bot, play, rival or [], control))
    print_table(["players", "fair", *SCRIPTS], strength(bot, play))
    print_table(["at 9 players, unless it says otherwise", "figure"], manners(bot, play))
    print_house_rules(bot, deals, seed)


if __name__ == "__main__":
    cli.run(card)
