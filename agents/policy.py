"""What all trained policies share: from a network's logits to chances and actions."""

import abc
import functools
import math
from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import ThreadpoolController

from zombi_env.agents.bot import ACTIONS, BatchBot
from zombi_env.engine.board import has
from zombi_env.engine.jit import entry
from zombi_env.engine.memory import Bytes, Floats, Ints
from zombi_env.engine.primitives import lowest_bit
from zombi_env.engine.state import as_sight

Weights = dict[str, Floats]
_blas = functools.cache(lambda: ThreadpoolController().select(user_api="blas"))


def one_blas_thread() -> AbstractContextManager[object]:
    """Our products are too small to share, and with a core busy sharing is 100 times slower."""
    limit: AbstractContextManager[object] = _blas().limit(limits=1)
    return limit


@entry
def _soften(sights: Bytes, logits: Floats, chances: Floats) -> None:
    for index in range(len(sights)):
        legal, width = as_sight(sights[index]).legal, logits.shape[1]
        top, total = -math.inf, 0.0
        for action in range(width):
            if has(legal, action):
                top = max(top, logits[index, action])
        for action in range(width):
            if has(legal, action):
                chances[index, action] = math.exp(logits[index, action] - top)
                total += chances[index, action]
        for action in range(width):
            chances[index, action] = chances[index, action] / total if total > 0 else 0
        if not total > 0:  # house rules left only actions that the network does not have
            chances[index, lowest_bit(legal)] = 1


@entry
def _draw(chances: Floats, luck: Ints, actions: Ints) -> None:
    for index in range(len(chances)):
        left = (luck[index] >> 10) / 2.0**53
        for action in range(chances.shape[1]):
            if chances[index, action] > 0 and left >= 0:
                actions[index] = action
                left -= chances[index, action]


def soften(sights: Bytes, logits: Floats) -> Floats:
    """The softmax over each sight's legal actions."""
    chances = np.zeros((len(sights), ACTIONS), np.float32)
    _soften(sights, np.ascontiguousarray(logits, np.float32), chances)
    return chances


def draw(chances: Floats, luck: Ints) -> Ints:
    actions = np.empty(len(chances), np.int64)
    _draw(chances, luck, actions)
    return actions


class Policy(BatchBot):
    """A network run by NumPy."""

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        """Raises ValueError or KeyError if the weights do not fit the network."""
        super().__init__(seed)
        self._weights = weights

    @abc.abstractmethod
    def _logits(self, sights: Bytes) -> Floats:
        """A row for each sight, at most ACTIONS wide."""

    def _chances(self, sights: Bytes) -> Floats:
        with one_blas_thread():
            return soften(sights, self._logits(sights))

    def _choose(self, sights: Bytes, luck: Ints) -> Ints:
        return draw(self._chances(sights), luck)
