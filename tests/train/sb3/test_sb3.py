import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.train.test_convert import assert_same_chances
from zombi_env import Batch, Rules, ZombiError, named
from zombi_env.agents.bots.neural.flat_policy import FlatPolicy
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.train.sb3 import recipe as sb3
from zombi_env.train.sb3.checkpoint import CHECKPOINT, read_checkpoint
from zombi_env.train.sb3.inputs import chosen_inputs
from zombi_env.train.settings.config import Config

FIXTURE = Path(__file__).parents[2] / "fixtures" / "sb3-checkpoint-v1.safetensors"
RULES, ONE_UPDATE = Rules(players=6, max_days=2), 1e-9


def train_sb3(rules, minutes, out, seed, device="cpu", **how):
    settings = {"rules": rules.model_dump(), "minutes": minutes, "seed": seed, "device": device}
    sb3.train_sb3(Config().changed(settings), out, **how)
    return out / "policy.safetensors"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    sizes = {"GAMES": 8, "STEPS": 32, "MINIBATCH": 64, "SNAPSHOT_EVERY": 1, "SNAPSHOTS": 3}
    for name, value in (sizes | {"LAYERS": {"pi": [4], "vf": [4]}}).items():
        monkeypatch.setattr(sb3, name, value)


def watch(monkeypatch, before_update):
    update = sb3._update

    def watched(model, rate):
        before_update(model)
        update(model, rate)

    monkeypatch.setattr(sb3, "_update", watched)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_leaves_logs_and_a_policy_with_the_learners_chances(tmp_path, monkeypatch, capsys):
    models, inputs = [], chosen_inputs(6)
    watch(monkeypatch, models.append)
    monkeypatch.setattr(sb3, "FIRST_RATE", 0.03)
    path = train_sb3(RULES, ONE_UPDATE, tmp_path / "new" / "run", seed=2**63 - 1)
    assert_same_chances(models[0], path, 6, lambda batch: inputs(batch.observations, batch.masks))
    assert models[0].gamma == 1
    tags = EventAccumulator(str(path.parent / "logs")).Reload().Tags()["scalars"]
    assert {"rollout/ep_rew_mean", "train/value_loss"} <= set(tags)
    assert "256 steps" in capsys.readouterr().err


