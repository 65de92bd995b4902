"""`zombi/Seat-v0`: one seat for a learner, and bots in all the others."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.table.seat_batch import Pool, SeatBatch
from zombi_env.compiled import NONE
from zombi_env.core.inputs import replaces
from zombi_env.envs.modes import RENDER_MODES, read_mode, render
from zombi_env.errors import IllegalMoveError
from zombi_env.rules import Rules, make_rules, make_seed
from zombi_env.views.view import View

__all__ = ["SeatEnv"]


class SeatEnv(gymnasium.Env[NDArray[Any], Any]):
    """A Gymnasium environment for one seat, with bots in all the others.

    A step runs from the learner's decision to its next one. The last step pays its team's score.

    Args:
        opponents: Anything that `load` takes, or a list of such. Each team draws one for a game.
        teammates: The same for the learner's team. By default, the opponents' pool.
        seat: The learner's seat. By default it is drawn for each game.
        illegal: "raise", or "replace" to take the lowest legal action in place of an illegal one
            and count that in `info["illegal_actions"]`.
        dtype: The observation's type: "float32" or "int8".
        render_mode: "ansi", "human" or "rgb_array".
        rules: A `Rules` object, or give any of its options as keywords.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}

    def __init__(
        self,
        *,
        opponents: Pool = "bloc",
        teammates: Pool | None = None,
        seat: int | None = None,
        illegal: str = "raise",
        dtype: Any = "float32",
        render_mode: str | None = None,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        self.render_mode = read_mode(render_mode)
        self._replaces = replaces(illegal)
        self._games = SeatBatch(
            1, opponents=opponents, teammates=teammates, seat=seat, autoreset=False, dtype=dtype,
            illegal=illegal, rules=self.rules, _waits_for_reset=True,
        )  # fmt: skip
        self.observation_space, self.action_space = self._games.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Start a game. Returns the learner's first observation, of shape (features,), and info."""
        if seed is None and self._np_random is None:
            seed = self.np_random_seed  # so that the one reported repeats the bots' choices too
        if seed is not None:
            make_seed(seed)
            super().reset(seed=int(seed))
        self._games.reset(seed, self.np_random)
        return self._observation_and_info()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Take an action number. Returns observation, reward, terminated, truncated and info."""
        games, mask = self._games, self.action_masks()
        if not mask.any():
            raise IllegalMoveError("the game is over, so no action is legal: call reset()")
        number = games.core.read(action)
        if not (self._replaces or 0 <= number < len(mask)):  # it may not fit in an array
            raise IllegalMoveError(games.core.refusal(0, number))
        games.step([min(max(number, NONE), len(mask))])
        observation, info = self._observation_and_info()
        return observation, games.score(0), bool(games.done[0]), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the learner's legal actions, of shape (actions,). All false after the end."""
        return self._games.masks.ravel().astype(np.bool_)

    def view(self) -> View:
        """Return what the learner knows, in the form that bots take."""
        return self._games.view(0)

    def set_opponents(self, pool: Pool) -> None:
        """Change the opponents' pool from the next game on."""
        self._games.set_opponents(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        """Change the teammates' pool from the next game on."""
        self._games.set_teammates(pool)

    def render(self) -> Any:
        """Return what the learner knows: text for `ansi`, RGB pixels for `rgb_array`."""
        return render(self.render_mode, self.view)

    def _observation_and_info(self) -> tuple[NDArray[Any], dict[str, Any]]:
        observation = self._games.observations[0].copy()
        info = {"action_mask": self._games.masks[0].copy(), **self._games.info(0)}
        if self.render_mode == "human":
            self.render()
        return observation, info
