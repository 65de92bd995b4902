import pickle
import random
import weakref

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

from tests.agents.table.test_seat import SHORT, Spy
from zombi_env import IllegalMoveError, RulesError, ZombiError, named
from zombi_env.agents import load
from zombi_env.agents.seat import SeatEnv
from zombi_env.train.vec_env import SeatVecEnv


def play(env, steps):
    rng = np.random.default_rng(0)
    for _ in range(steps):
        masks = get_action_masks(env)
        assert (masks.sum(1) >= 2).all()
        yield env.step((masks * rng.uniform(1, 2, masks.shape)).argmax(1))


def seen(env, steps=40):
    return np.stack([env.reset(), *(step[0] for step in play(env, steps))])


@pytest.mark.filterwarnings("error")
def test_the_seat_passes_sb3s_checker():
    check_env(SeatEnv(illegal="replace"))


@pytest.mark.parametrize("whole_team", [False, True])
def test_transitions_stay_with_the_learner_and_end_in_its_teams_score(whole_team):
    env = SeatVecEnv(16, opponents=["random", "bloc"], whole_team=whole_team, seed=0, players=7)
    before, lengths = named(env.reset())["seats"][:, 0], np.zeros(16)
    scores, changed_seat = [], False
    for observations, rewards, dones, infos in play(env, 400):
        now, table = named(observations)["seats"][:, 0], named(observations)["table"]
        assert (table["turn"] == now["seat"]).all()
        assert (now["team"] == before["team"])[~dones].all() and not rewards[~dones].any()
        changed_seat |= (now["seat"] != before["seat"])[~dones].any()
        assert (table["day"][dones] == 1).all()
        assert [bool(info) for info in infos] == dones.tolist()
        lengths += 1
        for game in np.flatnonzero(dones):
            info = infos[game]
            rows = named(info["terminal_observation"])["seats"]
            assert rows["seat"][0] == before["seat"][game]
            left = np.bincount(rows["team"], rows["alive"])
            score = (left[before["team"][game]] == left.max()) / (left == left.max()).sum()
            assert rewards[game] == score and info["TimeLimit.truncated"] is False
            assert info["episode"] == {"r": score, "l": lengths[game]}
            scores.append(score)
        before, lengths[dones] = now, 0
    assert changed_seat == whole_team
    assert {0, 1} <= set(scores)


def test_games_differ_one_seed_repeats_them_and_global_generators_are_left_alone():
    before = pickle.dumps((random.getstate(), np.random.get_state()))
    env = SeatVecEnv(8, opponents="random", seed=1)
    first = seen(env)
    assert len(np.unique(first[-1], axis=0)) == 8
    assert not np.array_equal(first, seen(env))
    env.seed(1)
    assert np.array_equal(first, seen(env))
    env.seed()
    assert not np.array_equal(first, seen(env))
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before


def test_a_users_bot_moves_in_games_that_wait_for_different_lengths():
    friend, foe = Spy(0), Spy(0)
    options = {"seat": 0, "seating": "fixed", "players": 6, "max_days": 1}
    seen(SeatVecEnv(3, opponents=foe, teammates=friend, seed=0, **options), 8)
    assert (friend.seats, foe.seats) == ({1, 2}, {3, 4, 5})


@pytest.mark.parametrize("method", ["set_opponents", "set_teammates"])
@pytest.mark.parametrize(
    "make",
    [
        lambda **options: VecMonitor(SeatVecEnv(2, **options)),
        lambda **options: make_vec_env(SeatEnv, 2, env_kwargs=options),
    ],
)
def test_env_method_changes_a_pool_through_a_monitor(make, method):
    old, new = Spy(0), Spy(0)
    env = make(**{method.removeprefix("set_"): old}, **SHORT)
    env.seed(0)
    env.reset()
    env.env_method(method, [new])
    assert not new.seats
    list(play(env, 20))
    old.seats.clear()
    list(play(env, 5))
    assert new.seats and not old.seats


def test_bots_that_left_the_pool_are_let_go():
    env, gone = SeatVecEnv(4, seed=0, **SHORT), []
    env.reset()
    for _ in range(5):
        bot = load("random")
        gone.append(weakref.ref(bot))
        env.set_opponents([bot, "bloc"])
        list(play(env, 20))
    assert [each() is None for each in gone] == [True, True, True, True, False]


def test_a_bot_listed_more_often_is_drawn_more_often():
    env = SeatVecEnv(400, opponents=["random", "bloc", "bloc", "bloc"], whole_team=True, seed=0)
    env.reset()
    _, seldom, often = np.bincount(env._games._arena.seating.ravel())
    assert seldom / (seldom + often) == pytest.approx(0.25, abs=0.05)


def test_misuse_is_refused_and_changes_nothing():
    env = SeatVecEnv(4, seed=0)
    with pytest.raises(ZombiError, match=r"call reset\(\)"):
        env.step(np.full(4, 2))
    env.reset()
    with pytest.raises(IllegalMoveError, match=r"game 3: .* Legal actions"):
        env.step(np.array([2, 2, 2, 0]))
    with pytest.raises(ZombiError, match="env_method"):
        env.set_attr("opponents", "random")
    with pytest.raises(ZombiError, match="share one pool"):
        env.env_method("set_opponents", "random", indices=0)
    with pytest.raises(AttributeError, match="Did you mean 'set_opponents'"):
        env.env_method("set_opponent", "random")
    with pytest.raises(RulesError, match="no bots as teammates"):
        SeatVecEnv(4, whole_team=True, teammates="bloc")
    with pytest.raises(RulesError, match="games must be"):
        SeatVecEnv(0)
    assert np.array_equal(list(play(env, 9))[-1][0], seen(SeatVecEnv(4, seed=0), 9)[-1])
    assert is_masking_supported(env) and not env.has_attr("opponents")


def test_maskable_ppo_learns_on_it():
    torch.set_num_threads(1)
    env = SeatVecEnv(128, opponents="random", whole_team=True, players=6, talk="none")

    def score():
        return evaluate_policy(model, env, 1024, deterministic=False, warn=False)[0]

    model = MaskablePPO(
        "MlpPolicy", env, 1e-3, n_steps=32, batch_size=512, n_epochs=2, gamma=1, seed=0
    )
    before = score()
    model.learn(80_000)
    after = score()
    assert after > before + 0.08  # nearly four standard errors


def test_subprocesses_work_under_spawn():
    env = make_vec_env(
        "zombi_env:zombi/Seat-v0",
        2,
        seed=0,
        env_kwargs=SHORT,
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": "spawn"},
    )
    try:
        env.env_method("set_opponents", ["random", "bloc"])
        observations = seen(env, 10)
        assert not np.array_equal(observations[:, 0], observations[:, 1])
        model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, gamma=1).learn(64)
        assert len(model.ep_info_buffer) > 2
    finally:
        env.close()
