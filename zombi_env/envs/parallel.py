"""The game as a PettingZoo Parallel environment, in which one seat's action counts at each step."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from zombi_env.compiled import Action
from zombi_env.envs.aec import Observation, SharedMethods, ZombiEnv
from zombi_env.errors import IllegalMoveError
from zombi_env.game import Game

Observations = dict[str, Observation]
Infos = dict[str, dict[str, Any]]


class ZombiParallelEnv(SharedMethods, ParallelEnv[str, Observation, Any]):
    """The PettingZoo Parallel environment, `zombi_env.parallel_env`. It takes `env`'s keywords.

    The game has turns, so only the action of the agent with `info["active"]` counts. The others'
    masks allow only `pass`, since an all-zero mask would break a masked policy.
    """

    def __init__(self, **options: Any) -> None:
        self._env = env = ZombiEnv(**options)
        self.rules, self._seats, self._dtype = env.rules, env._seats, env._dtype
        self.render_mode, self.render_seat = env.render_mode, env.render_seat
        self.possible_agents, self.state_space = env.possible_agents, env.state_space
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces
        self.agents = []

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start `Game(seed=seed)`, and return the observations and infos, each by agent."""
        self._env.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observe_all()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Take the active agent's action from `actions`. Other agents may be left out.

        Returns:
            Observations, rewards, terminations, truncations and infos, each a dict by agent.
        """
        env = self._env
        agent = env.agent_selection
        if not self.agents:
            raise IllegalMoveError("the game is over: call reset()")
        if not isinstance(actions, Mapping) or agent not in actions:
            raise IllegalMoveError(f"actions must be a dict with one for {agent}, whose turn it is")
        env.step(actions[agent])
        if env.terminations[agent]:
            self.agents = []
        seen, infos = self._observe_all()
        return seen, env.rewards.copy(), env.terminations.copy(), env.truncations.copy(), infos

    @property
    def _game(self) -> Game:  # type: ignore[override]
        return self._env._game

    def _observe_all(self) -> tuple[Observations, Infos]:
        """Return each agent's observation and info. An agent that is not active may only pass."""
        env = self._env
        active = env.agent_selection if self.agents else None
        seen = {agent: env.observe(agent) for agent in self.possible_agents}
        for agent in seen.keys() - {active}:
            seen[agent]["action_mask"][Action.PASS] = 1
        return seen, {agent: env.infos[agent] | {"active": agent == active} for agent in seen}


parallel_env = ZombiParallelEnv
