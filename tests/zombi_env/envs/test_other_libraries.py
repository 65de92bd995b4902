"""What other libraries hand over is taken alike by every entry point."""

import gymnasium
import numpy as np
import pytest
import torch

import zombi_env
from zombi_env import Batch, Game, IllegalMoveError
from zombi_env.agents import load
from zombi_env.train.vec_env import SeatVecEnv


def aec(seed=0, **options):
    env = zombi_env.env(**options)
    env.reset(seed=seed)
    return (
        lambda: tuple(env.last()[0].values()),
        env.step,
        env.observation_space("player_0")["observation"],
    )


def parallel(seed=0, **options):
    env = zombi_env.parallel_env(**options)
    last = list(env.reset(seed=seed))

    def agent():
        return next(name for name, info in last[-1].items() if info["active"])

    def step(action):
        last[:] = env.step({agent(): action})

    return (
        lambda: tuple(last[0][agent()].values()),
        step,
        env.observation_space("player_0")["observation"],
    )


def seat(seed=0, **options):
    env = gymnasium.make("zombi/Seat-v0", **options)
    last = list(env.reset(seed=seed))

    def step(action):
        last[:] = env.step(action)

    return lambda: (last[0], last[-1]["action_mask"]), step, env.observation_space


def column(action):
    return action if getattr(action, "ndim", 0) else [action]


def vec(seed=0, **options):
    env = SeatVecEnv(1, seed=seed, **options)
    last = [env.reset()]

    def step(action):
        last[:] = env.step(column(action))

    return lambda: (last[0][0], env.action_masks()[0]), step, env.observation_space


def batch(seed=0, **options):
    games = Batch(1, seed=seed, **options)
    return (
        lambda: (games.observations[0].copy(), games.masks[0]),
        lambda a: games.step(column(a)),
        None,
    )


everywhere = pytest.mark.parametrize("make", [aec, parallel, seat, vec, batch])


def after(made, shape=int, steps=12):
    look, step, _ = made
    for _ in range(steps):
        step(shape(int(look()[1].argmax())))
    return look()[0]


@everywhere
def test_the_default_is_float32_wherever_there_is_a_space(make):
    look, _, space = make()
    assert look()[0].dtype == (np.int8 if make is batch else np.float32)
    assert make is batch or (space.dtype == np.float32 and look()[0] in space)


@pytest.mark.parametrize("make", [zombi_env.env, zombi_env.parallel_env])
def test_the_state_has_the_type_of_the_observations(make):
    for env, dtype in (make(), np.float32), (make(dtype=np.int8), np.int8):
        env.reset(seed=0)
        assert env.state().dtype == env.state_space.dtype == dtype


@everywhere
@pytest.mark.parametrize("dtype", ["float32", np.float32])
def test_float32_has_the_same_values_in_a_space_of_its_type(make, dtype):
    made = make(dtype=dtype)
    floats, plain = after(made), after(make(dtype=np.int8))
    assert plain.dtype == np.int8
    assert floats.dtype == np.float32 and np.array_equal(floats, plain)
    assert made[2] is None or (made[2].dtype == np.float32 and floats in made[2])
    assert zombi_env.named(floats) == zombi_env.named(plain)
    assert made[0]()[1][load("bloc").act_batch(floats[None], made[0]()[1][None])[0]]
    with pytest.raises(zombi_env.RulesError, match="int8, float32"):
        make(dtype="float16")


@everywhere
@pytest.mark.parametrize(
    "shape",
    [lambda a: np.array([a]), lambda a: np.array([[a]]), lambda a: torch.tensor([a]), torch.tensor],
)
def test_an_action_may_be_an_array_or_tensor_of_one(make, shape):
    assert np.array_equal(after(make(), shape), after(make()))


@everywhere
def test_an_illegal_action_names_both_cures_and_the_second_works(make):
    with pytest.raises(IllegalMoveError, match='mask, or pass illegal="replace"'):
        make()[1](0)
    assert np.array_equal(after(make(illegal="replace"), lambda _: 999), after(make()))


@everywhere
def test_a_seed_may_be_as_wide_as_numpys(make):
    wide = 2**127 + 5
    first, again, other = (after(make(seed)).tolist() for seed in (wide, wide, wide + 2**64))
    assert first == again != other


def test_a_wide_seeds_game_has_a_record():
    assert Game(seed=2**100).record().replay().teams == Game(seed=2**100).teams


def test_the_seed_that_gymnasium_reports_repeats_the_game():
    env = gymnasium.make("zombi/Seat-v0", opponents="random")
    first = env.reset()[0]
    assert np.array_equal(env.reset(seed=env.unwrapped.np_random_seed)[0], first)


@pytest.mark.parametrize("form", [lambda m: m.astype(bool), torch.tensor, list])
def test_a_mask_may_be_boolean_or_a_tensor(form):
    mask = np.zeros(42, np.int8)
    mask[7] = 1
    assert zombi_env.env().action_space("player_0").sample(form(mask)) == 7


def test_normalised_observations_keep_their_fractions():
    from stable_baselines3.common.vec_env import VecNormalize

    env = VecNormalize(SeatVecEnv(4, seed=0))
    assert (env.reset().astype(env.observation_space.dtype) % 1).any()
