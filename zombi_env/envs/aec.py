"""The game as a PettingZoo AEC environment. It checks its own use, so it needs no wrappers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv

from zombi_env import spaces
from zombi_env.compiled import NONE, lowest_bit
from zombi_env.core.inputs import read_dtype, replaces
from zombi_env.core.result import Result
from zombi_env.envs.modes import RENDER_MODES, read_mode, render
from zombi_env.errors import IllegalMoveError, RulesError, ZombiError
from zombi_env.game import Game, Record
from zombi_env.move import Move
from zombi_env.rules import ENV_NAME, Rules, make_rules, make_seed
from zombi_env.views.view import View

Observation = dict[str, NDArray[Any]]


class NotResetError(ZombiError, AttributeError):
    """The environment was used before `reset`. As an AttributeError, it lets `hasattr` work."""


class _SetByReset:
    """Stands for an attribute until `reset` sets it, so that no step has to check."""

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        raise NotResetError("there is no game yet: call reset() first")


class SharedMethods:
    """The methods that the AEC and Parallel environments have in common."""

    metadata = {
        "name": ENV_NAME,
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }
    observation_spaces: dict[str, gymnasium.Space[Any]]
    action_spaces: dict[str, gymnasium.Space[Any]]
    render_mode: str | None
    render_seat: int | None
    _game: Game
    _dtype: np.dtype[Any]
    _seats: dict[str, int]

    def observation_space(self, agent: str) -> gymnasium.Space[Observation]:
        """Return the agent's observation space, a Dict of `observation` and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        """Return the agent's action space, Discrete(15 + 3 * players). See `action_names`."""
        return self.action_spaces[agent]

    def state(self) -> NDArray[Any]:
        """Return the global state, shape (state size,). It holds secrets: critics only."""
        return self._game.core.states().ravel().astype(self._dtype, copy=False)

    def view(self, agent: str) -> View:
        """Return what the agent knows as a `View`, which is what a bot's `act` takes."""
        return self._game.view(self._seat_of(agent))

    @property
    def result(self) -> Result | None:
        """How the game ended, or None. Unlike `rewards`, it lasts until the next reset."""
        return self._game.result

    def record(self) -> Record:
        """Return the record of the game so far, including all hidden information."""
        return self._game.record()

    def render(self) -> Any:
        """Return text (`ansi`) or uint8 pixels of shape (640, 960, 3), or print (`human`)."""
        at = self.render_seat
        return render(self.render_mode, lambda: self._game if at is None else self._game.view(at))

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            last = list(self._seats)[-1]
            raise ZombiError(f"there is no agent {agent!r:.60}: they are player_0 to {last}")
        return self._seats[agent]


