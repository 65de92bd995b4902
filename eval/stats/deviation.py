"""Deviation ratings (Marris et al. 2025, arXiv 2502.11645) for a symmetric game of three teams.

A bot's rating is what a team gains by switching to it, at the coarse correlated equilibrium that
makes the largest such gains smallest. No rating is above 0, and a copy of a bot changes none.
"""

import itertools
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from zombi_env.eval.stats.intervals import RISK, Interval

Trio: TypeAlias = tuple[str, str, str]
RESAMPLES = 200
_SLACK = 1e-9


def _gains(bots: Sequence[str], payoffs: Mapping[Trio, Sequence[float]]) -> NDArray[np.float64]:
    """For each bot and each table: what a team there gains by becoming that bot."""
    seen: dict[tuple[str, ...], list[float]] = {}
    for table, scores in payoffs.items():
        for at, score in enumerate(scores):
            rest = sorted(table[:at] + table[at + 1 :])
            seen.setdefault((table[at], *rest), []).append(score)
    worth = {key: statistics.fmean(scores) for key, scores in seen.items()}
    tables = list(itertools.combinations_with_replacement(sorted(bots), 3))
    gains = np.zeros((len(bots), len(tables)))
    for (row, bot), (column, table) in itertools.product(enumerate(bots), enumerate(tables)):
        for at in range(3):
            others = table[:at] + table[at + 1 :]
            gains[row, column] += (worth[bot, *others] - worth[table[at], *others]) / 3
    return gains


def deviation_ratings(payoffs: Mapping[Trio, Sequence[float]]) -> dict[str, float]:
    """`payoffs` has the three teams' scores at every table, each table in any one order."""
    bots = sorted({bot for table in payoffs for bot in table})
    gains = _gains(bots, payoffs)
    ratings, free, tables = np.zeros(len(bots)), np.ones(len(bots), np.bool_), gains.shape[1]
    while free.any():
        # The variables are each table's probability, then the largest gain among the unrated.
        found = linprog(
            np.append(np.zeros(tables), 1),
            A_ub=np.column_stack([gains, -1.0 * free]),
            b_ub=np.where(free, 0, ratings + _SLACK),
            A_eq=[[1] * tables + [0]],
            b_eq=[1],
            bounds=[(0, None)] * tables + [(None, None)],
        )
        binding = free & (found.ineqlin.marginals < -_SLACK)
        ratings[binding], free = found.fun, free & ~binding
    return dict(zip(bots, np.minimum(ratings, 0).tolist(), strict=True))


def rate_tables(games: Mapping[Trio, NDArray[np.float64]]) -> dict[str, Interval]:
    """Ratings from deals x rotations x teams for each table, with a bootstrap over the deals.

    NaN marks a game that is left out. Bots are left unrated until no table is without games.
    """
    while empty := [table for table, scores in games.items() if np.isnan(scores).all()]:
        ((worst, _),) = Counter(bot for table in empty for bot in set(table)).most_common(1)
        games = {table: scores for table, scores in games.items() if worst not in table}
    if not games:
        return {}
    sums = {t: (np.nansum(s, 1), (~np.isnan(s)).sum(1)) for t, s in games.items()}

    def rate(weights: NDArray[np.float64]) -> dict[str, float]:
        return deviation_ratings(
            {t: weights[: len(n)] @ s / (weights[: len(n)] @ n) for t, (s, n) in sums.items()}
        )

    deals = max(map(len, games.values()))
    # Rubin's weights are never 0, so a table with few games keeps them all.
    tries = list(map(rate, np.random.default_rng(0).exponential(size=(RESAMPLES, deals))))
    ratings = {}
    for bot, value in rate(np.ones(deals)).items():
        low, high = np.quantile([each[bot] for each in tries], [RISK / 2, 1 - RISK / 2]).tolist()
        ratings[bot] = Interval(value, min(low, value), max(high, value))
    return ratings
