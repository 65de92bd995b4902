"""A ranking of bots by their mean score as a multiple of the fair share."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zombi_env.eval.stats.intervals import RISK, Interval, quantile

Scores = NDArray[np.float64]


class Rank(NamedTuple):
    """A bot's rating and its possible places, where 1 is the top."""

    bot: str
    rating: Interval
    best: int  # the range of places that the deals cannot rule out
    worst: int


class _Rating(NamedTuple):
    """A rating with what its interval needs, alone or paired with another bot's."""

    value: float
    errors: Scores  # what each deal adds to the error; matches share their deals
    padding: float  # the variance that mean_interval's two added deals would give
    deals: int
    most: float  # for winning every game


def _rate(matches: Sequence[Scores], length: int) -> _Rating:
    """One bot's rating, with matches weighted equally. `length` is the most deals of any match."""
    value, errors, padding = 0.0, np.zeros(length), 0.0
    for scores in matches:
        deals, weight = scores.mean(1), scores.shape[1] / len(matches)
        mean = float(deals.mean())
        value += weight * mean
        errors[: len(deals)] += weight * (deals - mean) / len(deals)
        padding += (mean**2 + (1 - mean) ** 2) * (weight / len(deals)) ** 2
    most = sum(scores.shape[1] for scores in matches) / len(matches)
    return _Rating(value, errors, padding, min(map(len, matches)), most)


def _reach(errors: Scores, padding: float, deals: int, risk: float) -> float:
    """Half the width of Student's interval, from the fields of a `_Rating` or of a difference."""
    return quantile(risk, deals) * math.sqrt(float((errors**2).sum()) + padding)


def rank(matches: Mapping[str, Sequence[Scores]], risk: float = RISK) -> list[Rank]:
    """The bots, best first, from each one's matches.

    A match is an array of deals x rotations, with a rotation for each team, so its fair share is
    1 / rotations. Matches share their deals, though some may end sooner. Places come from paired
    differences, with Bonferroni's correction of `risk` over a bot's rivals.
    """
    length = max(len(scores) for each in matches.values() for scores in each)
    ratings = {bot: _rate(each, length) for bot, each in matches.items()}
    ranks = []
    for bot, mine in ratings.items():
        above = below = 0
        for other in (rating for name, rating in ratings.items() if name != bot):
            shared = risk / (len(ratings) - 1)
            padding, deals = mine.padding + other.padding, min(mine.deals, other.deals)
            gap = _reach(mine.errors - other.errors, padding, deals, shared)
            above += other.value - mine.value > gap
            below += mine.value - other.value > gap
        reach = _reach(mine.errors, mine.padding, mine.deals, risk)
        low, high = max(mine.value - reach, 0.0), min(mine.value + reach, mine.most)
        rating = Interval(mine.value, low, max(high, mine.value))
        ranks.append(Rank(bot, rating, 1 + above, len(ratings) - below))
    return sorted(ranks, key=lambda each: -each.rating.value)
