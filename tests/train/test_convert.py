import base64
import io
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize

from tests.agents.positions import choices
from zombi_env import Batch, BotError, Game, cli, spaces
from zombi_env.agents import load
from zombi_env.agents.seat import SeatEnv
from zombi_env.train import convert as converter
from zombi_env.train.convert import convert
from zombi_env.train.vec_env import SeatVecEnv


def assert_same_chances(model, path, players, shown):
    """Over every phase of some games. `shown` gives the model's input for a batch."""
    bot, batch = load(path), Batch(16, players=players, seed=0)
    spread = 0
    for _ in range(150):
        for games, sights, _ in choices(batch.core):
            tensor, _ = model.policy.obs_to_tensor(shown(batch))
            expected = model.policy.get_distribution(tensor, batch.masks).distribution.probs
            expected = expected.detach().numpy()[games]
            assert np.allclose(
                bot.action_probabilities(sights)[:, : expected.shape[1]], expected, atol=1e-4
            )
            spread = max(spread, (expected.max(1) - 1 / batch.masks[games].sum(1)).max())
        batch.step(batch.random_actions())
    assert spread > 0.02  # else any two networks would agree


def with_keys(keys):
    parts = spaces.observation_space(6, np.float32)
    space = gymnasium.spaces.Dict([(key, parts[key]) for key in keys])
    seat = SeatEnv(players=6)
    return gymnasium.wrappers.TransformObservation(seat, lambda _: space.sample(), space)


def saved(folder, env=None, policy="MlpPolicy", algorithm=MaskablePPO, steps=0, **policy_kwargs):
    env = env or SeatEnv(players=6)
    model = algorithm(policy, env, n_steps=8, batch_size=8, seed=0, policy_kwargs=policy_kwargs)
    if steps:
        model.learn(steps)
    torch.nn.init.normal_(model.policy.action_net.weight, std=0.1)
    model.save(folder / "model.zip")
    return model


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for each, content in members.items():
            if content is not None:
                archive.writestr(each, content)


def pth(state):
    torch.save(state, file := io.BytesIO())
    return file.getvalue()


def refused(folder, words):
    with pytest.raises(BotError, match=words):
        convert(folder / "model.zip", folder / "out.safetensors")
    assert not (folder / "out.safetensors").exists()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"net_arch": []},
        {"net_arch": [8] * 6, "activation_fn": torch.nn.Tanh},
        {"net_arch": {"pi": [32], "vf": [8, 8]}, "activation_fn": torch.nn.ReLU},
        {"share_features_extractor": False, "optimizer_class": torch.optim.RMSprop},
    ],
)
def test_an_mlp_policy_keeps_its_chances(tmp_path, options):
    model = saved(tmp_path, SeatVecEnv(2, players=7), steps=16, **options)
    convert(tmp_path / "model.zip", tmp_path / "out.safetensors")
    assert_same_chances(model, tmp_path / "out.safetensors", 7, lambda batch: batch.observations)


@pytest.mark.parametrize(
    "keys", [("action_mask", "observation"), ("observation", "action_mask"), ("observation",)]
)
def test_a_multi_input_policy_keeps_its_chances(tmp_path, keys):
    def shown(batch):
        return {key: batch.masks if key == "action_mask" else batch.observations for key in keys}

    model = saved(tmp_path, with_keys(keys), "MultiInputPolicy")
    convert(tmp_path / "model.zip", tmp_path / "out.safetensors")
    assert_same_chances(model, tmp_path / "out.safetensors", 6, shown)


