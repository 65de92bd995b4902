"""Simulated methods and games whose true figures are known."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import stats

LEVELS = np.linspace(0.2, 0.6, 19)


class Method(NamedTuple):
    spread: float  # between runs, in every scenario at once
    quirks: float  # of one run in one scenario
    skewed: bool = False
    odd_share: float = 0  # of runs that fail, or take off
    odd_factor: float = 0.2
    gain: float = 0

    def runs(self, rng, count):
        """The true means of new runs: runs x scenarios."""
        skill = 1 - rng.exponential(size=(count, 1)) if self.skewed else rng.normal(size=(count, 1))
        quirks = rng.normal(0, self.quirks, (count, len(LEVELS)))
        means = LEVELS + self.gain + self.spread * skill + quirks
        odd = rng.random((count, 1)) < self.odd_share
        return np.clip(np.where(odd, self.odd_factor * means, means), 0.01, 0.99)


WORLDS = {
    "close": Method(0.005, 0.005),
    "usual": Method(0.03, 0.02),
    "far apart": Method(0.1, 0.01),
    "specialists": Method(0.005, 0.08),
    "skewed": Method(0.06, 0.01, skewed=True),
    "failed runs": Method(0.01, 0.01, odd_share=0.2),
    "lucky runs": Method(0.01, 0.01, odd_share=0.15, odd_factor=1.6),
}


def play(rng, means, deals):
    """Runs x scenarios x deals. A deal is three games, and a run meets common luck in half."""
    shape, steps = (3, *means.shape, deals), 2**15
    common = rng.integers(steps, size=(3, 1, *shape[2:]), dtype=np.uint16)
    own = rng.integers(2 * steps, size=shape, dtype=np.uint16)
    luck = (own < steps) * own + (own >= steps) * common
    return (luck < (steps * means[..., None]).astype(np.uint16)).sum(0, np.uint8) / 3


def true_iqm(method):
    return stats.trim_mean(method.runs(np.random.default_rng(0), 40_000), 0.25, None)


def true_improvement(ours, theirs):
    rng = np.random.default_rng(0)
    return (1 + np.sign(ours.runs(rng, 40_000) - theirs.runs(rng, 40_000)).mean()) / 2


def game(bots, worth):
    """The payoffs at every table. A team's score is its share of `worth(its bot, the others)`."""
    payoffs = {}
    for table in itertools.combinations_with_replacement(bots, 3):
        each = np.array([worth(table[at], table[:at] + table[at + 1 :]) for at in range(3)])
        payoffs[table] = each / each.sum()
    return payoffs


def by_strength(bot, others):
    return {"a": 4, "b": 2, "c": 1}[bot[0]]


def in_a_circle(bot, others):
    prey = {"r": "s", "p": "r", "s": "p"}[bot[0]]
    return 1 + 2 * sum(other[0] == prey for other in others)


def at_random(rng, bots, levels=None):
    """A worth for bots named a, b, c and so on. Few `levels` give many ties."""
    shape = (bots,) * 3
    worths = rng.integers(1, levels + 1, shape) if levels else rng.random(shape)
    return lambda bot, others: worths[*(ord(each[0]) - ord("a") for each in (bot, *sorted(others)))]


def play_tables(rng, payoffs, deals):
    """Deals x rotations x teams at each table. Half of all games meet their deal's common luck."""
    common, games = rng.random((deals, 1)), {}
    for table, chances in payoffs.items():
        luck = np.where(rng.random((deals, 3)) < 0.5, common, rng.random((deals, 3)))
        games[table] = np.eye(3)[np.searchsorted(chances.cumsum()[:2], luck)]
    return games
