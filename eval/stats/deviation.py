"""Deviation ratings (Marris et al. 2025, arXiv 2502.11645) for a symmetric game of three teams.

A bot's rating is what a team gains by switching to it, at the coarse correlated equilibrium that
makes the largest such gain smallest, then the next largest, and so on. A copy of a bot changes no
rating. None is above 0, and even the best may be below 0: the equilibrium can match teams up so
that every switch to one fixed bot loses.

A table names the bot of each team, in the order of its scores. A line-up is a table in any order.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

from zombi_env.eval.stats.intervals import RISK, Interval, quantile

Trio: TypeAlias = tuple[str, str, str]
Floats: TypeAlias = NDArray[np.float64]
RESAMPLES = 200
_ADDED_DEALS = 2 / 3  # for each team, which makes two in all, as in mean_interval
_BATCH_ENTRIES = 10_000  # of the constraint matrix in one call to the solver
_BINDING = 1e-6  # a smaller dual value may be rounding
# A slack, a method and whether to presolve. Later rounds of the rating leave almost no feasible
# room, and HiGHS then sometimes reports that there is none.
_ATTEMPTS = (
    (0.0, "highs-ds", False),
    (1e-9, "highs-ds", True),
    (1e-7, "highs-ds", False),
    (1e-6, "highs-ipm", True),
    (1e-5, "highs-ds", False),
)


class SolverError(RuntimeError):
    """No setting of the solver could solve a linear program that a rating needs."""


def deviation_ratings(payoffs: Mapping[Trio, Sequence[float]]) -> dict[str, float]:
    """Each bot's rating, from the three teams' mean scores at every table of three bots.

    A table may come in any order, and may repeat a bot. Raises ValueError if a table is missing
    or a score is not finite, and SolverError if the solver fails.
    """
    if not payoffs:
        return {}
    ratings = _ratings(list(payoffs), np.array([list(payoffs.values())], np.float64))
    return dict(zip(_bots(payoffs), ratings[0].tolist(), strict=True))


def rate_tables(games: Mapping[Trio, Floats]) -> dict[str, Interval]:
    """Each bot's rating and 95% interval, from each table's scores: deals x rotations x teams.

    Scores lie from 0 to 1, and NaN marks a game that is left out. Tables share their deals, though
    some may end sooner. Bots are left unrated until no table is without games. Raises SolverError
    if the ratings cannot be found.

    The interval is a bootstrap of deals, made symmetric about the value and widened by Student's
    quantile. A percentile interval would nearly always miss the ratings of bots that are level.
    """
    while empty := [table for table, scores in games.items() if np.isnan(scores).all()]:
        ((worst, _),) = Counter(bot for t in sorted(empty) for bot in _bots([t])).most_common(1)
        games = {table: scores for table, scores in games.items() if worst not in table}
    if not games:
        return {}
    tables = sorted(games)
    means = np.array([[np.nanmean(games[table], (0, 1)) for table in tables]])
    values = _ratings(tables, means)[0]
    resampled = _resample_deals([games[table] for table in tables])
    errors = _ratings(tables, resampled) - values
    widen = quantile(RISK, min(map(len, games.values()))) / NormalDist().inv_cdf(1 - RISK / 2)
    margin = widen * abs(np.quantile(errors, [RISK / 2, 1 - RISK / 2], 0)).max(0)
    # Noise drags down the ratings of level bots, and a bootstrap understates by how much. Bots
    # that are all level have ratings of 0, so the ratings of the noise alone show that drag.
    drag = -widen * np.quantile(_ratings(tables, resampled - resampled.mean(0)), RISK, 0)
    low, high = np.maximum(values - margin, -1), np.minimum(values + np.maximum(margin, drag), 0)
    rows = np.column_stack([values, low, high]).tolist()
    return {bot: Interval(*row) for bot, row in zip(_bots(tables), rows, strict=True)}


def _bots(tables: Iterable[Trio]) -> list[str]:
    """The bots at these tables, in order of name."""
    return sorted({bot for table in tables for bot in table})


def _resample_deals(games: Sequence[Floats]) -> Floats:
    """Mean scores under a Bayesian bootstrap of the shared deals: resamples x tables x teams.

    Its weights are never 0, so a table with few games keeps them all. Each table gets a part of an
    added deal for each team, which that team wins. Without them one deal would leave no doubt.
    """
    rng, means = np.random.default_rng(0), []
    weights = rng.exponential(size=(RESAMPLES, max(map(len, games))))
    for scores in games:
        played, added = weights[:, : len(scores)], rng.gamma(_ADDED_DEALS, size=(RESAMPLES, 3))
        sums, counts = np.nansum(scores, 1), (~np.isnan(scores)).sum(1)
        added *= scores.shape[1]
        means.append((played @ sums + added) / (played @ counts + added.sum(1, keepdims=True)))
    return np.stack(means, 1)


def _ratings(tables: Sequence[Trio], payoffs: Floats) -> Floats:
    """The ratings, samples x bots, from payoffs of samples x tables x teams."""
    size = max(1, _BATCH_ENTRIES // (len(_bots(tables)) * len(tables)))
    batches = np.split(payoffs, range(size, len(payoffs), size))
    return np.concatenate([_rate_in_rounds(_gains(tables, batch)) for batch in batches])


def _gains(tables: Sequence[Trio], payoffs: Floats) -> Floats:
    """What a team gains by switching to each bot, as a mean over the teams of each line-up.

    `payoffs` is samples x tables x teams, and the result is samples x bots x line-ups.
    """
    bots = _bots(tables)
    seated = np.searchsorted(bots, tables)
    # worth[i, j, k] is the score of bot i against bots j and k, in each sample.
    worth, counts = np.zeros((*[len(bots)] * 3, len(payoffs))), np.zeros((*[len(bots)] * 3, 1))
    for order in itertools.permutations(range(3)):
        np.add.at(worth, tuple(seated.T[list(order)]), payoffs[..., order[0]].T)
        np.add.at(counts, tuple(seated.T[list(order)]), 1)
    if not counts.all() or not np.isfinite(worth).all():
        raise ValueError("deviation ratings need finite scores at every table of three bots")
    worth /= counts
    a, b, c = np.transpose(list(itertools.combinations_with_replacement(range(len(bots)), 3)))
    each = [worth[:, j, k] - worth[i, j, k] for i, j, k in ((a, b, c), (b, a, c), (c, a, b))]
    return np.asarray(np.mean(each, 0)).transpose(2, 0, 1)


def _rate_in_rounds(gains: Floats) -> Floats:
    """The ratings, samples x bots, from gains of samples x bots x line-ups.

    Each round makes the largest gain among the unrated bots as small as it can be, and rates the
    bots that hold it there. It rates at least one, so there are at most as many rounds as bots.
    """
    ratings, unrated = np.zeros(gains.shape[:2]), np.ones(gains.shape[:2], np.bool_)
    while (going := unrated.any(1)).any():
        free = unrated[going]
        mix, duals = _minimise_largest_gain(gains[going], free, ratings[going])
        # Limits that this mix really meets keep the next round feasible despite rounding.
        reached = np.einsum("sbl,sl->sb", gains[going], mix)
        ratings[going] = np.where(free, reached, np.maximum(ratings[going], reached))
        duals = np.where(free, duals, -np.inf)
        unrated[going] = free & (duals < np.minimum(duals.max(1, keepdims=True), _BINDING))
    return np.minimum(ratings, 0)


def _minimise_largest_gain(
    gains: Floats, free: NDArray[np.bool_], limits: Floats
) -> tuple[Floats, Floats]:
    """The mix of line-ups that minimises the `free` bots' largest gain, with the rest in `limits`.

    Returns the mix, samples x line-ups, and each bot's dual value, samples x bots. A bot with a
    positive dual has that largest gain in every best mix. The samples are solved as one program,
    because a call to the solver costs more than a small program does.
    """
    samples, bots, lineups = gains.shape

    def diagonal(blocks: Floats) -> sparse.csr_array:
        """One sparse matrix with a block for each sample along its diagonal."""
        at = np.arange(samples + 1)
        return sparse.bsr_array((blocks, at[:-1], at)).tocsr()

    # A sample's variables are each line-up's probability, then the largest gain.
    is_gain = np.tile(np.append(np.zeros(lineups), 1), samples)
    for slack, method, presolve in _ATTEMPTS:
        found = linprog(
            is_gain,
            A_ub=diagonal(np.dstack([gains, -1.0 * free])),
            b_ub=np.where(free, 0, limits + slack).ravel(),
            A_eq=diagonal(1 - is_gain.reshape(samples, 1, -1)),
            b_eq=np.ones(samples),
            bounds=np.column_stack([np.where(is_gain, -np.inf, 0), np.full_like(is_gain, np.inf)]),
            method=method,
            options={"presolve": presolve, "maxiter": 1000 * samples * bots},
        )
        if found.success:
            mix = np.maximum(found.x.reshape(samples, -1)[:, :-1], 0)
            return mix / mix.sum(1, keepdims=True), -found.ineqlin.marginals.reshape(samples, bots)
    if samples == 1:
        raise SolverError(f"the deviation ratings could not be found: {found.message}")
    apart = [_minimise_largest_gain(gains[[s]], free[[s]], limits[[s]]) for s in range(samples)]
    return np.concatenate([mix for mix, _ in apart]), np.concatenate([duals for _, duals in apart])
