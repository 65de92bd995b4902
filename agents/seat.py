"""`zombi/Seat-v0`: one seat for a learner, and bots in all the others."""

import operator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.seating import Pool, Seating
from zombi_env.arrays import Bytes
from zombi_env.compiled import NONE
from zombi_env.errors import IllegalMoveError, one_of
from zombi_env.render.modes import RENDER_MODES, read_mode, render, warn_of_no_mode
from zombi_env.rules import Rules, make_rules, make_seed
from zombi_env.views.view import View

__all__ = ["SeatEnv"]


class SeatEnv(gymnasium.Env[Bytes, Any]):
    """A step runs from the learner's decision to its next one; the last pays its team's score.

    `opponents` and `teammates` are each a bot or a pool of bots, from which each team draws one
    for a game. Teammates come from the opponents' pool by default, and `seat` is drawn by lot.
    `illegal="replace"` takes the lowest legal action in place of an illegal one, and counts that
    in `info["illegal_actions"]`. Every option of `Rules` is a keyword.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        *,
        opponents: Pool = "bloc",
        teammates: Pool | None = None,
        seat: int | None = None,
        illegal: str = "raise",
        render_mode: str | None = None,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        self.render_mode = read_mode(render_mode)
        self._replaces = one_of("illegal", illegal, ("raise", "replace")) == "replace"
        self._seating = Seating(1, self.rules, opponents, teammates, seat)
        self.observation_space, self.action_space = self._seating.spaces()
        self._replaced = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """Start a game, and play to the learner's first choice. Gives its observation and info."""
        seed = None if seed is None else make_seed(seed)
        super().reset(seed=seed)
        self._seating.rng, self._replaced = self.np_random, 0
        self._seating.reset(seed)
        return self._show()

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        """Take an action number. Gives observation, reward, terminated, truncated and info."""
        seating = self._seating
        seating.step([self._legal(action)])
        over = bool(seating.batch.done[0])
        observation, info = self._show()
        return observation, seating.score(0) if over else 0.0, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions: two or more, until the game is over."""
        return self._seating.look(0)[2].astype(np.bool_)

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

    def _legal(self, action: Any) -> int:
        legal = np.flatnonzero(self.action_masks()).tolist()
        if not legal:
            raise IllegalMoveError("the game is over, so no action is legal: call reset()")
        try:
            number = operator.index(action)
        except TypeError:
            number, replaces = NONE, False  # a fault in the caller's program
        else:
            action, replaces = number, self._replaces
        if number in legal:
            return number
        if not replaces:
            raise IllegalMoveError(self._seating.batch.refusal(0, action))
        self._replaced += 1
        return int(legal[0])

    def _show(self) -> tuple[Bytes, dict[str, Any]]:
        _, observation, mask = self._seating.look(0)
        info: dict[str, Any] = {"action_mask": mask, "seat": self._seating.seats.item(0)}
        if self._replaces:
            info["illegal_actions"] = self._replaced
        if self.render_mode == "human":
            self.render()
        return observation, info
