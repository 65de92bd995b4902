"""From a tournament's tables of three teams to deviation ratings. It needs SciPy."""

from collections.abc import Mapping

import numpy as np

from zombi_env.eval.pairing import Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.reports.results import Deviation
from zombi_env.eval.reports.summary import figure
from zombi_env.eval.stats.deviation import rate_tables
from zombi_env.rules import Rules


def deviations(matches: Mapping[Pairing, Match], rules: Rules) -> list[Deviation]:
    """Rate the bots at one table of three teams, from its round robin and its trios of bots."""
    games, clean = {}, {}
    for pairing in matches:
        table = pairing.bot.name, *(pairing.field.parts or (pairing.field.name,) * 2)
        if pairing.rules == rules:
            match, trio = matches[pairing], (table[0], table[1], table[2])
            shared = np.stack([match.scores, *[(1 - match.scores) / 2] * 2], 2)
            games[trio] = match.table if pairing.field.parts else shared
            clean[trio] = np.where(match.faults[:, :, None], np.nan, games[trio])
    ratings = rate_tables(games)
    spoilt = any(np.isnan(scores).any() for scores in clean.values())
    unspoilt = rate_tables(clean) if spoilt else {}
    return [
        Deviation(
            bot=bot,
            players=rules.players,
            rating=figure(rating),
            without_forfeits=figure(unspoilt[bot]) if bot in unspoilt else None,
        )
        for bot, rating in sorted(ratings.items(), key=lambda each: -each[1].value)
    ]
