import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from zombi_env import Batch, BotError, Game
from zombi_env.agents import load
from zombi_env.agents.bots.neural.flat_policy import Inputs
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy
from zombi_env.agents.seat import SeatEnv
from zombi_env.engine.state import observation_size

FIXTURE = Path(__file__).parents[3] / "fixtures" / "flat-policy-v1.safetensors"


def test_the_version_1_fixture_still_gives_its_chances():
    game = Game(players=6, seed=0)
    probabilities = load(FIXTURE).probabilities(game.view(game.seat))
    assert probabilities == pytest.approx([0.2974, 0.2835, 0.419], abs=1e-4)


def test_it_plays_by_view_in_a_batch_and_in_a_seat():
    bot, game = load(FIXTURE, seed=0), Game(players=6, max_days=2, seed=0)
    while game.result is None:
        game.play(bot.act(game.view(game.seat)))
    batch = Batch(8, players=6, seed=0)
    for _ in range(50):
        actions = bot.act_batch(batch.observations, batch.masks)
        assert batch.masks[np.arange(8), actions].all()
        batch.step(actions)
    env = SeatEnv(players=6, opponents=FIXTURE, teammates=str(FIXTURE))
    env.reset(seed=0)
    while not env.step(env.action_masks().argmax())[2]:
        pass


def test_it_needs_no_torch():
    code = (
        "import sys, zombi_env, zombi_env.agents\n"
        "game = zombi_env.Game(players=6, seed=0)\n"
        "game.play(zombi_env.agents.load(sys.argv[1]).act(game.view(game.seat)))\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, FIXTURE], check=True)


def test_another_table_size_is_refused_by_name():
    game = Game(players=9, seed=0)
    with pytest.raises(BotError, match="trained for 6 players and cannot play with 9"):
        load(FIXTURE).act(game.view(game.seat))


def test_inputs_are_scaled_counts_then_flags():
    size = observation_size(6)
    counts = np.array([[1, 0.5], [size + 2, 3]], np.float32)
    inputs = Inputs(6, counts, np.array([[0, -1], [1, 5], [1, 6]], np.float32))
    observations, masks = np.zeros((1, size), np.int8), np.ones((1, 33), np.int8)
    observations[0, :2] = -1, 6
    assert inputs(observations, masks).tolist() == [[3, 3, 1, 0, 1]]
    with pytest.raises(BotError, match="6 players"):
        inputs(observations[:, :5], masks)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("players", [5]),
        ("players", [7]),
        ("players", [6, 6]),
        ("activation", [2]),
        ("counts", [[10_000, 1]]),
        ("counts", [[-1, 1]]),
        ("flags", [[0.5, 1]]),
        ("flags", [0, 1]),
        ("0.weight", [[1.0]]),
        ("0.bias", None),
        ("0.weight", None),
        ("1.weight", None),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, name, value):
    _, weights = read_policy(FIXTURE)
    del weights[name]
    if value is not None:
        weights[name] = np.array(value)
    write_policy(tmp_path / "bad.safetensors", "flat", weights)
    with pytest.raises(BotError, match="do not fit its network"):
        load(tmp_path / "bad.safetensors")
