import copy
import pickle
import random
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import state_test

import zombi_env
from zombi_env import Game, IllegalMoveError, RulesError, ZombiError, named
from zombi_env.engine.codes import Phase, Step

SIZES = range(6, 17)
# PettingZoo's tests warn of every Dict observation, though that is its own way to carry a mask.
pytestmark = pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each)")


def pick(observation, luck):
    return luck.choice(np.flatnonzero(observation["action_mask"]).tolist())


def turns(env, seed):
    """Play a whole game at random, pausing before each step."""
    luck = random.Random(seed)
    env.reset(seed=seed)
    for agent in env.agent_iter():
        observation, reward, over, _, _ = env.last()
        yield agent, observation, reward, over
        env.step(None if over else pick(observation, luck))


def go_on(env, steps=10**6):
    """All that the agents are told from here on, under one fixed way of playing."""
    luck, told = random.Random(0), []
    for agent in env.agent_iter(steps):
        observation, reward, over, _, _ = env.last()
        told.append((agent, observation["observation"].tobytes(), reward, over))
        env.step(None if over else pick(observation, luck))
    return told


def started(seed=0, **options):
    env = zombi_env.env(**options)
    env.reset(seed=seed)
    return env


@pytest.mark.parametrize("players", SIZES)
def test_pettingzoo_accepts_every_table(players):
    api_test(zombi_env.env(players=players, max_days=3), num_cycles=1000)
    seed_test(lambda: zombi_env.env(players=players), num_cycles=20)


@pytest.mark.parametrize("players", [6, 9, 16])
def test_state_test(players):
    options = {"players": players, "illegal": "replace"}
    state_test(zombi_env.env(**options), zombi_env.parallel_env(**options), num_cycles=100)


def test_the_registry_passes_options_on():
    env = pettingzoo.make("aec", "zombi/zombipocalypse-v0", teams="4+3", talk="None")
    assert env.unwrapped is env
    assert (env.rules.teams, env.rules.talk) == ((4, 3), "none")
    assert env.possible_agents == [f"player_{seat}" for seat in range(7)]


@pytest.mark.parametrize("seed", range(6))
def test_each_seat_is_paid_its_teams_score_and_both_accounts_agree(seed):
    env, from_last, from_rewards = zombi_env.env(players=6 + 2 * seed), Counter(), Counter()
    for agent, _, reward, over in turns(env, seed):
        from_last[agent] += reward
        from_rewards.update(env.rewards)
        assert over or reward == 0
    for agent in env.possible_agents:
        team = named(env.observe(agent)["observation"])["seats"]["team"][0]
        assert from_last[agent] == from_rewards[agent] == env.result.scores[team]
    assert sum(env.result.scores) == pytest.approx(1)


def test_the_selected_agent_can_act_after_deaths_and_the_eaten_stay():
    env, eaten_turns = zombi_env.env(), 0
    for seed in range(5):
        for _, observation, _, over in turns(env, seed):
            assert observation["action_mask"].any() != over
            if not over:
                assert env.agents == env.possible_agents
                eaten_turns += not named(observation["observation"])["seats"]["alive"][0]
    assert eaten_turns > 0


@pytest.mark.parametrize(("max_days", "reason"), [(1, "day_limit"), (1000, "hall_empty")])
def test_nobody_is_asked_to_act_after_the_end(max_days, reason):
    env = started(max_days=max_days)
    while env.result is None:
        go_on(env, 1)
    assert env.result.reason == reason
    assert all(env.terminations.values()) and not any(env.truncations.values())
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
    with pytest.raises(IllegalMoveError, match="only action is None"):
        env.step(0)
    assert [(agent, over) for agent, _, _, over in go_on(env)] == [
        (agent, True) for agent in env.possible_agents
    ]
    assert env.result.reason == reason
    for late in (env.last, lambda: env.step(None)):
        with pytest.raises(ZombiError, match="call reset"):
            late()


def test_observing_off_turn_changes_nothing_and_offers_no_action():
    watched, left_alone = zombi_env.env(max_days=3), zombi_env.env(max_days=3)
    for (acting, seen, *_), (_, same, *_) in zip(
        turns(watched, 1), turns(left_alone, 1), strict=True
    ):
        assert np.array_equal(seen["observation"], same["observation"])
        for seat, agent in enumerate(watched.possible_agents):
            observation = watched.observe(agent)
            assert named(observation["observation"])["table"]["me"] == seat
            assert agent == acting or not observation["action_mask"].any()


def test_what_is_returned_is_the_callers_to_keep_and_to_change():
    env = started(illegal="replace")
    first, *_, info = env.last()
    before = copy.deepcopy(first)
    env.last()[0]["observation"][:] = env.last()[0]["action_mask"][:] = 0
    assert all(np.array_equal(env.last()[0][key], before[key]) for key in before)
    env.step(0)
    assert all(np.array_equal(first[key], before[key]) for key in before)
    assert info == {"illegal_actions": 0}


def test_copies_and_pickles_go_on_identically_from_every_phase_and_step():
    env, met = zombi_env.env(talk="whispers"), set()
    for seed in range(6):
        for _, observation, _, _ in turns(env, seed):
            table = named(observation["observation"])["table"]
            if (now := (table["phase"].item(), table["draft"]["step"].item())) not in met:
                met.add(now)
                original = copy.deepcopy(env)
                twins = copy.deepcopy(original), pickle.loads(pickle.dumps(env))
                assert np.array_equal(original.state(), env.state())
                assert go_on(original) == go_on(twins[0]) == go_on(twins[1])
    assert {phase for phase, _ in met} == set(Phase)
    assert {step for _, step in met} == set(Step)


