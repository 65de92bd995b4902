"""`zombi/Seat-v0`: one seat for a learner, and bots in all the others."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.table.learner_games import Pool, Seating
from zombi_env.compiled import NONE
from zombi_env.errors import IllegalMoveError
from zombi_env.render.modes import RENDER_MODES, read_mode, render, warn_of_no_mode
from zombi_env.rules import Rules, make_rules, make_seed
from zombi_env.views.view import View

__all__ = ["SeatEnv"]


class SeatEnv(gymnasium.Env[NDArray[Any], Any]):
    """A step runs from the learner's decision to its next one; the last pays its team's score.

    `opponents` and `teammates` are each a bot or a pool of bots, from which each team draws one
    for a game. Teammates come from the opponents' pool by default, and `seat` is drawn by lot.
    `illegal="replace"` takes the lowest legal action in place of an illegal one, and counts that
    in `info["illegal_actions"]`. A wrapper that rescales needs `dtype="float32"`. Every option of
    `Rules` is a keyword.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}

    def __init__(
        self,
        *,
        opponents: Pool = "bloc",
        teammates: Pool | None = None,
        seat: int | None = None,
        illegal: str = "raise",
        dtype: Any = "int8",
        render_mode: str | None = None,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        self.render_mode = read_mode(render_mode)
        self._seating = Seating(1, self.rules, opponents, teammates, seat, False, illegal, dtype)
        self.observation_space, self.action_space = self._seating.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Start a game, and play to the learner's first choice. Gives its observation and info."""
        if seed is None and self._np_random is None:
            seed = self.np_random_seed  # so that the one reported repeats the bots' luck too
        if seed is not None:
            make_seed(seed)
            super().reset(seed=int(seed))
        self._seating.rng = self.np_random
        self._seating.reset(seed)
        return self._show()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Take an action number. Gives observation, reward, terminated, truncated and info."""
        seating = self._seating
        mask = self.action_masks()
        if not mask.any():
            raise IllegalMoveError("the game is over, so no action is legal: call reset()")
        number = seating.core.read(action)
        if not (seating.replaces or (0 <= number < len(mask) and mask[number])):
            raise IllegalMoveError(seating.core.refusal(0, number))
        seating.step([min(max(number, NONE), len(mask))])
        over = bool(seating.core.done[0])
        observation, info = self._show()
        return observation, seating.score(0) if over else 0.0, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions: two or more, until the game is over."""
        return self._seating.look(0)[1].astype(np.bool_)

    def view(self) -> View:
        """What the learner knows, in the form that bots take."""
        return self._seating.view(0)

    def set_opponents(self, pool: Pool) -> None:
        """Change the pool from the next game on."""
        self._seating.set_opponents(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        """Change the pool from the next game on."""
        self._seating.set_teammates(pool)

    def render(self) -> Any:
        """What the learner knows: text for `ansi`, RGB pixels for `rgb_array`."""
        if self.render_mode is None:
            return warn_of_no_mode()
        return render(self.render_mode, self.view())

    def _show(self) -> tuple[NDArray[Any], dict[str, Any]]:
        observation, mask = self._seating.look(0)
        info: dict[str, Any] = {"action_mask": mask, "seat": self._seating.seats.item(0)}
        if self._seating.replaces:
            info["illegal_actions"] = self._seating.replaced.item(0)
        if self.render_mode == "human":
            self.render()
        return observation, info
