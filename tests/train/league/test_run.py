import errno
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.agents.frontends.service.serving import real_views
from tests.train.runs import FLAGS, small
from zombi_env import ZombiError, cli
from zombi_env.agents import load
from zombi_env.agents.bots.neural.tensor_file import read_tensors, write_tensors
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.ppo import Ppo, Schedules
from zombi_env.train.league.run import POLICY, resume_training, run_training
from zombi_env.train.settings.config_file import read_config, read_settings
from zombi_env.train.support.process_group import ProcessGroup

FIXTURE = Path(__file__).parents[2] / "fixtures" / "checkpoint-v1.safetensors"
OWN_BOT = "tests.train.league.own_nets:NoisyBot"
LEAGUE = {
    "league__opponents": {"self": 1, "snapshot": 1, "exploiter": 1, "bloc": 1},
    "league__exploiters": 1,
    "league__exploiter_updates": 1,
    "league__snapshots": 3,
}


def zombi(*args):
    """The exit status, or the error's line."""
    with pytest.raises(SystemExit) as ended:
        cli.main(list(map(str, args)))
    return ended.value.code


@pytest.mark.parametrize("manners", [False, True])
def test_a_finished_run_gives_the_mean_of_its_last_snapshots(tmp_path, manners):
    config = small(samples=6000, league__averaged=2, network__manners=manners, **LEAGUE)
    run_training(tmp_path, config)
    _, older, last = (load(path).weights for path in sorted((tmp_path / "snapshots").iterdir()))
    mean = load(tmp_path / POLICY).weights
    assert mean.keys() == last.keys()
    assert all(np.allclose(mean[name], (older[name] + last[name]) / 2) for name in mean)
    assert not np.allclose(mean["trunk.weight"], last["trunk.weight"])
    trained = Checkpoint.load(tmp_path / CHECKPOINT).parts["network"]
    assert np.array_equal(trained["trunk.weight"], last["trunk.weight"])

    written = (tmp_path / POLICY).read_bytes()
    (tmp_path / POLICY).unlink()
    run_training(tmp_path, config, restartable=True)
    assert (tmp_path / POLICY).read_bytes() == written


def test_no_more_snapshots_are_averaged_than_are_taken():
    with pytest.raises(ZombiError, match="averaged is 4, but snapshots only 3"):
        small(league__averaged=4, **LEAGUE)


def test_a_run_leaves_its_settings_logs_league_and_policy(tmp_path):
    config = small(samples=6000, seed=5, **LEAGUE)
    spent, finished = run_training(tmp_path, config)
    assert finished and spent.samples >= 6000
    assert read_config(tmp_path / "config.toml") == config
    assert json.loads((tmp_path / "versions.json").read_text())["torch"] == torch.__version__
    assert len(list((tmp_path / "snapshots").iterdir())) == 3
    logs = EventAccumulator(str(tmp_path / "logs")).Reload().Tags()["scalars"]
    assert {"score/bloc", "conduct/pledges_kept_rate", "time/play", "time/learn"} <= set(logs)

    saved = Checkpoint.load(tmp_path / CHECKPOINT)
    assert {"adam.0", "snapshot.2", "exploiter.0"} <= saved.parts.keys()
    again = Checkpoint.of(saved.restore(ProcessGroup()), saved.spent).parts
    assert again.keys() == saved.parts.keys()
    for part, arrays in [*again.items(), ("network", load(tmp_path / POLICY).weights)]:
        assert all(np.array_equal(arrays[name], saved.parts[part][name]) for name in arrays)


@pytest.mark.parametrize("manners", [False, True])
def test_the_leagues_exploiters_have_the_learners_manners(tmp_path, manners):
    run_training(tmp_path, small(**LEAGUE, samples=4000, reports=0, network__manners=manners))
    assert ("manners" in Checkpoint.load(tmp_path / CHECKPOINT).parts["exploiter.0"]) == manners


