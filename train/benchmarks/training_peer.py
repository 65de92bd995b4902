"""The training that ours is timed against: MaskablePPO on connect_four, with SB3's defaults.

As in PettingZoo's tutorial, one policy plays both sides of one AEC game through a Gymnasium face.
"""

from collections.abc import Callable
from typing import Any

import gymnasium
import pettingzoo
from sb3_contrib import MaskablePPO


class BothSides(gymnasium.Env[Any, Any]):
    def __init__(self) -> None:
        self._game: Any = pettingzoo.make("aec", "classic/connect_four-v3")
        agent = self._game.possible_agents[0]
        observed: Any = self._game.observation_space(agent)
        self.observation_space = observed["observation"]
        self.action_space = self._game.action_space(agent)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._game.reset(seed=seed)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        game, mover = self._game, self._game.agent_selection
        game.step(action)
        return self._observe(), game.rewards[mover], game.terminations[mover], False, {}

    def action_masks(self) -> Any:
        return self._seen["action_mask"]

    def _observe(self) -> Any:
        self._seen = self._game.observe(self._game.agent_selection)
        return self._seen["observation"]


def updater() -> Callable[[], int]:
    """Return a function that makes one update, and counts its samples."""
    model = MaskablePPO("MlpPolicy", BothSides(), seed=0, device="cpu")
    return lambda: model.learn(model.n_steps, reset_num_timesteps=False).n_steps
