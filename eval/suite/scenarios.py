"""The suite's scenarios and scores. A change here, or to a co-player's play, is a new version."""

import functools
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from zombi_env.compiled import UNTOLD, Handicap
from zombi_env.eval.measures.conduct import summarise as summarise_conduct
from zombi_env.eval.pairing import Condition, Entry, Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.reports.delegates import delegated, in_words
from zombi_env.eval.reports.results import Delegated, Figure, Forfeits, Usage
from zombi_env.eval.reports.summary import figure, pool_faults, score_of, usage_of, without_forfeits
from zombi_env.eval.runner.entrants import enter
from zombi_env.eval.stats.intervals import mean_interval
from zombi_env.rules import ENV_NAME, Rules

VERSION = 2
SEED = 4_000_100
DEALS = {"full": 500, "small": 10}
_STRANGE_CARDS: dict[str, Any] = {"talk": "whispers", "attic_deck": "drawn_down"}
_HOUSE: dict[str, Any] = {
    "applications": "sealed",
    "revote": "tied",
    "talk": "none",
    "ledger": False,
}


class Scenario(NamedTuple):
    """Frozen co-players that test one thing."""

    field: str
    rules: Rules = Rules()
    condition: Condition = "team"
    handicaps: tuple[int, int] = (0, 0)


PARTS = {
    "strong": {
        "champion-v1": Scenario("champion-v1"),
        "maverick-v1": Scenario("maverick-v1"),
        "stalwart-v1": Scenario("stalwart-v1"),
        "champion-v1 at 8": Scenario("champion-v1", Rules(players=8)),
        "mixed at 12": Scenario("maverick-v1,stalwart-v1", Rules(players=12)),
    },
    "cheats": {
        "trained cheat": Scenario("cheat-v1,champion-v1"),
        "late cheat": Scenario("turncoat"),
        "oathbreaker": Scenario("oathbreaker"),
    },
    "grudges": {
        "sheriffs": Scenario("sheriff"),
        "sheriff and avenger": Scenario("sheriff,avenger"),
    },
    "strangers": {
        "among newcomers": Scenario("newcomer", Rules(**_STRANGE_CARDS), "adhoc"),
        "among silent ones": Scenario("hermit", Rules(players=8), "adhoc"),
        "among clumsy ones": Scenario("klutz", Rules(players=6), "adhoc"),
        "among stalwarts": Scenario("stalwart-v1", Rules(), "adhoc"),
    },
    "house_rules": {
        "sealed applications": Scenario("newcomer", Rules(applications="sealed")),
        "tied re-votes": Scenario("maverick-v1", Rules(revote="tied")),
        "no pledges": Scenario("stalwart-v1", Rules(talk="none")),
        "required fields": Scenario("merchant", handicaps=(Handicap.BARE | UNTOLD, 0)),
        "all house rules at 6": Scenario("newcomer", Rules(players=6, **_HOUSE)),
    },
}
SCENARIOS = {name: scenario for part in PARTS.values() for name, scenario in part.items()}


class Scorecard(BaseModel):
    """One bot's figures. `overall` is the mean of the parts, and a part that of its scenarios."""

    format: Literal["zombi-suite"] = "zombi-suite"
    version: int = VERSION
    env: str = ENV_NAME
    official: bool
    deals: int
    bot: str
    digest: str
    overall: float
    low: float
    high: float
    without_forfeits: Figure | None
    parts: dict[str, Figure]
    scenarios: dict[str, Figure]
    conduct: dict[str, int | float | None]
    faults: list[Forfeits]
    usage: Usage | None
    delegated: Delegated | None = None
    notes: list[str] = []  # what a reader of these figures must know

    @property
    def figure(self) -> Figure:
        return Figure(value=self.overall, low=self.low, high=self.high)

    @property
    def length(self) -> str:
        return f"{self.deals} deals" + ("" if self.official else ", UNOFFICIAL")


def pairings_for(bot: Entry, deals: int) -> dict[str, Pairing]:
    return {
        name: Pairing(
            bot,
            _field(scenario.field),
            scenario.rules,
            deals,
            SEED + number,
            scenario.condition,
            handicaps=scenario.handicaps,
            label=f"{name}, {deals} deals, {bot.digest}",
        )
        for number, (name, scenario) in enumerate(SCENARIOS.items())
    }


def digest_in(label: str) -> str:
    """Return the bot's digest in a label that `pairings_for` gave."""
    return label.rpartition(" deals, ")[2]


_field = functools.cache(enter)


def _parts_by_deal(by_deal: Mapping[str, NDArray[np.float64]]) -> dict[str, NDArray[np.float64]]:
    return {
        part: np.mean([by_deal[name][: min(map(len, by_deal.values()))] for name in names], 0)
        for part, names in PARTS.items()
    }


def _delegated(bot: Entry, deals: int, played: Mapping[Pairing, Match]) -> Delegated | None:
    """Compare a model's overall score with its delegate's, if it has one."""

    def overall(entry: Entry) -> NDArray[np.float64]:
        by_deal = dict(zip(SCENARIOS, deal_scores(entry, deals, played), strict=True))
        return np.transpose([*_parts_by_deal(by_deal).values()])

    return delegated(bot, overall(bot), overall(bot.baseline)) if bot.baseline else None


def _overall_and_parts(
    by_deal: Mapping[str, NDArray[np.float64]],
) -> tuple[Figure, dict[str, Figure]]:
    """Return the overall score and each part's. The nth deals of all scenarios are one sample."""
    parts = _parts_by_deal(by_deal)
    overall = mean_interval(np.mean(list(parts.values()), 0))
    return figure(overall), {part: figure(mean_interval(each)) for part, each in parts.items()}


def deal_scores(bot: Entry, deals: int, played: Mapping[Pairing, Match]) -> NDArray[np.float64]:
    """Return the bot's mean score in each deal: scenarios x deals. Abandoned deals count 0."""
    means = (played[pairing].scores.mean(1) for pairing in pairings_for(bot, deals).values())
    return np.stack([np.pad(each, (0, deals - len(each))) for each in means])


def scorecard(bot: Entry, deals: int, played: Mapping[Pairing, Match]) -> Scorecard:
    pairings = pairings_for(bot, deals)
    matches = {name: played[pairing] for name, pairing in pairings.items()}
    scores = dict(zip(SCENARIOS, deal_scores(bot, deals, played), strict=True))
    overall, parts = _overall_and_parts(scores)
    faults = pool_faults(f for n, m in matches.items() for f in score_of(pairings[n], m).faults)
    unspoilt = None
    if faults and not any(match.faults.all() for match in matches.values()):
        clean = {name: without_forfeits(match).mean(1) for name, match in matches.items()}
        unspoilt, _ = _overall_and_parts(clean)
    counts = np.concatenate([m.counts.reshape(-1, m.counts.shape[2]) for m in matches.values()])
    compared = _delegated(bot, deals, played)
    return Scorecard(
        official=deals == DEALS["full"],
        deals=deals,
        bot=bot.name,
        digest=bot.digest,
        overall=overall.value,
        low=overall.low,
        high=overall.high,
        without_forfeits=unspoilt,
        parts=parts,
        scenarios={name: figure(mean_interval(each)) for name, each in scores.items()},
        conduct=summarise_conduct(counts),
        faults=faults,
        usage=next(iter(usage_of((pairings[n], m) for n, m in matches.items())), None),
        delegated=compared,
        notes=[*bot.notes, *([in_words(bot.name, compared)] if compared else [])],
    )


def fair_share(names: Iterable[str]) -> float:
    return statistics.fmean(1 / len(SCENARIOS[name].rules.teams) for name in names)
