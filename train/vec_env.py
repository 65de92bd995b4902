"""A Stable-Baselines3 VecEnv over a SeatBatch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from zombi_env.agents.table.seat_batch import Pool, SeatBatch
from zombi_env.core.inputs import replaces
from zombi_env.errors import ZombiError, suggest
from zombi_env.rules import Rules, make_rules, make_seed

__all__ = ["SeatVecEnv"]
METHODS = ("action_masks", "set_opponents", "set_teammates")


class SeatVecEnv(VecEnv):
    """`games` copies of `zombi/Seat-v0` in one process, with the bots moved in batches.

    A step runs from the learner's decision to its next one, and the last step of a game pays its
    team's score. A finished game restarts in the same step.

    Args:
        games: How many games run side by side.
        whole_team: The learner decides for every seat of its team, each from that seat's own
            observation.
        seed: Repeats all the games.

    The other arguments are those of `SeatEnv`, without `render_mode`.
    """

    render_mode = None

    def __init__(
        self,
        games: int = 256,
        *,
        opponents: Pool = "bloc",
        teammates: Pool | None = None,
        seat: int | None = None,
        whole_team: bool = False,
        seed: int | None = None,
        illegal: str = "raise",
        dtype: Any = "float32",
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        self._replaces = replaces(illegal)
        self._games = SeatBatch(
            games, opponents=opponents, teammates=teammates, seat=seat, whole_team=whole_team,
            autoreset=False, dtype=dtype, illegal=illegal, rules=self.rules, _waits_for_reset=True,
        )  # fmt: skip
        self._seed: int | None = make_seed(seed)
        self._lengths = np.zeros(games, np.int64)
        self._actions: NDArray[Any] = np.zeros(0)
        super().__init__(games, *self._games.spaces())

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next `reset`. One seed serves all the games, which still differ."""
        self._seed = make_seed(seed)
        return [self._seed] * self.num_envs

    def reset(self) -> NDArray[Any]:
        """Start every game anew, and return the learner's observations: (games, features)."""
        self._games.reset(self._seed)
        self._seed = None
        self._lengths[:] = 0
        return self._games.observations.copy()

    def step_async(self, actions: NDArray[Any]) -> None:
        """Take an action number for each game, to be played by `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Return observations (games, features), rewards (games,), dones (games,) and infos."""
        games = self._games
        games.step(self._actions)
        self._lengths += 1
        dones, rewards = games.done.copy(), np.zeros(self.num_envs, np.float32)
        infos = [games.info(game) if self._replaces else {} for game in range(self.num_envs)]
        ended = np.flatnonzero(dones)
        for game in ended.tolist():
            rewards[game] = score = games.score(game)
            infos[game] = games.info(game) | {
                "terminal_observation": games.observations[game].copy(),
                "TimeLimit.truncated": False,
                "episode": {"r": score, "l": self._lengths.item(game)},  # as a Monitor gives it
            }
        self._lengths[ended] = 0
        games.restart(ended)
        return games.observations.copy(), rewards, dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the learner's legal actions, of shape (games, actions)."""
        return self._games.masks.astype(np.bool_)

    def set_opponents(self, pool: Pool) -> None:
        """Change the pool for games that start from now on."""
        self._games.set_opponents(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        """Change the pool for games that start from now on."""
        self._games.set_teammates(pool)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks`, `set_opponents` or `set_teammates`. Returns a list by game."""
        games = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks()[games])
        if method_name not in METHODS:
            raise AttributeError(f"no method {method_name!r:.40}. {suggest(method_name, METHODS)}")
        if set(games) != set(range(self.num_envs)):
            raise ZombiError("all games share one pool, so leave out indices")
        getattr(self, method_name)(*args, **kwargs)
        return [None] * len(games)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of this object, once for each game."""
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Always raises ZombiError, since no attribute would change a game."""
        raise ZombiError(
            f"setting {attr_name!r:.40} would change no game. "
            'To change a pool, call env_method("set_opponents", bots) or "set_teammates"'
        )

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """False for each game: none has a wrapper."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