def test_a_copy_resets_as_its_original_does():
    env = started(5)
    twin = pickle.loads(pickle.dumps(env))
    env.reset(), twin.reset()
    assert go_on(env) == go_on(twin)


def test_one_seed_repeats_a_run_of_different_games_without_global_generators():
    def run(global_seed):
        random.seed(global_seed), np.random.seed(global_seed)
        before = random.getstate(), pickle.dumps(np.random.get_state())
        env, games = started(3), []
        for _ in range(3):
            games.append(tuple(go_on(env, 100)))
            env.reset(options={"unknown": 1})
        assert (random.getstate(), pickle.dumps(np.random.get_state())) == before
        return games

    assert run(1) == run(2)
    assert len(set(run(1))) == 3
    assert go_on(started(None), 200) != go_on(started(None), 200)


def test_it_plays_the_game_of_that_seed_by_whole_moves_too():
    env, game, luck = started(4, max_days=2), Game(seed=4, max_days=2), random.Random(0)
    while game.result is None:
        view = env.view(env.agent_selection)
        assert view == game.view(game.seat)
        move = luck.choice(view.legal_moves)
        env.step(move), game.play(move)
    assert env.result == game.result
    assert env.record() == game.record()


@pytest.mark.parametrize("action", [0, -1, 42, 66, 2**70, None, 2.0, "2", np.array([2, 3])])
def test_an_illegal_action_names_the_legal_ones_and_changes_nothing(action):
    env = started()
    with pytest.raises(IllegalMoveError, match=r"2 \(hall\), 3 \(attic\), 4 \(basement\)"):
        env.step(action)
    assert go_on(env, 50) == go_on(started(), 50)


@pytest.mark.parametrize("action", [np.int8(3), np.uint64(3), np.array(3)])
def test_numpy_integers_are_actions(action):
    env, plain = started(), started()
    env.step(action), plain.step(3)
    assert np.array_equal(env.state(), plain.state())


@pytest.mark.parametrize("action", [0, -1, 66, 2**70])
def test_replace_takes_the_lowest_legal_action_and_counts_it_for_that_seat(action):
    env, plain = started(illegal="Replace"), started()
    culprit = env.agent_selection
    env.step(action), plain.step(2)
    env.step(4), plain.step(4)
    assert np.array_equal(env.state(), plain.state())
    assert env.infos == {agent: {"illegal_actions": agent == culprit} for agent in env.agents}
    with pytest.raises(IllegalMoveError):
        env.step(None)
    env.reset()
    assert env.infos[culprit] == {"illegal_actions": 0}


@pytest.mark.parametrize(
    "use",
    [
        lambda env: env.step(0),
        lambda env: env.last(),
        lambda env: env.observe("player_0"),
        lambda env: next(env.agent_iter()),
        lambda env: env.state(),
        lambda env: env.render(),
        lambda env: env.view("player_0"),
        lambda env: env.record(),
        lambda env: env.result,
        lambda env: env.rewards,
        lambda env: env.num_agents,
    ],
)
def test_use_before_reset_says_to_reset(use):
    with pytest.raises(ZombiError, match=r"call reset\(\) first"):
        use(zombi_env.env(render_mode="ansi"))


def test_misuse_is_named():
    env = started()
    with pytest.raises(ZombiError, match="must call step"):
        list(env.agent_iter())
    with pytest.raises(ZombiError, match="player_0 to player_8"):
        env.observe("player_9")
    with pytest.raises(RulesError, match="seed must be"):
        env.reset(seed=-1)
    assert go_on(env, 20) == go_on(started(), 20)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 5}, "players"),
        ({"player": 9}, "Did you mean 'players'"),
        ({"render_mode": "rgb"}, "ansi, human, rgb_array"),
        ({"render_seat": 9}, "0 to 8"),
        ({"illegal": True}, "raise, replace"),
    ],
)
def test_impossible_options_are_named(options, cause):
    with pytest.raises(RulesError, match=cause):
        zombi_env.env(**options)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_is_headless_and_changes_with_play_and_viewpoint(mode, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    frames = set()
    for seat in (None, 0, 1):
        env = started(render_mode=mode, render_seat=seat)
        for _ in range(2):
            frames.add(np.asarray(env.render()).tobytes())
            go_on(env, 60)
    assert len(frames) == 6


def test_human_mode_prints_each_step(capsys):
    render_test(zombi_env.env)
    capsys.readouterr()
    shown, told = started(render_mode="human"), started(render_mode="ansi")
    assert told.render() in capsys.readouterr().out
    shown.step(3), told.step(3)
    assert told.render() in capsys.readouterr().out
    with pytest.warns(UserWarning, match="render_mode"):
        assert started().render() is None


def test_the_action_space_samples_legal_actions_evenly_and_checks_masks():
    space = zombi_env.env().action_space("player_0")
    assert space == gymnasium.spaces.Discrete(42)
    space.seed(0)
    mask = np.zeros(42, np.int8)
    assert space.sample(mask) == 0
    mask[[0, 7, 41]] = 1
    counts = Counter(space.sample(mask) for _ in range(3000))
    assert set(counts) == {0, 7, 41} and min(counts.values()) > 900
    for bad in (mask * 2, mask[1:], mask.reshape(6, 7)):
        with pytest.raises(AssertionError, match="sample mask"):
            space.sample(bad)
