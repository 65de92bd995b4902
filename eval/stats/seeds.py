"""Several seeds of one method, after Agarwal et al. 2021 (rliable). Scores are runs x tasks."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from zombi_env.eval.stats.intervals import Interval

RESAMPLES = 2000


def _bootstrap(statistic: Callable[..., Any], samples: Sequence[NDArray[np.float64]]) -> Interval:
    """Each task's runs are resampled apart from the others', which makes it stratified."""
    value = float(statistic(*samples, axis=-1))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", stats.DegenerateDataWarning)
        low, high = stats.bootstrap(
            samples, statistic, n_resamples=RESAMPLES, method="percentile", rng=0, batch=100
        ).confidence_interval
    return Interval(value, min(float(low), value), max(float(high), value))


def interquartile_mean(scores: NDArray[np.float64]) -> Interval:
    def statistic(*tasks: NDArray[np.float64], axis: int) -> Any:
        return stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis)

    return _bootstrap(statistic, list(scores.T))


def improvement(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> Interval:
    """The probability that one of our runs beats one of theirs on a task. A tie counts half."""

    def statistic(*tasks: NDArray[np.float64], axis: int) -> Any:
        pairs = zip(tasks[: len(ours.T)], tasks[len(ours.T) :], strict=True)
        signs = [np.sign(x[..., :, None] - y[..., None, :]).mean((-2, -1)) for x, y in pairs]
        return (1 + np.mean(signs, 0)) / 2

    return _bootstrap(statistic, [*ours.T, *theirs.T])
