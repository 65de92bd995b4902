"""The loops that are timed: random legal play with observation and mask built, and training.

Each function sets a loop up and returns its Burst. Torch and the peers are optional, so each is
imported only by the function that times it.
"""

import itertools
import random
from typing import Any

import numpy as np
import pettingzoo

from zombi_env.agents.text_env import TextEnv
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


def text() -> Burst:
    """One game of `text_env` among champions. A decision is a reply, and the next prompt."""
    env, seeds = TextEnv(), itertools.count()

    def burst() -> tuple[int, int]:
        (_, info), over, steps = env.reset(seed=(seed := next(seeds))), False, 0
        rng = random.Random(seed)
        while not over:
            _, _, over, _, info = env.step(f'{{"move": {rng.randrange(info["choices"])}}}')
            steps += 1
        return steps, 1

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
    """One PPO update with the default settings, midway through a run. It counts no games."""
    from zombi_env.train.league.learner import Learner
    from zombi_env.train.league.ppo import Schedules
    from zombi_env.train.settings.config import SNAPSHOT, Config
    from zombi_env.train.support.process_group import ProcessGroup

    config = Config()
    learner = Learner(config, ProcessGroup())
    for _ in range(5):  # an untrained network plays other games than a trained one
        learner.update(Schedules.at(config, 0))
    learner.league.admit(SNAPSHOT, learner.network.export(), 0)
    return lambda: (learner.update(Schedules.at(config, 0.5))[0], 0)


def rejax_ppo() -> Burst:
    """One update of Rejax's PPO on CartPole, with an actor and a critic as large as our network."""
    import jax
    from rejax import PPO

    ppo = PPO.create(
        env="CartPole-v1",
        agent_kwargs={"hidden_layer_sizes": (180, 180), "activation": "relu"},
        num_envs=GAMES,
        num_steps=64,
        num_epochs=1,
        num_minibatches=16,
    )
    update, state = jax.jit(ppo.train_iteration), ppo.init_state(jax.random.PRNGKey(0))
    state = update(state)  # its types settle in the first update, so the second compiles again

    def burst() -> tuple[int, int]:
        nonlocal state
        state = jax.block_until_ready(update(state))
        return ppo.iteration_size, 0

    return burst
