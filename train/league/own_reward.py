"""A user's reward, in place of the game's score."""

import numpy as np

from zombi_env.agents.loading import find_class
from zombi_env.arrays import Bytes, Floats
from zombi_env.core.games import Core
from zombi_env.errors import ZombiError
from zombi_env.layout import named


class OwnReward:
    """Calls `function(before, after, scores)` for each step of a core's games."""

    def __init__(self, spec: str, core: Core) -> None:
        self._spec, self._function, self._core = spec, find_class(spec), core

    def of_step(self, before: Bytes) -> Floats:
        """Return each seat's reward for the step just taken, given the states before it."""
        core = self._core
        try:
            given = self._function(named(before), named(core.states()), core.rewards.copy())
            rewards = np.ascontiguousarray(given, np.float32)
        except Exception as error:
            detail = " ".join(f"{type(error).__name__}: {error!s:.200}".split())
            raise ZombiError(f"the reward {self._spec} raised {detail}") from error
        if rewards.shape == core.rewards.shape and np.isfinite(rewards).all():
            return rewards.copy()  # the user's own array may be read-only
        found = (
            "NaN or infinity" if rewards.shape == core.rewards.shape else f"shape {rewards.shape}"
        )
        raise ZombiError(
            f"the reward {self._spec} gave {'None' if given is None else found}, and finite "
            f"numbers of shape {core.rewards.shape}, games by seats, are wanted"
        )
