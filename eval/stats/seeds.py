"""95% intervals for a method that was trained with several seeds.

The suite's two figures are those of Agarwal et al. 2021 (rliable), but the intervals are not: one
policy gives a run's score in every scenario, so runs are resampled whole.

Its scores are arrays of runs x scenarios x deals, from 0 to 1, with 2 or more runs. Every run plays
the same deals. An interval is for the figure that endless runs and deals would give.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from zombi_env.eval.stats.intervals import RISK, Interval

Floats = NDArray[np.float64]
RUN_RESAMPLES = 1000
DEAL_RESAMPLES = 200
_BLOCKS = 32
_ADDED_DEALS = 0.25  # at each end; the scenarios of a suite together get several
_TRIM = 0.25
_INFLATION = 1.2  # of a variance by odd runs; with 1, simulated coverage at 10 deals is too low
_TIE = 1e-7  # equal means differ by rounding when their deals come in another order


def interquartile_mean(scores: Floats) -> Interval:
    """The mean of the middle half of all runs' scenario means.

    The margin joins, as a root sum of squares, Student's margin for a bootstrap of whole runs, the
    margin for a bootstrap of deals, and the shift that runs of an unseen kind could cause.
    """
    means, rng = _scenario_means(scores), np.random.default_rng(0)
    runs, scenarios = means.shape
    order = means.argsort(None)
    ranked, cut = means.ravel()[order], int(_TRIM * means.size) / means.size

    def middle_mean(values: Floats, weights: Floats, low: float, high: float) -> Floats:
        """The weighted mean between two quantiles of sorted values, along the last axis."""
        edges = np.clip(weights.cumsum(-1) / weights.sum(-1, keepdims=True), low, high)
        return np.asarray((np.diff(edges, prepend=low) * values).sum(-1) / (high - low))

    even = np.ones(means.size)
    value = float(middle_mean(ranked, even, cut, 1 - cut))
    by_run = middle_mean(ranked, _resample_runs(runs, rng)[:, order // scenarios], cut, 1 - cut)
    redealt = np.sort(_resample_deals(scores).reshape(DEAL_RESAMPLES, -1))
    by_deal = middle_mean(redealt, even, cut, 1 - cut)
    margin = math.hypot(
        _student(runs - 1) * math.sqrt(by_run.var() * runs / (runs - 1)),
        # Taken about the value, so that it counts the bias of trimming noisy means too.
        _student(math.inf) * math.sqrt(np.mean((by_deal - value) ** 2)),
    )
    # Unseen runs at one end are trimmed away, but they move the quartiles along the seen ones.
    seen = 1 - _unseen_share(runs)
    worst = middle_mean(ranked, even, 1 - (1 - _TRIM) / seen, 1 - _TRIM / seen)
    best = middle_mean(ranked, even, _TRIM / seen, (1 - _TRIM) / seen)
    low, high = value - math.hypot(margin, value - worst), value + math.hypot(margin, best - value)
    return Interval(value, max(low, 0.0), min(high, 1.0))


def improvement(ours: Floats, theirs: Floats) -> Interval:
    """The probability that one of our runs beats one of theirs in a scenario. A tie counts half.

    Wilson's interval is taken with Student's quantile and the variance of a bootstrap of whole runs
    and of deals. It is then widened for runs of an unseen kind, and away from 0.5, because noisy
    scores pull the value towards 0.5. The groups differ if the interval excludes 0.5.
    """
    if ours.shape[1:] != theirs.shape[1:]:
        raise ValueError(f"the groups played different deals: {ours.shape} and {theirs.shape}")
    gaps, rng = _scenario_means(ours)[:, None] - _scenario_means(theirs), np.random.default_rng(0)
    wins = _wins(gaps).mean(2)
    value, (n, m) = float(wins.mean()), wins.shape
    by_run = np.array([_variance_of_mean(wins.mean(axis), rng) for axis in (1, 0)])
    mine, other = _resample_deals(ours), _resample_deals(theirs, opponent=True)
    by_deal = np.var([_wins(x[:, None] - y).mean() for x, y in zip(mine, other, strict=True)])
    # Near 0 or 1 a bootstrap sees no variance. There the sample size falls back on Mann and
    # Whitney's, which holds even if a run's scenarios all go the same way.
    prior, fewest = 0.25 / (n + m), 3 * n * m / (n + m + 1)
    size = (value * (1 - value) + prior) / (by_run.sum() + by_deal + prior / fewest)
    parts = by_run + prior / fewest * np.array([m, n]) / (n + m)
    freedom = parts.sum() ** 2 / (parts**2 / [n - 1, m - 1]).sum()  # Welch's
    # Runs of a rare kind may be too few in the sample, which adds variance, or missing from it.
    unseen = _unseen_share(min(n, m))
    size = 1 / (1 / size + (unseen / _student(math.inf)) ** 2)
    low, high = _wilson(value, size, _student(freedom))
    low, high = min(low, value * (1 - unseen)), max(high, value + (1 - value) * unseen)
    # Spearman's correction for attenuation, on the scale of normal scores.
    reliability = _reliability(gaps, mine, other)
    ends = special.ndtr(special.ndtri([low, high]) / math.sqrt(reliability))
    return Interval(value, min(low, float(ends[0])), max(high, float(ends[1])))


def mean_across_seeds(scores: Floats, least: float = 0, most: float = 1) -> Interval:
    """The mean of a table of seeds x seeds, whose diagonal may be NaN, from `least` to `most`.

    The matches of one seed are not independent, so the jackknife leaves out a row and its column
    at a time. It needs 3 seeds or more.
    """
    seeds, value = len(scores), float(np.nanmean(scores))
    left_out = [np.nanmean(np.delete(np.delete(scores, at, 0), at, 1)) for at in range(seeds)]
    margin = _student(seeds - 1) * math.sqrt((seeds - 1) * np.var(left_out))
    return Interval(value, max(value - margin, least), min(value + margin, most))


def _scenario_means(scores: Floats) -> Floats:
    """Each run's mean in each scenario. Raises ValueError for scores that cannot be a group's."""
    if scores.ndim != 3 or len(scores) < 2 or not scores.size:
        raise ValueError(f"scores must be 2 or more runs x scenarios x deals, not {scores.shape}")
    if not (scores.min() >= -_TIE and scores.max() <= 1 + _TIE):
        raise ValueError("scores must lie between 0 and 1")
    return np.asarray(scores.mean(2, np.float64))


def _resample_runs(runs: int, rng: np.random.Generator) -> Floats:
    """How often each run is drawn in each bootstrap resample: resamples x runs."""
    return rng.multinomial(runs, np.full(runs, 1 / runs), RUN_RESAMPLES).astype(np.float64)


def _variance_of_mean(by_run: Floats, rng: np.random.Generator) -> float:
    """The bootstrap variance of the mean of a value for each run, with Bessel's correction."""
    runs = len(by_run)
    return float((_resample_runs(runs, rng) @ by_run / runs).var() * runs / (runs - 1))