class Flag:
    """Unpickling this leaves a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.filterwarnings("ignore")
def test_no_pickled_object_is_loaded(tmp_path):
    flag, path = tmp_path / "flag", tmp_path / "model.zip"

    def plant(text):
        data = json.loads(text)
        for entry in data.values():
            if isinstance(entry, dict) and ":serialized:" in entry:
                entry[":serialized:"] = base64.b64encode(pickle.dumps(Flag(flag))).decode()
        return json.dumps(data)

    saved(tmp_path, activation_fn=torch.nn.ReLU)
    rewrite(path, "data", plant)
    for name in ("policy.optimizer.pth", "pytorch_variables.pth"):
        rewrite(path, name, lambda _: pth(Flag(flag)))
    convert(path, tmp_path / "fine.safetensors")
    assert load(tmp_path / "fine.safetensors") and not flag.exists()
    with pytest.raises(Exception):  # noqa: B017
        MaskablePPO.load(path)
    assert flag.exists()  # so the plant works

    flag.unlink()
    rewrite(path, "policy.pth", lambda _: pth({"action_net.weight": Flag(flag)}))
    refused(tmp_path, "more than plain tensors")
    assert not flag.exists()


class Halving(FlattenExtractor):
    def forward(self, observations):
        return observations / 2


class OwnPolicy(MaskableActorCriticPolicy):
    pass


class ReLU(torch.nn.ReLU):
    pass


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (lambda: {"activation_fn": torch.nn.ELU}, "activation is 'ELU'"),
        (lambda: {"activation_fn": ReLU}, "test_convert.ReLU"),
        (lambda: {"features_extractor_class": Halving}, "features extractor is .*Halving"),
        (lambda: {"policy": OwnPolicy}, "policy comes from .*test_convert"),
        (lambda: {"algorithm": PPO}, "only MaskablePPO's own"),
        (lambda: {"env": gymnasium.make("CartPole-v1")}, "actions are not those"),
        (lambda: {"env": VecNormalize(SeatVecEnv(2)), "steps": 16}, "VecNormalize"),
        (lambda: {"env": gymnasium.wrappers.NormalizeObservation(SeatEnv())}, "a wrapper"),
        (lambda: {"env": gymnasium.wrappers.FrameStackObservation(SeatEnv(), 2)}, "a wrapper"),
    ],
)
def test_what_would_play_differently_is_refused(tmp_path, options, words):
    saved(tmp_path, **options())
    refused(tmp_path, words)


def changed(**tensors):
    return lambda old: pth(torch.load(io.BytesIO(old), weights_only=True) | tensors)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("data", lambda _: None, "has no data"),
        ("data", lambda old: old[:100], "damaged"),
        ("data", lambda _: "[" * 100_000, "damaged"),
        ("data", lambda _: "[]", "not a model's"),
        ("data", lambda _: '{"policy_class": 3}', "policy comes from"),
        ("policy.pth", lambda _: None, "has no policy.pth"),
        ("policy.pth", lambda old: old[:1000], "damaged"),
        ("policy.pth", lambda _: pth([1]), "plain tensors"),
        ("policy.pth", lambda _: pth({}), "no 'action_net.weight'"),
        ("policy.pth", changed(extra=torch.zeros(1)), "'extra'"),
        ("policy.pth", changed(**{"action_net.bias": torch.zeros(3)}), "layer 2 has shape"),
        ("policy.pth", changed(**{"action_net.bias": torch.zeros(33) / 0}), "not finite"),
        ("policy.pth", changed(wide=torch.zeros(1).expand(10**6, 10**6)), "limit"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, name, change, words):
    saved(tmp_path, net_arch=[4, 4])
    rewrite(tmp_path / "model.zip", name, change)
    refused(tmp_path, words)


@pytest.mark.parametrize("limit", ["MAX_ZIP_BYTES", "MAX_WEIGHT_BYTES", "MAX_DATA_BYTES"])
def test_each_size_limit_holds(tmp_path, monkeypatch, limit):
    saved(tmp_path)
    monkeypatch.setattr(converter, limit, 1000)
    refused(tmp_path, "limit of 1,000 bytes")


def test_the_command_converts_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    def zombi(*args):
        with pytest.raises(SystemExit) as stop:
            cli.main(["convert", *args])
        return stop.value.code

    monkeypatch.chdir(tmp_path)
    saved(tmp_path)
    Path("notes.zip").write_text("mine")
    assert zombi("model.zip", "бот.safetensors") == 0
    assert "for 6 players" in capsys.readouterr().out and load("бот.safetensors")
    assert "already exists" in zombi("model.zip", "notes.zip")
    assert Path("notes.zip").read_text() == "mine"
    assert "name it new.safetensors" in zombi("model.zip", "new.zip")
    assert "not a model's .zip" in zombi("notes.zip", "new.safetensors")
    assert "cannot read absent.zip" in zombi("absent.zip", "new.safetensors")


def test_a_model_of_the_float32_environment_converts(tmp_path):
    MaskablePPO("MlpPolicy", SeatVecEnv(games=2, dtype="float32")).save(tmp_path / "model.zip")
    convert(tmp_path / "model.zip", tmp_path / "model.safetensors")
    view = (game := Game(seed=0)).view(game.seat)
    assert load(tmp_path / "model.safetensors").act(view) in view.legal_moves
