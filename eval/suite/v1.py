"""The fixed suite. A change to anything here, or to an opponent's play, is a new version."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zombi_env.eval.reports import wording
from zombi_env.eval.reports.summary import pool_faults, score_of
from zombi_env.eval.runner.entrants import Entry, enter
from zombi_env.eval.runner.pairing import Pairing
from zombi_env.eval.runner.schedule import Schedule
from zombi_env.eval.stats.ranking import rank
from zombi_env.rules import ENV_NAME, Rules

VERSION = 1
SEED = 4_000_001
DEALS = 1000
TABLES = tuple(Rules(players=players) for players in (6, 8, 9, 10, 12))
GROUPS = {
    "ladder": ("bloc", "tactician", "diplomat", "liar"),
    "held_out": ("hermit", "avenger", "merchant"),
}


def pairings_for(bot: Entry, deals: Sequence[int]) -> dict[str, list[Pairing]]:
    return {
        group: [
            Pairing(bot, field, rules, count, SEED)
            for field in map(enter, names)
            for rules, count in zip(TABLES, deals, strict=True)
        ]
        for group, names in GROUPS.items()
    }


def play_suite(bot: Entry, deals: Sequence[int], schedule: Schedule) -> dict[str, Any]:
    """The suite's figures, with `deals` at each table. Any count but DEALS is unofficial."""
    groups = pairings_for(bot, deals)
    schedule.play([pairing for group in groups.values() for pairing in group], "suite")
    figures: dict[str, Any] = {
        "format": "zombi-suite",
        "version": VERSION,
        "env": ENV_NAME,
        "official": set(deals) == {DEALS},
        "bot": bot.name,
        "digest": bot.digest,
    }
    faults = []
    for group, pairings in groups.items():
        scores, arrays = [], list[np.ndarray]()
        for pairing in pairings:
            match = schedule.match(pairing)
            scores.append(score_of(pairing, match))
            arrays.append(match.scores)
            faults += scores[-1].faults
        figures[group] = {
            "rating": rank({bot.name: arrays})[0].rating._asdict(),
            "matches": [score.model_dump(exclude={"change"}) for score in scores],
        }
    return figures | {"faults": [fault.model_dump() for fault in pool_faults(faults)]}


def suite_table(figures: dict[str, Any]) -> str:
    rows = [
        ["against", *(f"{rules.players} players" for rules in TABLES)],
        ["fair share", *(f"{1 / len(rules.teams):.3f}" for rules in TABLES)],
    ]
    ratings = []
    for group, names in GROUPS.items():
        label = group.replace("_", " ")
        rows.append([f"**{label}**", *[""] * len(TABLES)])
        for name in names:
            mine = [each for each in figures[group]["matches"] if each["field"] == name]
            rows.append([name, *(wording.span(m["score"], m["low"], m["high"]) for m in mine)])
        ratings.append(f"{label} {wording.span(**figures[group]['rating'], digits=2)}")
    size = f"{DEALS:,} deals a cell" if figures["official"] else "UNOFFICIAL: not the suite's deals"
    return (
        f"{figures['bot']} on suite v{VERSION} of {ENV_NAME} ({size}), with 95% intervals\n\n"
        f"{wording.table(rows)}\n\nMean multiple of the fair share: {'; '.join(ratings)}"
    )
