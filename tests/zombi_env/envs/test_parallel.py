import copy
import pickle
import random
from collections import Counter

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import zombi_env
from zombi_env import IllegalMoveError, ZombiError

PASS_ONLY = [1] + [0] * 41


def choose(observations, luck):
    return {a: luck.choice(np.flatnonzero(o["action_mask"])) for a, o in observations.items()}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", range(6, 17))
def test_pettingzoo_accepts_every_table(players):
    parallel_api_test(zombi_env.parallel_env(players=players, max_days=1))
    parallel_seed_test(lambda: zombi_env.parallel_env(players=players, illegal="replace"), 2)


def test_it_is_the_aec_game_with_the_waiting_seats_passing():
    env, turns = pettingzoo.make("parallel", "zombi/zombipocalypse-v0"), zombi_env.env()
    (observations, infos), luck, returns = env.reset(seed=2), random.Random(0), Counter()
    turns.reset(seed=2)
    while env.agents:
        active = turns.agent_selection
        assert [agent for agent, info in infos.items() if info["active"]] == [active]
        for agent, observation in observations.items():
            expected = turns.observe(agent)
            mask = expected["action_mask"].tolist() if agent == active else PASS_ONLY
            assert np.array_equal(observation["observation"], expected["observation"])
            assert observation["action_mask"].tolist() == mask
        actions = choose(observations, luck)
        observations, rewards, ended, cut_short, infos = env.step(actions)
        turns.step(actions[active])
        returns.update(rewards)
        assert set(ended.values()) == {not env.agents} and not any(cut_short.values())
    assert tuple(returns.values()) == env.result.rewards == turns.result.rewards
    assert not any(info["active"] for info in infos.values())
    assert env.record() == turns.record()
    assert env.view("player_1") == turns.view("player_1")
    with pytest.raises(IllegalMoveError, match="over"):
        env.step(actions)


def test_what_was_returned_never_changes_and_copies_go_on_identically():
    env, luck = zombi_env.parallel_env(illegal="replace", max_days=1), random.Random(0)
    returned = [env.reset(seed=0)]
    kept, twin = copy.deepcopy(returned), pickle.loads(pickle.dumps(env))
    while env.agents:
        actions = dict.fromkeys(env.agents, luck.randrange(42))
        returned.append(env.step(actions))
        kept.append(copy.deepcopy(twin.step(actions)))
    assert all(map(data_equivalence, returned, kept))
    assert sum(info["illegal_actions"] for info in returned[-1][-1].values()) > 0


def test_only_the_active_agents_action_is_needed_and_checked():
    env = zombi_env.parallel_env()
    with pytest.raises(ZombiError, match="reset"):
        env.step({})
    (active,) = (agent for agent, info in env.reset(seed=0)[1].items() if info["active"])
    before = env.state()
    for actions, cause in (({}, active), ([2] * 9, "dict"), ({active: 0}, "Legal actions")):
        with pytest.raises(IllegalMoveError, match=cause):
            env.step(actions)
    assert np.array_equal(env.state(), before)
    env.step(dict.fromkeys(env.agents) | {active: 3})
    assert not np.array_equal(env.state(), before)
