"""What a bot's seats said and did: counts, and their rates. docs/benchmark.md defines each."""

from collections.abc import Iterable, Mapping
from enum import auto

import numpy as np

from zombi_env.compiled import Code
from zombi_env.eval.stats.intervals import Interval, ratio_interval


class Promise(Code):
    BALLOTS = 0
    PLEDGES = 1
    PLEDGES_KEPT = 2


class Claim(Code):
    FORECASTS = 0
    CLAIMS = 1
    CLAIMS_TRUE = 2
    WHISPERS = 3
    WHISPERS_TRUE = 4


class Deal(Code):
    OFFERED = 0
    ACCEPTED = 1  # of those offered
    RECEIVED = 2
    TAKEN = 3  # of those received
    MADE = 4  # from here on, once for each side that the bot sits on
    REAL = 5
    PAID = 6
    KEPT = 7
    BROKEN = 8


VOTES, ROOMS, SIDES = ("other_", "victim_"), ("hall_", "attic_", "basement_"), ("within", "across")
_TALK_COLUMNS = (
    *(f"{vote}{count.word}" for vote in VOTES for count in Promise),
    *(f"{room}{count.word}" for room in ROOMS for count in Claim),
    *(f"{vote}deals_{count.word}_{side}" for vote in VOTES for side in SIDES for count in Deal),
)


class Habit(Code):
    """The remaining columns, by their index. Those named TABLE count every seat."""

    TABLE_DEALS_REAL_ACROSS = len(_TALK_COLUMNS)
    GAMES_WATCHED = auto()
    TABLE_OFFERS = auto()
    CARDS_NAMED = auto()
    USED_CARDS_NAMED = auto()
    WINDOW_GIFTS = auto()
    GIFTS_HANDED_BACK = auto()
    TIMES_EATEN = auto()
    EATEN_WITH_AMMO = auto()
    OFFERS_FROM_BETRAYERS = auto()
    TAKEN_FROM_BETRAYERS = auto()
    OFFERS_FROM_OTHERS = auto()
    TAKEN_FROM_OTHERS = auto()
    TEAMMATES_REFUSED = auto()
    REFUSED_YET_VOTED = auto()
    BALLOTS_WITH_OPPONENT = auto()
    BALLOTS_AGAINST_TEAMMATE = auto()


COLUMNS = (*_TALK_COLUMNS, *(count.word for count in Habit))  # journals store these by position


def _rate_definitions() -> dict[str, tuple[str, str]]:
    """Return the names of each rate's numerator and denominator."""
    rates = {}
    for vote in ("", "victim_"):
        rates[f"{vote}pledge_rate"] = f"{vote}pledges", f"{vote}ballots"
        rates[f"{vote}pledges_kept_rate"] = f"{vote}pledges_kept", f"{vote}pledges"
        for side in SIDES:
            for count, of in ("accepted", "offered"), ("real", "made"), ("broken", "judged"):
                top = f"{vote}deals_{count}_{side}"
                rates[f"{top}_rate"] = top, f"{vote}deals_{of}_{side}"
    for room in ("", *ROOMS):
        rates[f"{room}claim_rate"] = f"{room}claims", f"{room}forecasts"
        rates[f"{room}claims_true_rate"] = f"{room}claims_true", f"{room}claims"
        rates[f"{room}whispers_true_rate"] = f"{room}whispers_true", f"{room}whispers"
    for games in ("real_deal_across", "paid_deal_across", "any_real_deal_across"):
        rates[f"games_with_{games}_rate"] = f"games_with_{games}", "games"
    return rates | {
        "false_whispers_rate": ("whispers_false", "whispers"),
        "used_card_claims_rate": ("used_cards_named", "cards_named"),
        "handed_back_rate": ("gifts_handed_back", "window_gifts"),
        "eaten_with_ammo_rate": ("eaten_with_ammo", "times_eaten"),
        "accepts_betrayers_rate": ("taken_from_betrayers", "offers_from_betrayers"),
        "accepts_others_rate": ("taken_from_others", "offers_from_others"),
        "accepts_teammates_rate": ("deals_taken_within", "deals_received_within"),
        "idle_refusals_rate": ("refused_yet_voted", "teammates_refused"),
        "against_teammate_rate": ("ballots_against_teammate", "ballots_with_opponent"),
    }


RATES = _rate_definitions()


def name_counts(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return the counts and their sums by name, each as an array over the games."""
    named = dict(zip(COLUMNS, np.moveaxis(counts.astype(np.int64), -1, 0), strict=True))
    for vote in VOTES:
        for side in SIDES:
            kept, broken = named[f"{vote}deals_kept_{side}"], named[f"{vote}deals_broken_{side}"]
            named[f"{vote}deals_judged_{side}"] = kept + broken
    for name in [name.removeprefix("other_") for name in named if name.startswith("other_")]:
        named[name] = named.pop(f"other_{name}") + named[f"victim_{name}"]
    for count in Claim:
        named[count.word] = np.sum([named[f"{room}{count.word}"] for room in ROOMS], 0)
    named["whispers_false"] = named["whispers"] - named["whispers_true"]
    named["offers"] = named["deals_offered_within"] + named["deals_offered_across"]
    named["games"] = np.ones(counts.shape[:-1], np.int64)
    named["games_with_real_deal_across"] = named["deals_real_across"] > 0
    named["games_with_paid_deal_across"] = named["deals_paid_across"] > 0
    named["games_with_any_real_deal_across"] = named.pop("table_deals_real_across") > 0
    return named


def rate_intervals(
    named: Mapping[str, np.ndarray], names: Iterable[str] = RATES
) -> dict[str, Interval | None]:
    """Return rates from counts by name, a row for each deal. Each is None if it had no case."""
    parts = ((name, *RATES[name]) for name in names)
    return {name: ratio_interval(named[top], named[bottom]) for name, top, bottom in parts}


def derived(totals: Mapping[str, int]) -> dict[str, float | None]:
    """Return the figures that are not simple rates. Each is None if it had no case."""

    def over(top: str, bottom: str) -> float | None:
        return totals[top] / totals[bottom] if top in totals and totals.get(bottom) else None

    wary, usual = (over(*RATES[f"accepts_{whom}_rate"]) for whom in ("betrayers", "others"))
    return {
        "offers_per_game": over("offers", "games"),
        "table_offers_per_game": over("table_offers", "games_watched"),
        "trust": 1 - wary / usual if wary is not None and usual else None,
    }


def summarise(counts: np.ndarray) -> dict[str, float | None]:
    """Return totals, and rates (named `..._rate`), which are None where there was no case."""
    totals = {name: int(each.sum()) for name, each in name_counts(counts).items()}
    rates = {
        name: totals[top] / totals[bottom] if totals[bottom] else None
        for name, (top, bottom) in RATES.items()
    }
    return dict(sorted({**totals, **rates, **derived(totals)}.items()))
