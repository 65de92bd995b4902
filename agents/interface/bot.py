"""The base class of the shipped bots, which read sights in batches and also answer a view."""

import abc
import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.agents.interface.agent import Agent, Turns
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
CERTAIN = np.eye(ACTIONS, dtype=np.float32)  # row a: action a is certain
_TRIALS = np.random.default_rng(0).integers(2**63, size=64)


class SightBot(Agent):
    """A bot that maps an array of sights to actions, so one code serves a view and a batch."""

    pure = fast = True

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(make_seed(seed))

    def seeded(self, seed: int | None) -> Self:
        """Return this bot as if it had just been loaded with that seed. The two share weights."""
        twin = copy.copy(self)
        SightBot.__init__(twin, seed)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy what changes in play, and share the weights."""
        twin = copy.copy(self)
        twin._rng = copy.deepcopy(self._rng, memo)
        return twin

    @abc.abstractmethod
    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """Return a legal action for each sight, all of one table size. Only `keys` are random."""

    def decide(self, turns: Turns) -> Ints:
        """Return a legal action for each of an arena's turns."""
        return self.choose_actions(turns.sights, turns.keys)

    def action_probabilities(self, sights: Bytes) -> Floats:
        """Return the action probabilities, sights x ACTIONS. By default they come from trials."""
        actions = self.choose_actions(sights.repeat(len(_TRIALS), 0), np.tile(_TRIALS, len(sights)))
        return np.asarray(CERTAIN[actions.reshape(len(sights), -1)].mean(1), np.float32)

    def _sample_actions(self, sights: Bytes) -> Ints:
        """Choose actions with keys from this bot's own generator, outside any arena."""
        return self.choose_actions(sights, self._rng.integers(2**63, size=len(sights)))

    def act(self, view: View) -> Move:
        """Return one of `view.legal_moves`."""
        taken = walk(
            to_sight(view), legal_paths(view), lambda rows: CERTAIN[self._sample_actions(rows)]
        )
        if not taken.any():
            raise BotError(f"{type(self).__name__} chose an action that is not legal")
        return view.legal_moves[taken.argmax()]

    def probabilities(self, view: View) -> list[float]:
        """Return the probability of each of `view.legal_moves`."""
        return self.move_probabilities(view, to_sight(view))

    def move_probabilities(self, view: View, sight: Bytes) -> list[float]:
        """Like `probabilities`, for a caller that has the view's sight already."""
        return [*walk(sight, legal_paths(view), self.action_probabilities).tolist()]

    def act_batch(self, observations: ArrayLike, masks: ArrayLike) -> Ints:
        """Choose an action for each game of a `Batch`.

        Args:
            observations: Shape (games, features).
            masks: Shape (games, actions), 1 where an action is legal.

        Returns:
            Integers of shape (games,). A row with no legal action gets 0.
        """
        observations, masks = check_observations(observations, masks)
        asked = masks.any(1)
        actions = np.full(len(masks), Action.PASS, np.int64)
        if count := int(asked.sum()):
            sights = np.zeros((count, BOARD_BYTES), np.int8)
            read_sights(observations[asked], masks[asked], sights)
            actions[asked] = self._sample_actions(sights)
        return actions
