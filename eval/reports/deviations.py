"""From a tournament's tables of three teams to deviation ratings. It needs SciPy."""

from collections.abc import Sequence

import numpy as np

from zombi_env.eval.reports.results import Deviation
from zombi_env.eval.reports.summary import figure
from zombi_env.eval.runner.pairing import Pairing
from zombi_env.eval.runner.schedule import Schedule
from zombi_env.eval.stats.deviation import rate_tables


def deviations(
    pairings: Sequence[Pairing], trios: Sequence[Pairing], schedule: Schedule
) -> list[Deviation]:
    """From the cross-play at each table of three teams, and its tables of three different bots."""
    found = []
    for rules in dict.fromkeys(each.rules for each in pairings if len(each.rules.teams) == 3):
        games, clean = {}, {}
        for pairing in (*pairings, *trios):
            if pairing.rules != rules or pairing.condition != "team":
                continue
            match, others = (
                schedule.match(pairing),
                pairing.field.parts or (pairing.field.name,) * 2,
            )
            shared = np.stack([match.scores, *[(1 - match.scores) / 2] * 2], 2)
            table = pairing.bot.name, others[0], others[1]
            games[table] = match.table if pairing.field.parts else shared
            clean[table] = np.where(match.faults[:, :, None], np.nan, games[table])
        # A bot with an abandoned match has no tables of three.
        bots = {bot for table in games for bot in table} - schedule.unplayable
        games, clean = (
            {t: s for t, s in each.items() if bots >= set(t)} for each in (games, clean)
        )
        ratings = rate_tables(games)
        spoilt = any(np.isnan(scores).any() for scores in clean.values())
        unspoilt = rate_tables(clean) if spoilt else {}
        found += [
            Deviation(
                bot=bot,
                players=rules.players,
                rating=figure(rating),
                without_forfeits=figure(unspoilt[bot]) if bot in unspoilt else None,
            )
            for bot, rating in sorted(ratings.items(), key=lambda each: -each[1].value)
        ]
    return found
