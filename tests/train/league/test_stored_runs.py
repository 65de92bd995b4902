"""Files of earlier releases open whole, play as they did, and resume."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.train.league.test_run import zombi
from zombi_env import View
from zombi_env.agents import load
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.agents.bots.neural.seat_policy import Shape
from zombi_env.agents.bots.neural.tensor_file import nest, read_tensors
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.settings.config_file import read_config
from zombi_env.train.support.process_group import ProcessGroup

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "tests" / "fixtures"
RELEASED = FIXTURES / "2472b39"
OWN = "--network=own_nets:Pointer"
# Each run's checkpoint, and the flags that began it.
RUNS = {
    "first": (FIXTURES / "checkpoint-v1.safetensors", [f"--config={FIXTURES / 'config-v1.toml'}"]),
    "typed": (RELEASED / CHECKPOINT, [f"--config={RELEASED / 'typed-config.toml'}"]),
    "written": (RELEASED / CHECKPOINT, [f"--config={RELEASED / 'config.toml'}"]),
    "own": (
        RELEASED / f"own-{CHECKPOINT}",
        [
            f"--config={RELEASED / 'typed-config.toml'}",
            OWN,
            "--set=league.snapshots=1",
            "--set=league.exploiters=0",
        ],
    ),
}


@pytest.fixture(autouse=True)
def own_nets(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


@pytest.mark.parametrize(("name", "prefix"), [("policy", ""), ("own-policy", "own_nets:Pointer@")])
def test_a_released_policy_gives_the_probabilities_that_it_gave(name, prefix):
    pinned = json.loads((RELEASED / "probabilities.json").read_text())[name.partition("-")[0]]
    bot = load(f"{prefix}{RELEASED / name}.safetensors")
    view = View.model_validate_json((RELEASED / "view.json").read_text())
    assert bot.probabilities(view) == pytest.approx(pinned, abs=1e-5)


@pytest.mark.parametrize("run", ["first", "typed", "own"])
def test_a_released_checkpoint_loses_no_array_on_its_way_into_a_learner(run):
    path = RUNS[run][0]
    saved = Checkpoint.load(path)
    again = Checkpoint.of(saved.restore(ProcessGroup()), saved.spent).parts
    for part, arrays in nest(read_tensors(path, "checkpoint", 2)[1]).items():
        assert all(np.array_equal(again[part][name], arrays[name]) for name in arrays), part
    assert bool(again["network"]["prior.weight"].any()) == (run != "first")


@pytest.mark.parametrize("how", ["--resume", "--restartable"])
@pytest.mark.parametrize("run", RUNS)
def test_a_released_run_goes_on(tmp_path, run, how):
    path, flags = RUNS[run]
    before = Checkpoint.load(shutil.copy(path, tmp_path / CHECKPOINT))
    flags = flags if how == "--restartable" else [OWN] * (OWN in flags)
    budget = before.spent.samples + 1
    assert not zombi("train", how, *flags, f"--set=samples={budget}", "--out", tmp_path)
    after = Checkpoint.load(tmp_path / CHECKPOINT)
    assert after.spent.updates == before.spent.updates + 1
    assert after.parts["adam.0"]["step"] > before.parts["adam.0"]["step"]
    assert after.config.differences(before.config) == ["samples"]
    assert read_config(tmp_path / "config.toml") == after.config


PLAY_AND_TRAIN = """
import json, shutil, sys
from pathlib import Path

from zombi_env import View
from zombi_env.agents import load
from zombi_env.agents.bots.neural.seat_policy import Shape
from zombi_env.train.league.run import resume_training, run_training
from zombi_env.train.settings.config_file import read_config

released = Path(sys.argv[1])
for name, changes in ("", {}), ("own-", {"network.module": "own_nets:Pointer"}):
    Path(f"{name}run").mkdir()
    shutil.copy(released / f"{name}checkpoint.safetensors", f"{name}run/checkpoint.safetensors")
    assert resume_training(Path(f"{name}run"), changes | {"samples": 7000})[1]
start = {"start_from": "champion", "samples": 1, "ppo.learning_rate": 0}
wide = {"network": {"seat": 128, "trunk": 384, "hidden": 192, "critic_width": 64, "grow": True}}
for name, changes in ("on", start), ("grown", start | wide):
    run_training(Path(name), read_config(released / "config.toml").changed(changes))
bots = "champion", "champion-search", "on/policy.safetensors", "grown/policy.safetensors"
view = View.model_validate_json((released / "view.json").read_text())
print(json.dumps([Shape(0, 0, 0), *(load(bot).probabilities(view) for bot in bots)]))
"""


def test_stored_networks_outlive_a_new_feature_of_each_kind(tmp_path):
    package = tmp_path / "zombi_env"
    others = shutil.ignore_patterns("agents", "eval", "train", "__pycache__")
    shutil.copytree(ROOT / "zombi_env", package, ignore=others)
    for name in ("agents", "eval", "train"):
        shutil.copytree(ROOT / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file, last in (
        ("features.py", "    favoured_by_them: Count\n"),
        ("features.py", "    focus_pledged: Flag  # by me\n"),
        ("critic_features.py", "    teammates: Annotated[list[Count], KINDS]\n"),
    ):
        path = package / "agents" / "bots" / "neural" / file
        path.write_text(path.read_text().replace(last, f"{last}    appended: Flag\n"))
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, Path(__file__).parent)))}
    command = [sys.executable, "-c", PLAY_AND_TRAIN, RELEASED]
    ran = subprocess.run(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, check=True)
    shape, champion, search, trained_on, grown = json.loads(ran.stdout)

    assert shape[4:] == [width + 1 for width in Shape(0, 0, 0)[4:]]
    view = View.model_validate_json((RELEASED / "view.json").read_text())
    assert search == pytest.approx(load("champion-search").probabilities(view), abs=1e-4)
    for found in (champion, trained_on, grown):
        assert found == pytest.approx(load("champion").probabilities(view), abs=1e-4)
    old, new = (read_policy(tmp_path / run / "policy.safetensors")[1] for run in ("on", "grown"))
    kept = len(old["critic.weight"]) - len(new["critic.weight"]) + shape[-1]
    grown_rows = np.delete(new["critic.weight"], range(kept, shape[-1]), 0)
    assert np.array_equal(grown_rows, old["critic.weight"])
