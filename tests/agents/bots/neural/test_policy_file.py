import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from threadpoolctl import threadpool_info, threadpool_limits

from zombi_env import Batch, BotError, Game, ZombiError
from zombi_env.agents import load
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy

FIXTURES = Path(__file__).parents[3] / "fixtures"
POLICY = FIXTURES / "seats-policy-v1.safetensors"


def mean_moves(bot):
    """One number for each position of a game: it moves if any feature or layer does."""
    game, rng, found = Game(seed=3, players=7, talk="whispers"), np.random.default_rng(0), []
    while game.seat is not None and len(found) < 400:
        view = game.view(game.seat)
        probabilities = np.array(bot.probabilities(view))
        found.append(float(probabilities @ np.linspace(0, 1, len(probabilities))))
        game.play(view.legal_moves[int(rng.random() * len(probabilities))])
    return found


def test_a_stored_policy_gives_the_probabilities_that_it_always_gave():
    pinned = json.loads((FIXTURES / "seats-policy-v1.json").read_text())
    assert mean_moves(load(POLICY)) == pytest.approx(pinned, abs=2e-4)


@pytest.mark.parametrize(
    ("header", "weights", "said"),
    [
        ({"version": "3"}, {}, "policy is version 3, and this release reads up to version 2"),
        ({"version": "one"}, {}, "no valid version"),
        ({"format": "zombi-checkpoint"}, {}, "its format is 'zombi-checkpoint'"),
        ({"env": "zombipocalypse-v1"}, {}, "it plays 'zombipocalypse-v1'"),
        ({"network": "os:system"}, {}, "its network is 'os:system'"),
        ({}, {"seat.weight": np.zeros((3, 3), np.float32)}, "layer seat has shapes"),
        ({}, {"seat.weight": np.zeros((999, 8), np.float32)}, "features, and this release has"),
        ({}, {"seat.bias": np.full(8, np.nan, np.float32)}, "not finite"),
        ({}, {"seat.bias": np.zeros(8, np.int8)}, "not finite float32"),
    ],
)
def test_a_wrong_policy_is_refused_by_name(tmp_path, header, weights, said):
    old_header, old_weights = read_policy(POLICY)
    safetensors.numpy.save_file(old_weights | weights, tmp_path / "p.st", old_header | header)
    with pytest.raises(BotError, match=said):
        load(tmp_path / "p.st")


@pytest.mark.parametrize(
    "data", [b"", POLICY.read_bytes()[:-1], pickle.dumps({})], ids=["empty", "cut", "pickle"]
)
def test_a_damaged_policy_is_refused(tmp_path, data):
    (tmp_path / "p.safetensors").write_bytes(data)
    with pytest.raises(BotError, match="damaged, or is not a safetensors file"):
        load(tmp_path / "p.safetensors")


def test_weights_that_overflow_still_give_a_legal_move(tmp_path):
    header, weights = read_policy(POLICY)
    huge = {name: np.sign(array) * np.float32(1e30) for name, array in weights.items()}
    safetensors.numpy.save_file(huge, tmp_path / "p.safetensors", header)
    view = (game := Game(seed=0)).view(game.seat)
    with np.errstate(all="ignore"):
        assert load(tmp_path / "p.safetensors").act(view) in view.legal_moves


def test_a_flat_policy_multiplies_on_one_thread_and_leaves_the_callers_setting(monkeypatch):
    def threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    bot = load(FIXTURES / "flat-policy-v1.safetensors")
    seen, batch = [], Batch(4, seed=0, players=6)
    watched = (seen.append(threads()) or layer for layer in bot._layers)
    monkeypatch.setattr(bot, "_layers", watched)
    with threadpool_limits(2, "blas"):
        bot.act_batch(batch.observations, batch.masks)
        assert (set(seen), threads()) == ({1}, 2)


def test_a_runs_folder_points_to_its_policy(tmp_path):
    (tmp_path / "policy.safetensors").write_bytes(POLICY.read_bytes())
    with pytest.raises(BotError, match=r"its policy is .*policy\.safetensors"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("array", "said"), [([np.nan], "not finite"), (np.zeros(10**6), "larger than the limit")]
)
def test_a_file_that_could_not_be_read_is_not_written(tmp_path, monkeypatch, array, said):
    monkeypatch.setattr("zombi_env.agents.bots.neural.tensor_file.MAX_BYTES", 10**6)
    (path := tmp_path / "p.safetensors").write_bytes(POLICY.read_bytes())
    with pytest.raises(ZombiError, match=f"was not written.*{said}"):
        write_policy(path, "seats", read_policy(path)[1] | {"seat.bias": array})
    assert path.read_bytes() == POLICY.read_bytes()
