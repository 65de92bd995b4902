"""The loops that are timed: random legal play with observation and mask built, and training.

Each function sets up and returns a burst, which plays a little and returns how many decisions it
made and how many games it finished. Imports are local, so that a process is pinned before they
start threads, and loads only its own library.
"""

import importlib
import random
from collections.abc import Callable
from typing import Any

Burst = Callable[[], tuple[int, int]]
GAMES = 1024


def _aec_game(env: Any, own_sampler: bool) -> Burst:
    """A burst of one AEC game. Actions come from the space's own sampler, or from `random`."""
    seeds, uniform = iter(range(2**62)), random.Random(0).random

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


def aec(own_sampler: bool = True) -> Burst:
    from zombi_env.envs.aec import env

    return _aec_game(env(players=9), own_sampler)


def views() -> Burst:
    from zombi_env.game import Game

    seeds, rng = iter(range(2**62)), random.Random(0)

    def burst() -> tuple[int, int]:
        game, moves = Game(seed=next(seeds)), 0
        while game.seat is not None:
            game.play(rng.choice(game.view(game.seat).legal_moves))
            moves += 1
        return moves, 1

    return burst


def tictactoe(own_sampler: bool = True) -> Burst:
    import pettingzoo

    return _aec_game(pettingzoo.make("aec", "classic/tictactoe-v3"), own_sampler)


def hearts() -> Burst:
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
    import numpy as np

    from zombi_env.batch import Batch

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


def training(module: str) -> Burst:
    """One PPO update of the trainer in this module of ours. Its games are not counted."""
    update = importlib.import_module(f"zombi_env.train.benchmarks.{module}").updater()
    return lambda: (update(), 0)


def leduc_holdem() -> Burst:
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
