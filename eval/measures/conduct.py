"""What a bot's seats said and did, counted from each game's log. docs/benchmark.md defines it."""

from collections.abc import Mapping

import numpy as np

from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    MAX_PLAYERS,
    NONE,
    Code,
    Log,
    LogEntry,
    State,
    Terms,
    Vote,
    as_state,
    card_room,
    entry,
    has,
    lowest_bit,
    rule,
)
from zombi_env.eval.measures.company import MEMORY_BYTES, Habit, as_memory, count_habits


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
COLUMNS = (
    *(f"{vote}{count.word}" for vote in VOTES for count in Promise),
    *(f"{room}{count.word}" for room in ROOMS for count in Claim),
    *(f"{vote}deals_{count.word}_{side}" for vote in VOTES for side in SIDES for count in Deal),
    "table_deals_real_across",
    *(count.word for count in Habit),  # journals store these by position
)
PROMISES, CLAIMS, DEALS = len(Promise), len(Claim), len(Deal)
FIRST_CLAIM = len(VOTES) * PROMISES
FIRST_DEAL = FIRST_CLAIM + len(ROOMS) * CLAIMS
FIRST_HABIT = len(COLUMNS) - len(Habit)
AT_THE_TABLE = FIRST_HABIT - 1


@rule
def deal_columns(game: State, seat: int, other: int, vote: int) -> int:
    """Return the first of the columns that count such a deal: by kind of vote, and by side."""
    across = game.board.seats[seat].team != game.board.seats[other].team
    return FIRST_DEAL + DEALS * ((2 if vote == Vote.VICTIM else 0) + (1 if across else 0))


@rule
def count_offer(
    game: State, offer: LogEntry, answer: LogEntry, mine: int, partners: Ints, counts: Ints
) -> None:
    speaker, listener, accepted = offer.seat, offer.a, answer.b
    at = deal_columns(game, speaker, listener, answer.c)
    spoke, heard = (mine >> speaker) & 1, (mine >> listener) & 1
    counts[at + Deal.OFFERED] += spoke
    counts[at + Deal.RECEIVED] += heard
    if not accepted:
        return
    partners[speaker] |= 1 << listener
    partners[listener] |= 1 << speaker
    counts[at + Deal.ACCEPTED] += spoke
    counts[at + Deal.TAKEN] += heard
    counts[at + Deal.MADE] += spoke + heard
    if offer.b != Terms.REQUEST:
        counts[at + Deal.PAID] += spoke + heard
    if offer.b != Terms.REQUEST or offer.c:
        counts[at + Deal.REAL] += spoke + heard
        if game.board.seats[speaker].team != game.board.seats[listener].team:
            counts[AT_THE_TABLE] += 1


@rule
def count_ballot(game: State, event: LogEntry, partners: int, counts: Ints) -> None:
    kept, vote, betrayed = event.a, event.b, event.c
    at = PROMISES if vote == Vote.VICTIM else 0
    counts[at + Promise.BALLOTS] += 1
    if kept != NONE:
        counts[at + Promise.PLEDGES] += 1
        counts[at + Promise.PLEDGES_KEPT] += kept
    judged = partners | betrayed
    while judged:
        other = lowest_bit(judged)
        judged &= judged - 1
        at = deal_columns(game, event.seat, other, vote)
        counts[at + (Deal.BROKEN if has(betrayed, other) else Deal.KEPT)] += 1


@rule
def count_claim(game: State, event: LogEntry, counts: Ints) -> None:
    at = FIRST_CLAIM + CLAIMS * card_room(game.forecast)
    counts[at + (Claim.WHISPERS if event.b else Claim.CLAIMS)] += 1
    if event.a == game.forecast:
        counts[at + (Claim.WHISPERS_TRUE if event.b else Claim.CLAIMS_TRUE)] += 1


@entry
def _count_logs(
    games: Bytes, numbers: Ints, mine: Ints, partners: Ints, memories: Bytes, counts: Ints
) -> None:
    """Add what each game's last action logged to that game's row of `counts`."""
    for row in range(len(games)):
        game, index = as_state(games[row]), numbers[row]
        seats = int(mine[index])
        count_habits(game, seats, as_memory(memories[index]), counts[index, FIRST_HABIT:])
        for at in range(game.logged):
            event = game.log[at]
            if event.type == Log.OFFER:
                count_offer(game, event, game.log[at + 1], seats, partners[index], counts[index])
            elif event.type == Log.PROMISES:
                if has(seats, event.seat):
                    count_ballot(game, event, int(partners[index, event.seat]), counts[index])
                partners[index, event.seat] = 0
            elif event.type == Log.FORECAST and has(seats, event.seat):
                counts[index, FIRST_CLAIM + CLAIMS * card_room(event.a) + Claim.FORECASTS] += 1
            elif event.type == Log.CLAIM and has(seats, event.seat):
                count_claim(game, event, counts[index])


class ConductCounter:
    """Counts for the seats marked in `mine`, which has a row for each game."""

    def __init__(self, mine: np.ndarray) -> None:
        self._mine = mine.astype(np.int64) @ (1 << np.arange(mine.shape[1], dtype=np.int64))
        self._partners = np.zeros((len(mine), MAX_PLAYERS), np.int64)
        self._memories = np.zeros((len(mine), MEMORY_BYTES), np.int8)
        self.counts = np.zeros((len(mine), len(COLUMNS)), np.int64)

    def read(self, games: Bytes, numbers: Ints) -> None:
        """Call it once after each step, with each game's row in `mine`."""
        _count_logs(games, numbers, self._mine, self._partners, self._memories, self.counts)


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
    """Totals, and rates (named `..._rate`), which are None where there was no case."""
    totals = {name: int(each.sum()) for name, each in name_counts(counts).items()}
    rates = {
        name: totals[top] / totals[bottom] if totals[bottom] else None
        for name, (top, bottom) in RATES.items()
    }
    return dict(sorted({**totals, **rates, **derived(totals)}.items()))
