"""What a bot is, and how one that reads sights also answers a view."""

import abc
import copy
from typing import Protocol, Self, TypeGuard, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import BOARD_BYTES, MAX_PLAYERS, Action, action_count, read_sights
from zombi_env.errors import BotError
from zombi_env.layout import check_observations
from zombi_env.move import Move
from zombi_env.rules import make_seed
from zombi_env.views.paths import legal_paths, walk
from zombi_env.views.to_sight import to_sight
from zombi_env.views.view import View

ACTIONS = action_count(MAX_PLAYERS)
_ONLY = np.eye(ACTIONS, dtype=np.float32)  # row a: action a is certain
_TRIALS = np.random.default_rng(0).integers(2**63, size=64)


@runtime_checkable
class Bot(Protocol):
    """All that a bot must have."""

    def act(self, view: View) -> Move:
        """One of `view.legal_moves`."""


class SightBot(abc.ABC):
    """A bot of ours. It decides on an array of sights, so one code serves a view and a batch."""

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(make_seed(seed))

    def seeded(self, seed: int | None) -> Self:
        """This bot as if just loaded with that seed. The two share their weights."""
        twin = copy.copy(self)
        SightBot.__init__(twin, seed)
        return twin

    @abc.abstractmethod
    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """A legal action for each sight of one table size. Its random key is its only chance."""

    def action_probabilities(self, sights: Bytes) -> Floats:
        """Each action's probability in each sight, ACTIONS wide. Here it is estimated by trial."""
        actions = self.choose_actions(sights.repeat(len(_TRIALS), 0), np.tile(_TRIALS, len(sights)))
        return np.asarray(_ONLY[actions.reshape(len(sights), -1)].mean(1), np.float32)

    def _decide(self, sights: Bytes) -> Ints:
        return self.choose_actions(sights, self._rng.integers(2**63, size=len(sights)))

    def act(self, view: View) -> Move:
        """One of `view.legal_moves`."""
        taken = walk(to_sight(view), legal_paths(view), lambda rows: _ONLY[self._decide(rows)])
        if not taken.any():
            raise BotError(f"{type(self).__name__} chose an action that is not legal")
        return view.legal_moves[taken.argmax()]

    def probabilities(self, view: View) -> list[float]:
        """The probability of each of `view.legal_moves`."""
        return self.move_probabilities(view, to_sight(view))

    def move_probabilities(self, view: View, sight: Bytes) -> list[float]:
        """As `probabilities`, for a caller that has the view's sight already."""
        probabilities: list[float] = walk(
            sight, legal_paths(view), self.action_probabilities
        ).tolist()
        return probabilities

    def act_batch(self, observations: ArrayLike, masks: ArrayLike) -> Ints:
        """An action for each row of a `Batch`'s arrays. A row with no legal action gets 0."""
        observations, masks = check_observations(observations, masks)
        asked = masks.any(1)
        actions = np.full(len(masks), Action.PASS, np.int64)
        if count := int(asked.sum()):
            sights = np.zeros((count, BOARD_BYTES), np.int8)
            read_sights(observations[asked], masks[asked], sights)
            actions[asked] = self._decide(sights)
        return actions


def is_ours(bot: object) -> TypeGuard[SightBot]:
    """False too for a user's subclass of a bot of ours, whose own methods must be what plays."""
    return isinstance(bot, SightBot) and all(
        getattr(method, "__module__", "").startswith("zombi_env.")
        for method in (bot.act, bot.act_batch)
    )