def test_one_seed_repeats_an_update(tmp_path):
    runs = [train_sb3(RULES, ONE_UPDATE, tmp_path / str(n), n // 2) for n in range(3)]
    first, again, other = (read_policy(path)[1]["1.weight"] for path in runs)
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_it_plays_its_snapshots_and_an_interrupt_loses_only_the_last(tmp_path, monkeypatch):
    met = []

    def look(model):
        seating = model.env.unwrapped._games
        pool = [seating._arena.bots[place] for place in seating._opponents]
        met.append(next(bot for bot in pool if isinstance(bot, FlatPolicy)).weights["1.weight"])
        assert np.array_equal(met[-1], model.policy.action_net.weight.detach())
        if len(met) == 6:
            raise KeyboardInterrupt

    watch(monkeypatch, look)
    threads = torch.get_num_threads()
    monkeypatch.setattr(
        torch.distributions.Distribution, "_validate_args", True
    )  # TorchRL unsets it
    with pytest.raises(KeyboardInterrupt):
        train_sb3(RULES, 10, tmp_path, 0)
    assert len(np.unique(met, axis=0)) == 6
    assert np.array_equal(read_policy(tmp_path / "policy.safetensors")[1]["1.weight"], met[-1])
    saved = read_checkpoint(tmp_path, RULES)
    assert saved.steps == 5 * 256
    assert sum(part.startswith("snapshot") for part in saved.parts) == 3
    assert torch.get_num_threads() == threads and torch.distributions.Distribution._validate_args


def test_the_version_1_fixture_resumes_without_a_pickle(tmp_path, monkeypatch):
    def forbidden(*args, **options):
        raise AssertionError("unpickled")

    def look(model):
        weight = model.policy.action_net.weight
        assert np.array_equal(weight.detach(), before.parts["policy"]["action_net.weight"])
        assert model.policy.optimizer.state[weight]["step"] == 4

    shutil.copy(FIXTURE, tmp_path / CHECKPOINT)
    before = read_checkpoint(tmp_path, RULES)
    watch(monkeypatch, look)
    for module, name in ((pickle, "load"), (pickle, "loads"), (torch, "load")):
        monkeypatch.setattr(module, name, forbidden)
    path = train_sb3(RULES, ONE_UPDATE, tmp_path, 0, resume=True)
    after = read_checkpoint(tmp_path, RULES)
    assert (before.steps, after.steps, read_policy(path)[0]["steps"]) == (256, 512, "512")
    assert after.parts["adam.0"]["step"] == 8
    assert np.array_equal(*(each.parts["snapshot.1"]["0.weight"] for each in (before, after)))


@pytest.mark.parametrize(
    ("file", "seed"), [(FIXTURE, 7), (FIXTURE.parent / "2472b39" / CHECKPOINT, 5)]
)
def test_a_released_run_goes_on_under_restartable_and_keeps_its_seed(tmp_path, file, seed):
    shutil.copy(file, tmp_path / CHECKPOINT)
    before = read_checkpoint(tmp_path, RULES, seed)
    train_sb3(RULES, before.seconds / 60 + ONE_UPDATE, tmp_path, seed, restartable=True)
    after = read_checkpoint(tmp_path, RULES)
    assert (after.steps, after.seed) == (before.steps + 256, seed)
    with pytest.raises(ZombiError, match=f"other settings: seed was {seed}, and is now 0"):
        train_sb3(RULES, 1, tmp_path, 0, restartable=True)


def test_another_runs_folder_is_never_written(tmp_path):
    (tmp_path / "policy.safetensors").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ZombiError, match="not empty"):
        train_sb3(RULES, ONE_UPDATE, tmp_path, 0)
    with pytest.raises(ZombiError, match="no such run to resume: it has no sb3-checkpoint"):
        train_sb3(RULES, ONE_UPDATE, tmp_path, 0, resume=True)
    assert contents(tmp_path) == before
    shutil.copy(FIXTURE, tmp_path / CHECKPOINT)
    before = contents(tmp_path)
    with pytest.raises(ZombiError, match="--resume"):
        train_sb3(RULES, ONE_UPDATE, tmp_path, 0)
    with pytest.raises(ZombiError, match="other rules: max_days=2"):
        train_sb3(Rules(players=6), ONE_UPDATE, tmp_path, 0, resume=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("header", "arrays", "words"),
    [
        ({"version": "2"}, {}, "version 2, and this release reads up to version 1"),
        ({"format": "other"}, {}, "its format is 'other'"),
        ({"rules": "{"}, {}, "cannot resume"),
        ({"steps": "-1"}, {}, "-1 steps"),
        ({}, {"policy/action_net.bias": [0]}, "does not fit"),
        ({}, {"policy/action_net.bias": [np.nan]}, "not finite"),
        ({}, {"adam.0/exp_avg": [0]}, "does not fit"),
        ({}, {"snapshot.0/0.bias": [0]}, "does not fit"),
        (None, {}, "cannot resume"),
    ],
)
def test_a_damaged_or_newer_checkpoint_is_refused_and_kept(tmp_path, header, arrays, words):
    with safetensors.safe_open(FIXTURE, "numpy") as file:
        notes = file.metadata() | (header or {})
    arrays = safetensors.numpy.load_file(FIXTURE) | {k: np.float32(v) for k, v in arrays.items()}
    data = safetensors.numpy.save(arrays, notes)
    (tmp_path / CHECKPOINT).write_bytes(data[:-9] if header is None else data)
    before = contents(tmp_path)
    with pytest.raises(ZombiError, match=words):
        train_sb3(RULES, ONE_UPDATE, tmp_path, 0, resume=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "bad", [{"minutes": 0}, {"minutes": float("nan")}, {"seed": -1}, {"device": "abacus"}]
)
def test_a_bad_argument_leaves_no_folder(tmp_path, bad):
    with pytest.raises(ZombiError, match=next(iter(bad))):
        train_sb3(RULES, out=tmp_path / "run", **{"minutes": 1, "seed": 0} | bad)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("players", [6, 16])
def test_the_chosen_inputs_read_the_fields_they_name(players):
    batch, inputs = Batch(64, players=players, seed=0), chosen_inputs(players)
    for _ in range(300):
        batch.step(batch.random_actions())
    encoded, fields = inputs(batch.observations, batch.masks), named(batch.observations)
    assert np.allclose(encoded[:, :3], fields["table"]["zombies"] / 3)
    assert np.array_equal(encoded[:, -3:], fields["seats"]["applied"][:, -1:] == np.arange(3))


def test_a_nan_gradient_stops_the_run_and_keeps_its_last_files(tmp_path, monkeypatch):
    def spoil(model):
        if model.num_timesteps:
            good.update({path: path.read_bytes() for path in tmp_path.glob("*.safetensors")})
            model.policy.action_net.bias.register_hook(lambda gradient: gradient * np.nan)

    good = {}
    watch(monkeypatch, spoil)
    with pytest.raises(ZombiError, match="diverged: NaN or infinity in the weights"):
        train_sb3(RULES, 1, tmp_path, 0)
    assert len(good) == 2 and good.items() <= contents(tmp_path).items()
