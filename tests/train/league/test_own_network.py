import json
import math
import shlex
import signal

import numpy as np
import pytest
import torch

from tests.train.league.test_run import zombi
from tests.train.runs import FLAGS, SMALL, small
from zombi_env import BotError, Game, Rules
from zombi_env.agents import load
from zombi_env.eval import play_match
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.own_network import make_network
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.run import POLICY, resume_training, run_training
from zombi_env.train.support.process_group import ProcessGroup
from zombi_env.train.support.run_log import RunLog

HERE = "tests.train.league.own_nets"
LEAGUE = [
    "--set=league.opponents={self=1,snapshot=1,exploiter=1}",
    "--set=league.exploiter_updates=1",
]


def test_it_trains_in_the_league_resumes_plays_and_is_exploited(tmp_path, capsys):
    flags = *FLAGS, *LEAGUE, "--set=tables.players=[6,9]", "--network", f"{HERE}:Pointer"
    assert not zombi("train", *flags, "--set=samples=6000", "--out", tmp_path)
    before = Checkpoint.load(tmp_path / CHECKPOINT).parts
    assert {"snapshot.0", "exploiter.0"} <= before.keys()
    resume = "train", "--resume", "--set=samples=12000", "--out", tmp_path
    assert "needs --network" in zombi(*resume)
    assert not zombi(*resume, "--network", "tests.train.league.own_nets:Pointer")
    after = Checkpoint.load(tmp_path / CHECKPOINT).parts["network"]
    assert not np.array_equal(after["own.seat.weight"], before["network"]["own.seat.weight"])

    policy = tmp_path / "policy.safetensors"
    assert b"own_nets" not in policy.read_bytes()
    with pytest.raises(BotError, match="name its class, as module:Class@"):
        load(policy)
    with pytest.raises(BotError, match="do not fit the class"):
        load(f"{HERE}:Sized@{policy}")
    game, bot = Game(players=13, seed=0), load(f"{HERE}:Pointer@{policy}")
    assert sum(bot.probabilities(game.view(game.seat))) == pytest.approx(1)

    capsys.readouterr()
    sizes = [f"--set={name}={value}" for name, value in SMALL.items()]
    assert not zombi(
        "exploit", f"{HERE}:Pointer@{policy}", *sizes, "--minutes=0.001", "--deals=3", "--json"
    )
    assert json.loads(capsys.readouterr().out)["start"].endswith(f"Pointer@{policy}")


@pytest.mark.filterwarnings("ignore:.*trained with players=7, not 9")
def test_one_that_takes_players_fits_one_table(tmp_path):
    flags = "train", *FLAGS, "--set=samples=1", "--network", f"{HERE}:Sized", "--out", tmp_path
    assert "one table size" in zombi(*flags, "--set=tables.players=[6,9]")
    assert not zombi(*flags, "--players", 7)
    with pytest.raises(BotError, match="for 7 players, and cannot play with 9"):
        play_match(f"{HERE}:Sized@{tmp_path / 'policy.safetensors'}", "bloc", Rules(), 1, 0)


@pytest.mark.parametrize(
    ("network", "said"),
    [
        (f"{HERE}:Narrow", "Narrow gave torch.float32 of shape ("),
        (f"{HERE}:Missing", "no attribute 'Missing'"),
        (f"{HERE}:Untracked", "'norm' has track_running_stats=False"),
        (f"{HERE}:Unstorable", "cannot hold the object in its extra state"),
        (f"{HERE}:Forgetful", "LookupError: no such note"),
        (f"{HERE}:Root", "NaN or infinity in the gradient of own.out.weight"),
        ("collections:Counter", "a torch.nn.Module is wanted"),
    ],
)
def test_a_wrong_one_gets_a_line_and_leaves_no_folder(tmp_path, network, said):
    assert said in zombi("train", *FLAGS, "--network", network, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_dropout_and_batch_norm_learn_as_they_play_and_the_statistics_follow_the_games():
    config = small(network__module=f"{HERE}:Regularised", ppo__learning_rate=0)
    config = config.changed({"precision": "fp32"})
    weights = make_network(config, None).export()
    for _ in range(3):  # a new learner each time, since carried samples had older statistics
        learner = Learner(config, ProcessGroup(), weights)
        figures = learner.update(Schedules.at(config, 0))[1]
        assert figures["loss/clipped"] == 0 and abs(figures["loss/kl"]) < 1e-5
        weights = learner.network.export()
    assert weights["own.norm.running_mean"].all()


@pytest.mark.parametrize(
    "changes",
    [
        {"network.module": f"{HERE}:Noisy"},
        {"league.opponents": {f"{HERE}:NoisyBot": 1}},
        {"league.opponents": "a policy"},
    ],
    ids=["learner", "bot", "opponent"],
)
def test_a_seed_repeats_a_run_and_its_resume_that_draw_from_global_generators(tmp_path, changes):
    config = small(samples=1500, reports=0, workers=3, tables__per_update=3)
    if "a policy" in changes.values():
        run_training(tmp_path / "noisy", config.changed({"network.module": f"{HERE}:Noisy"}))
        changes = {"league.opponents": {f"{HERE}:Noisy@{tmp_path / 'noisy' / POLICY}": 1}}
    written = []
    for name in "ab":
        torch.manual_seed(ord(name))
        spent, _ = run_training(tmp_path / name, config.changed(changes))
        written.append((tmp_path / name / POLICY).read_bytes())
        resume_training(tmp_path / name, changes | {"samples": spent.samples + 1})
        written.append((tmp_path / name / POLICY).read_bytes())
    assert written[:2] == written[2:] and written[0] != written[1]


def test_a_network_without_buffers_also_gets_one_training_pass_in_each_update(tmp_path):
    config = small(samples=1500, reports=0, league__averaged=0, network__module=f"{HERE}:Counting")
    spent, _ = run_training(tmp_path, config)
    assert load(f"{HERE}:Counting@{tmp_path / POLICY}")._module.passes == spent.updates > 1


def test_the_advice_after_ctrl_c_resumes_it(tmp_path, monkeypatch, capsys):
    command = "train", *FLAGS, f"--network={HERE}:Pointer", "--out", tmp_path / "my run"
    with monkeypatch.context() as patch:
        patch.setattr(RunLog, "advance", lambda *_: None)  # or it would speak, and signal, again
        patch.setattr(RunLog, "say", lambda *_: signal.raise_signal(signal.SIGINT))
        assert zombi(*command, "--set=samples=3000", "--set=reports=0") == 130
    advice = capsys.readouterr().err.partition("To go on: zombi ")[2]
    assert not zombi(*shlex.split(advice))


def test_extra_state_and_odd_buffers_survive_averaging_a_resume_and_a_load(tmp_path):
    own = {"network.module": f"{HERE}:Noted"}
    config = small(samples=3000, reports=0, league__snapshots=3, league__averaged=3)
    run_training(tmp_path, config.changed(own))
    before = load(f"{HERE}:Noted@{tmp_path / POLICY}")._module.notes["calls"]
    resume_training(tmp_path, own | {"samples": 4500})
    module = load(f"{HERE}:Noted@{tmp_path / POLICY}")._module
    assert module.notes["calls"] > before > 0 and module.notes["calls"] % 37 == 0
    *plain, [tensor] = module.notes[7]
    assert type(module.notes[7]) is tuple and plain == [None, "é", -math.inf]
    assert tensor.item() == module.large.item() == 2**40 + 1
    assert module.mask.tolist() == [0, -math.inf]
