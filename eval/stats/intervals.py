"""95% intervals over deals. The games of one deal share their luck, so they count as one."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RISK = 0.05


class Interval(NamedTuple):
    """An estimate and the ends of its confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def quantile(risk: float, deals: int) -> float:
    """Student's two-sided quantile for `deals` and the two that `mean_interval` adds.

    `risk` is 1 minus the confidence level. A series in the normal quantile stands in for SciPy,
    which is optional.
    """
    z, freedom = NormalDist().inv_cdf(1 - risk / 2), deals + 1
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _by_deal(values: ArrayLike) -> np.ndarray:
    """The mean of each deal's values. Deals are the first axis."""
    rows = np.asarray(values, np.float64)
    return np.asarray(rows.reshape(len(rows), -1).mean(1))


def mean_interval(
    values: ArrayLike, least: float = 0.0, most: float = 1.0, risk: float = RISK
) -> Interval:
    """The mean of `values`, which have a row for each deal and lie from `least` to `most`.

    Student's interval is taken after adding one deal at each end of that range. Without them
    it would have no width when every deal so far has gone the same way. `risk` is 1 minus the
    confidence level.
    """
    deals = _by_deal(values)
    padded = np.append(deals, [least, most])
    reach = quantile(risk, len(deals)) * padded.std(ddof=1) / math.sqrt(len(padded))
    mean, middle = float(deals.mean()), float(padded.mean())
    low, high = max(middle - float(reach), least), min(middle + float(reach), most)
    return Interval(mean, min(low, mean), max(high, mean))


def difference(first: ArrayLike, second: ArrayLike) -> Interval:
    """The paired difference `first` - `second`. Each has scores of 0 to 1, a row for each deal."""
    return mean_interval(_by_deal(first) - _by_deal(second), -1.0, 1.0)


def ratio_interval(tops: ArrayLike, bottoms: ArrayLike, least: float = 0) -> Interval | None:
    """The rate sum(tops) / sum(bottoms), or None if `bottoms` sum to 0.

    Both have a row of counts for each deal, such as pledges kept and pledges made. The rate lies
    from `least` to 1. The interval is the delta method's, with a deal added at each end.
    """
    top, bottom = (
        np.asarray(each, np.float64).reshape(len(np.asarray(each)), -1).sum(1)
        for each in (tops, bottoms)
    )
    if not bottom.sum():
        return None
    value = float(top.sum() / bottom.sum())
    # The two added deals weigh as much as the deal of a typical case. With skewed counts that is
    # far more than a typical deal, and fewer deals count towards the degrees of freedom.
    usual = (bottom**2).sum() / bottom.sum()
    deals = int(bottom.sum() / usual + 1e-9)
    top, bottom = np.append(top, [least * usual, usual]), np.append(bottom, [usual, usual])
    middle = float(top.sum() / bottom.sum())
    spread = math.sqrt(((top - middle * bottom) ** 2).sum() * len(top) / (len(top) - 1))
    reach = quantile(RISK, deals) * spread / float(bottom.sum())
    low, high = max(middle - reach, least), min(middle + reach, 1)
    return Interval(value, min(low, value), max(high, value))
