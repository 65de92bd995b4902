"""The loops that are timed: random legal play with observation and mask built, and training.

Each function sets a loop up and returns its Burst. Torch and the peers are optional, so each is
imported only by the function that times it.
"""

import itertools
import random
from typing import Any

import gymnasium
import numpy as np
import pettingzoo

from zombi_env.batch import Batch
from zombi_env.game import Game
from zombi_env.train.benchmarks.timing import Burst

GAMES = 1024


def aec(name: str = "zombi/zombipocalypse-v0", own_sampler: bool = True) -> Burst:
    """One AEC game. Actions come from the action space's own sampler, or from `random`."""
    env: Any = pettingzoo.make("aec", name)
    seeds, uniform = itertools.count(), random.Random(0).random

    def burst() -> tuple[int, int]:
        env.reset(seed=next(seeds))
        decisions = 0
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            if own_sampler:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(uniform() * len(legal))])
            decisions += 1
        return decisions, 1

    return burst


def views() -> Burst:
    """One `Game`, with a view built for each whole move."""
    seeds, rng = itertools.count(), random.Random(0)

    def burst() -> tuple[int, int]:
        game, moves = Game(seed=next(seeds)), 0
        while game.seat is not None:
            game.play(rng.choice(game.view(game.seat).legal_moves))
            moves += 1
        return moves, 1

    return burst


def hearts() -> Burst:
    """One game of OpenSpiel's hearts."""
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game, choose = pyspiel.load_game("hearts"), random.Random(0).choice
    observation = make_observation(game, INFO_STATE_OBS_TYPE)  # one buffer, reused

    def burst() -> tuple[int, int]:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if (player := state.current_player()) >= 0:  # else a card is dealt
                observation.set_from(state, player)
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(choose(state.legal_actions()))
        return decisions, 1

    return burst


def batch(games: int = GAMES, threads: int = 1, after_games: int = 0) -> Burst:
    """Some steps of a `Batch` that has already finished `after_games` games."""
    # New games are all in one phase, which flatters them: start from games that have drifted apart.
    small = Batch(min(games, GAMES), seed=0, players=9)
    for _ in range(2000):
        small.step(small.random_actions())
    timed = Batch(games, seed=0, players=9, threads=threads)
    timed.core.rows[:] = np.resize(small.core.rows, timed.core.rows.shape)
    timed.core.refresh()
    steps = max(1, 32 * GAMES // games)

    def burst() -> tuple[int, int]:
        ended = 0
        for _ in range(steps):
            timed.step(timed.random_actions())
            ended += int(np.count_nonzero(timed.done))
        return steps * games, ended

    while after_games > 0:
        after_games -= burst()[1]
    return burst


def leduc_holdem() -> Burst:
    """Some steps of a batch of Pgx's Leduc hold'em."""
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import auto_reset

    env, steps = pgx.make("leduc_holdem"), 32

    def step(carried: Any) -> Any:
        state, key, ended = carried
        key, choosing, dealing = jax.random.split(key, 3)
        actions = jax.random.categorical(choosing, jnp.where(state.legal_action_mask, 0, -jnp.inf))
        keys = jax.random.split(dealing, GAMES)
        state = jax.vmap(auto_reset(env.step, env.init))(state, actions, keys)
        return state, key, ended + state.terminated.sum()

    compiled, key = jax.jit(step), jax.random.key(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, GAMES))

    def burst() -> tuple[int, int]:
        nonlocal state, key
        carried = state, key, jnp.int32(0)
        for _ in range(steps):
            carried = compiled(carried)
        state, key, ended = jax.block_until_ready(carried)
        return steps * GAMES, int(ended)

    return burst


def selfplay() -> Burst:
    """One PPO update with the quickstart's settings. It counts samples, and no games."""
    from zombi_env.train.league.learner import Learner
    from zombi_env.train.league.ppo import Schedules
    from zombi_env.train.settings.config_file import read_config
    from zombi_env.train.support.process_group import ProcessGroup

    config = read_config("quickstart")
    learner, schedules = Learner(config, ProcessGroup()), Schedules.at(config, 0)
    return lambda: (learner.update(schedules)[0], 0)


class _ConnectFour(gymnasium.Env[Any, Any]):
    """As in PettingZoo's SB3 tutorial, one policy plays both sides of an AEC game."""

    def __init__(self) -> None:
        game: Any = pettingzoo.make("aec", "classic/connect_four-v3")
        self.observation_space = game.observation_space("player_0")["observation"]
        self.action_space, self._game = game.action_space("player_0"), game

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._game.reset(seed=seed)
        self._seen = self._game.observe(self._game.agent_selection)
        return self._seen["observation"], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        game, mover = self._game, self._game.agent_selection
        game.step(action)
        self._seen = game.observe(game.agent_selection)
        return self._seen["observation"], game.rewards[mover], game.terminations[mover], False, {}

    def action_masks(self) -> Any:
        return self._seen["action_mask"]


def maskable_ppo() -> Burst:
    """One update of MaskablePPO with SB3's defaults, on connect_four."""
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", _ConnectFour(), seed=0, device="cpu")
    return lambda: (model.learn(model.n_steps, reset_num_timesteps=False).n_steps, 0)