class ZombiEnv(SharedMethods, AECEnv[str, Observation, Any]):
    """The PettingZoo AEC environment, `zombi_env.env`. Seat n is the agent `player_n`.

    All agents terminate together. The only reward comes then, and is the team's score.

    Args:
        render_mode: "ansi", "human", "rgb_array" or None.
        render_seat: The seat whose knowledge `render` shows. None shows every secret.
        illegal: "raise" refuses an illegal action. "replace" takes the lowest legal one instead,
            and counts that in the agent's `info["illegal_actions"]`.
        dtype: "float32" or "int8", for observations and the state. Never rescale "int8".
        rules, **options: A `Rules`, or its fields as keywords, such as `players=6`.
    """

    if not TYPE_CHECKING:
        agents = agent_selection = rewards = terminations = truncations = infos = _SetByReset()
        _game = _cumulative_rewards = _SetByReset()

    def __init__(
        self,
        *,
        render_mode: str | None = None,
        render_seat: int | None = None,
        illegal: str = "raise",
        dtype: Any = "float32",
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        players = self.rules.players
        if render_seat is not None and not (
            isinstance(render_seat, int | np.integer) and 0 <= render_seat < players
        ):
            raise RulesError(
                f"render_seat must be a seat from 0 to {players - 1}, or None to look from above, "
                f"not {render_seat!r:.60}"
            )
        self.render_mode, self.render_seat = read_mode(render_mode), render_seat
        self._replaces, self._dtype = replaces(illegal), read_dtype(dtype)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {
            agent: spaces.observation_space(players, self._dtype) for agent in self._seats
        }
        self.action_spaces = {agent: spaces.action_space(players) for agent in self._seats}
        self.state_space = spaces.state_space(players, self._dtype)
        self._seeds = np.random.default_rng()
        self._turn: str | None = None  # None before the game and after it
        self._stepped = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start `Game(seed=seed)`. Without a seed, draw one from the last. Ignore `options`."""
        if seed is None:
            seed = int(self._seeds.integers(2**63))
        else:
            self._seeds = np.random.default_rng(make_seed(seed))
        self._game = Game(seed=seed, rules=self.rules)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {a: {"illegal_actions": 0} if self._replaces else {} for a in self.agents}
        self._select_next_agent()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        """Yield the agent whose turn it is, at most `max_iter` times. Call `step` after each."""
        while self.agents and max_iter > 0:
            max_iter -= 1
            self._stepped = False
            yield self.agent_selection
            if not self._stepped:
                raise ZombiError("a loop over agent_iter() must call step() or reset() each time")

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """Return the current agent's observation, reward, termination, truncation and info."""
        agent = self.agent_selection
        try:
            reward = self._cumulative_rewards[agent]
        except KeyError:
            raise ZombiError("the game is over and every agent has left: call reset()") from None
        return (
            self.observe(agent) if observe else None,
            reward,
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent].copy(),
        )

    def observe(self, agent: str) -> Observation:
        """Return a new `observation` and `action_mask`, both 1-D. Off turn the mask is all 0."""
        if agent == self._turn:
            core = self._game.core
            observation, mask = core.observations[0], core.masks[0].copy()
        else:
            _, observation, mask = self._game.core.look(0, self._seat_of(agent))
        return {"observation": observation.astype(self._dtype), "action_mask": mask}

    def step(self, action: Any) -> None:
        """Take an action number or a Move, or None once terminated. An error changes nothing."""
        if self._turn is None:
            return self._remove_terminated_agent(action)
        if type(action) is Move:
            self._game.play(action)
        else:
            action = self._replace_if_illegal(action) if self._replaces else action
            seat = self._game.core.take(action)
            if seat != NONE and self.render_mode is None:  # `_select_next_agent`'s common case
                self._stepped = True
                self.agent_selection = self._turn = self.possible_agents[seat]
                return
        self._select_next_agent()

    def close(self) -> None:
        """Do nothing, since there is no window or file to release."""

    def _replace_if_illegal(self, action: Any) -> Any:
        """Return the action if it is legal. Otherwise count it, and return the lowest legal one."""
        number, legal = self._game.core.read(action), self._game.core.legal()
        if number >= 0 and legal >> number & 1:
            return number
        self.infos[self.agent_selection] = info = self.infos[self.agent_selection].copy()
        info["illegal_actions"] += 1
        return lowest_bit(legal)

    def _select_next_agent(self) -> None:
        """Select the agent that acts next or, if the game is over, reward and terminate all."""
        self._stepped = True
        seat = self._game.core.seat()
        if seat != NONE:
            self.agent_selection = self._turn = self.possible_agents[seat]
        elif result := self._game.result:
            self.agent_selection, self._turn = self.agents[0], None
            self.rewards = dict(zip(self.agents, result.rewards, strict=True))
            self._cumulative_rewards = self.rewards.copy()
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {a: info | self._game.core.ending() for a, info in self.infos.items()}
        if self.render_mode == "human":
            self.render()

    def _remove_terminated_agent(self, action: Any) -> None:
        if not self.agents:
            raise IllegalMoveError("the game is over and every agent has left: call reset()")
        if action is not None:
            raise IllegalMoveError(
                f"the game is over, so the only action is None, not {action!r:.40}"
            )
        self._was_dead_step(None)
        self._stepped = True


env = ZombiEnv
