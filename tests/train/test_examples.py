import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import zombi_env
from zombi_env.agents import load
from zombi_env.train.convert import convert

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.set_num_threads(1)

    def run(name, argument):
        monkeypatch.setattr("sys.argv", [name, argument])
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    return run


@pytest.fixture
def moved(monkeypatch):
    """For each step of an optimiser: did it change a weight, and leave all of them finite?"""
    steps, step = [], torch.optim.Adam.step

    def watched(self, *args, **options):
        def weights():
            return torch.cat([p.detach().ravel() for g in self.param_groups for p in g["params"]])

        before = weights()
        step(self, *args, **options)
        steps.append(bool((weights() != before).any() and weights().isfinite().all()))

    monkeypatch.setattr(torch.optim.Adam, "step", watched)
    return steps


def test_sb3_trains_and_its_model_converts(run, moved):
    run("sb3_maskable_ppo.py", "2")
    assert moved == [True] * 32
    convert(Path("model.zip"), Path("model.safetensors"))
    game = zombi_env.Game(players=9, seed=0)
    game.play(load("model.safetensors").act(game.view(game.seat)))


@pytest.mark.parametrize("name", ["torchrl_ppo.py", "tianshou_dqn.py"])
def test_torchrl_and_tianshou_train(run, moved, name):
    run(name, "2")
    assert moved == [True, True]


def test_the_search_plays_a_game_and_leaves_its_worlds_alone(run, capsys):
    names = run("rollout_search.py", "1")
    assert "team scored" in capsys.readouterr().out
    world = zombi_env.Game(players=6, talk="none", max_days=1, seed=0)
    view = world.view(world.seat)
    assert names["LookAhead"]().score(world, view.legal_moves[0]) in (0, 0.5, 1)
    assert world.view(world.seat) == view


def test_torchrls_pettingzoo_wrapper_pays_every_seat():
    from torchrl.envs import PettingZooWrapper

    game = zombi_env.env(players=6, talk="none", max_days=1)
    env = PettingZooWrapper(game, use_mask=True, categorical_actions=True, seed=0)
    steps = env.rollout(1000)
    paid = [steps["next", agent, "reward"].sum().item() for agent in game.possible_agents]
    assert paid == list(game.result.rewards)


def test_tianshous_pettingzoo_wrapper_pays_every_seat():
    from tianshou.env import PettingZooEnv

    game = zombi_env.env(players=6, max_days=3)
    env, paid, over = PettingZooEnv(game), np.zeros(6), False
    observation, _ = env.reset(seed=0)
    while not over:
        observation, rewards, over, _, _ = env.step(np.flatnonzero(observation["mask"])[-1])
        paid += rewards
    assert paid.tolist() == list(game.result.rewards)


def test_the_recurrent_agent_trains_and_enters_a_match(run, moved, capsys):
    run("recurrent_ppo.py", "0")
    assert moved == [True] * 4
    assert "games=600" in capsys.readouterr().out