def _resample_deals(scores: Floats, opponent: bool = False) -> Floats:
    """Scenario means under a Bayesian bootstrap of the deals: resamples x runs x scenarios.

    Every run and group gets the same weights, as they played the same deals. A part of a won deal
    and of a lost one are added, so that one deal leaves doubt. An `opponent` has those two swapped.
    """
    _, scenarios, deals = scores.shape
    # Deals are independent, so blocks of them give the same variance for far less work.
    starts = np.linspace(0, deals, min(deals, _BLOCKS), endpoint=False, dtype=np.intp)
    sums = np.stack([np.add.reduceat(run, starts, 1, np.float64) for run in scores], 2)
    rng = np.random.default_rng(1)
    weights = rng.exponential(size=(scenarios, DEAL_RESAMPLES, len(starts)))
    won, lost = rng.gamma(_ADDED_DEALS, size=(2, scenarios, DEAL_RESAMPLES, 1))
    total = weights @ np.diff(starts, append=deals)[:, None] + won + lost
    return np.asarray((weights @ sums + (lost if opponent else won)) / total).transpose(1, 2, 0)


def _unseen_share(runs: int) -> float:
    """The share of runs, such as failed ones, that so few seeds could miss: at most a quarter."""
    return min(1 - math.pow(RISK, 1 / runs), _TRIM)


def _wins(gaps: Floats) -> Floats:
    """1 for each gap above 0, 0.5 for a tie, and 0 otherwise."""
    return np.where(abs(gaps) < _TIE, 0.5, gaps > 0)


def _student(freedom: float) -> float:
    """Student's two-sided 95% quantile, exact even at 1 degree of freedom."""
    return float(special.stdtrit(freedom, 1 - RISK / 2))


def _wilson(share: float, size: float, quantile: float) -> tuple[float, float]:
    """The ends of Wilson's interval for a share of `size` independent trials."""
    pull = quantile**2 / size
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def _reliability(gaps: Floats, ours: Floats, theirs: Floats) -> float:
    """A low estimate of the share of the variance of `gaps` that is not the noise of the deals.

    `ours` and `theirs` are the two groups' results from `_resample_deals`.
    """
    x, y = ours - ours.mean(0), theirs - theirs.mean(0)
    noise = (x**2).mean() + (y**2).mean() - 2 * (x.mean(1) * y.mean(1)).mean()
    # Odd runs must not hide that the rest are close, so the variance comes from the densest half
    # of the gaps, which spans 1.349 standard deviations of a normal distribution.
    ranked, half = np.sort(gaps, None), gaps.size // 2
    variance = ((ranked[half:] - ranked[:-half]).min() / 1.349) ** 2 / _INFLATION
    return max(float(1 - noise / max(variance, _TIE**2)), 0.001)