def test_a_run_never_overwrites_a_folder(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "is not empty" in zombi("train", *FLAGS, "--out", tmp_path)
    assert "no such run to resume" in zombi("train", "--resume", "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--players", "5"], "players"),
        (["--minutes", "0"], "minutes"),
        (["--device", "gpu"], "Allowed: cpu, cuda"),
        (["--set", "league.opponents={blok=1}"], "Did you mean 'bloc'"),
        (["--set", "start_from=bloc"], "must be a policy"),
        (["--set=network.trunk=2048", "--set=network.hidden=2048"], "outgrow its limit"),
        (["--algo", "SB3"], "takes no --config"),
        (["--set=samples=9", "--set=games=9"], "in samples or in games, not both"),
        (["--set=league.scrambled=true", f"--set=league.opponents={{'{OWN_BOT}'=1}}"], "built-in"),
        pytest.param(
            ["--device", "cuda"],
            "no CUDA device",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_bad_command_leaves_no_folder(tmp_path, flags, said):
    assert said in zombi("train", *FLAGS, *flags, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_run_goes_on_after_being_stopped(tmp_path, blow):
    often = (
        "import zombi_env.train.league.run as r, zombi_env.cli as c; r.SAVE_SECONDS = 0; c.main()"
    )
    command = [sys.executable, "-c", often, "train", *FLAGS, "--minutes", "30", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            while run.poll() is None and not (
                (tmp_path / CHECKPOINT).exists()
                and Checkpoint.load(tmp_path / CHECKPOINT).spent.updates > 2
            ):
                time.sleep(0.1)
            assert "another run is training" in zombi("train", "--resume", "--out", tmp_path)
            run.send_signal(blow)
            said = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    assert "Traceback" not in said and ("--resume" in said) == (blow == signal.SIGINT)

    before = Checkpoint.load(tmp_path / CHECKPOINT)
    assert "cannot change" in zombi("train", "--resume", "--set=network.seat=9", "--out", tmp_path)
    assert zombi("train", "--resume", "--minutes", "0.002", "--out", tmp_path) == 0
    after = Checkpoint.load(tmp_path / CHECKPOINT)
    assert after.spent.updates > before.spent.updates
    assert after.parts["adam.0"]["step"] > before.parts["adam.0"]["step"] > 2
    assert "has spent its budget" in zombi("train", "--resume", "--out", tmp_path)


def test_a_run_made_longer_renews_its_league_and_does_not_imitate_again(tmp_path):
    run_training(tmp_path, small(samples=6000, guidance__imitation=0.4, **LEAGUE))
    before = Checkpoint.load(tmp_path / CHECKPOINT)
    for changes in (read_settings(["Minutes=100", "samples=0"]), {"samples": 10**9}):
        longer = before.changed(changes)
        assert Schedules.at(longer.config, longer.spent.share_of(longer.config)).policy == 1
    assert before.changed(read_settings(["Minutes=100", "samples=0"])).config.minutes > 100

    resume_training(tmp_path, {"samples": 25_000})
    after = Checkpoint.load(tmp_path / CHECKPOINT).parts
    assert after.keys() == before.parts.keys()
    assert len(list((tmp_path / "snapshots").iterdir())) == 6
    for part in ("snapshot.2", "exploiter.0"):
        assert not np.array_equal(after[part]["seat.bias"], before.parts[part]["seat.bias"])


def test_a_run_records_the_widths_of_the_policy_that_it_starts_from(tmp_path):
    run_training(tmp_path, small(samples=1, start_from="novice-v1", reports=0))
    assert read_config(tmp_path / "config.toml").network.trunk == 160


def test_a_newer_or_damaged_checkpoint_is_refused(tmp_path):
    header, arrays = read_tensors(FIXTURE, "checkpoint", 1)
    more = {"minutes": 1, "samples": 0}
    write_tensors(tmp_path / CHECKPOINT, "checkpoint", 4, header, arrays)
    with pytest.raises(ZombiError, match="checkpoint is version 4"):
        resume_training(tmp_path, more)
    for name in ("adam.0/exp_avg", "network/trunk.weight", "snapshot.0/seat.bias"):
        write_tensors(tmp_path / CHECKPOINT, "checkpoint", 1, header, arrays | {name: np.zeros(1)})
        with pytest.raises(ZombiError, match="does not fit"):
            resume_training(tmp_path, more)
    (tmp_path / CHECKPOINT).write_bytes(FIXTURE.read_bytes()[:-9])
    with pytest.raises(ZombiError, match="damaged"):
        resume_training(tmp_path, more)


WATCHED = """
import hashlib
from zombi_env import cli
from zombi_env.train.league.learner import Learner

update = Learner.update
def watched(self, schedules):
    done = update(self, schedules)
    if self.group.count > 1:
        weights = b"".join(array.tobytes() for array in self.network.export().values())
        with open(f"rank{self.group.rank}.txt", "a") as file:
            print(done[0], hashlib.sha256(weights).hexdigest(), file=file)
    return done
Learner.update = watched
cli.main()
"""


def test_two_processes_under_torchrun_play_apart_and_learn_as_one(tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}", "watched.py"]
    command = [*torchrun, "train", *FLAGS, "--set=samples=9000", "--out", "run"]
    env = {**os.environ, "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=600)
    (counts, weights), (other_counts, other_weights) = (
        zip(*map(str.split, (tmp_path / f"rank{rank}.txt").read_text().splitlines()), strict=True)
        for rank in (0, 1)
    )
    assert weights == other_weights and len(set(weights)) > 2
    assert counts != other_counts
    spent = Checkpoint.load(tmp_path / "run" / CHECKPOINT).spent
    assert spent.samples == sum(map(int, counts + other_counts))


@pytest.mark.parametrize("algo", ["league", "sb3"])
def test_a_scheduler_can_repeat_one_command(tmp_path, algo, monkeypatch):
    monkeypatch.setattr("zombi_env.train.sb3.recipe.GAMES", 8)
    how = [*FLAGS, "--set=samples=3000"] if algo == "league" else ["--algo=sb3", "--minutes=1e-4"]
    command = "train", "--restartable", *how, "--out", tmp_path
    (tmp_path / f".{'0' * 16}.part").write_text("all that a kill in the first save left")
    assert not zombi(*command)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}
    assert not zombi(*command)
    assert "other settings: seed was" in zombi(*command, "--seed=1")
    assert written == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}
    assert not list(tmp_path.glob("*.part"))


def test_a_restart_goes_on_to_the_same_total_and_drops_the_lost_stretch(tmp_path):
    config = small(samples=9000, reports=0, league__snapshots=1)
    run_training(tmp_path, config.changed({"samples": 3000}))
    before = Checkpoint.load(tmp_path / CHECKPOINT)
    Checkpoint(config, before.spent, before.parts).save(tmp_path / CHECKPOINT)
    lost = [
        tmp_path / "snapshots" / name for name in (f"{8999:012}.safetensors", f".{'a' * 16}.part")
    ]
    for path in lost:
        path.touch()
    with pytest.raises(ZombiError, match=r"other settings: ppo.clip was"):
        run_training(tmp_path, config.changed({"ppo.clip": 0.5}), restartable=True)
    spent, finished = run_training(tmp_path, config, restartable=True)
    assert finished and 9000 <= spent.samples < 9000 + 16 * 128
    assert spent.updates > before.spent.updates and not any(path.exists() for path in lost)


@pytest.mark.parametrize(
    ("flags", "added"),
    [
        ([*FLAGS, "--set=samples=1500"], ["--restartable"]),
        ([*FLAGS, "--set=samples=1500", "--restartable"], []),
        (["--algo=sb3", "--minutes=1e-9", "--players=6"], ["--restartable"]),
    ],
)
def test_the_advice_after_a_full_disk_works(tmp_path, monkeypatch, capfd, flags, added):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("zombi_env.train.sb3.recipe.GAMES", 8)
    with monkeypatch.context() as patch:
        patch.setattr("zombi_env.train.support.run_log.RunLog.add", full)
        said = zombi("train", *flags, "--out", tmp_path)
    assert f"cannot write in {tmp_path}: No space left" in said
    assert said.partition("repeat the command")[2].split()[1:] == added
    assert "Traceback" not in capfd.readouterr().err
    assert not zombi("train", *flags, *added, "--out", tmp_path)


def test_a_seeded_run_writes_the_same_bytes_with_any_number_of_workers(tmp_path):
    for workers in (1, 3):
        config = small(samples=5000, reports=0, tables__per_update=3, workers=workers)
        run_training(tmp_path / str(workers), config)
    assert (tmp_path / "1" / POLICY).read_bytes() == (tmp_path / "3" / POLICY).read_bytes()


def test_a_budget_in_games_ends_with_the_update_that_crosses_it(tmp_path):
    config = small(games=60, reports=0, rules={"max_days": 2})
    spent, finished = run_training(tmp_path, config)
    assert finished and 60 <= spent.games < 60 + 2 * config.tables.games
    assert resume_training(tmp_path, {"games": 120})[0].games >= 120


def test_half_a_launchers_variables_and_too_few_gpus_are_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "WORLD_SIZE is set, and RANK is not" in zombi("train", *FLAGS, "--out", tmp_path)
    monkeypatch.delenv("WORLD_SIZE")
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert "rank 1 has no GPU" in zombi("train", *FLAGS, "--device=cuda", "--out", tmp_path)


def test_a_grown_network_plays_as_the_one_that_it_starts_from(tmp_path):
    wide = {
        "network__seat": 50,
        "network__trunk": 170,
        "network__hidden": 81,
        "network__grow": True,
    }
    config = small(samples=1, reports=0, start_from="champion-v1", ppo__learning_rate=0, **wide)
    run_training(tmp_path, config)
    grown, old = load(tmp_path / POLICY), load("champion-v1")
    assert grown.shape[:3] == (50, 170, 81) and grown.shape.seat_inputs > old.shape.seat_inputs
    for view in real_views()[::20]:
        assert grown.probabilities(view) == pytest.approx(old.probabilities(view), abs=1e-4)


def test_a_sparring_bot_is_told_the_rules_of_its_own_game(monkeypatch):
    told = set()

    def act(self, view):
        told.add((view.rules.ballots, view.rules.applications))
        return view.legal_moves[0]

    monkeypatch.setattr("tests.eval.bots.First.act", act)
    config = small(
        tables__variants=1,
        tables__games=32,
        tables__steps=64,
        league__opponents={"tests.eval.bots:First": 1},
    )
    Learner(config, ProcessGroup()).update(Schedules.at(config, 0))
    assert len(told) == 4


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda bias: bias.data.fill_(np.nan), "gradient of seat.weight"),
        (lambda bias: bias.data.fill_(np.inf), "weights of heads.bias"),
        (lambda bias: bias.data.fill_(3e38), "logits of the network"),
    ],
)
def test_a_run_that_diverges_stops_and_keeps_its_last_files(tmp_path, monkeypatch, spoil, said):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.safetensors")}

    def spoilt_step(self, *arguments):
        step(self, *arguments)
        if not good and Checkpoint.load(tmp_path / CHECKPOINT).spent.updates == 2:
            good.update(files())
            spoil(self.network.heads.bias)

    good, step = {}, Ppo._step
    monkeypatch.setattr(Ppo, "_step", spoilt_step)
    monkeypatch.setattr("zombi_env.train.league.run.SAVE_SECONDS", 0)
    monkeypatch.setattr("zombi_env.train.league.run.warm_up", lambda config: None)
    monkeypatch.setattr("zombi_env.train.league.opening.warm_up", lambda config: None)
    one_step = 256 if "gradient" in said else 10_000
    with pytest.raises(ZombiError, match=f"diverged: NaN or infinity in the {said}"):
        run_training(tmp_path, small(samples=10**6, reports=0, ppo__minibatch=one_step))
    assert files() == good and load(tmp_path / POLICY)
    monkeypatch.undo()
    assert resume_training(tmp_path, {"samples": 5000})[1]
