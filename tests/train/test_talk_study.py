import json
import signal
import subprocess
import time

import numpy as np
import pytest

from tests.train.league.test_run import zombi
from tests.train.runs import SMALL, ZOMBI
from zombi_env import Rules
from zombi_env.compiled import NO_PLEDGES, SCRAMBLED, Handicap
from zombi_env.eval.pairing import Entry
from zombi_env.train import talk_study
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.settings.config import COSTS
from zombi_env.train.talk_study import CONDITIONS, MEETINGS, findings

TINY = ["talk-study", "--games=20", "--seeds=3", "--deals=2", "--max-days=2", "--set=workers=1"]
TINY += [f"--set={name}={value}" for name, value in (SMALL | {"reports": 0}).items()]


def test_the_findings_are_those_of_a_world_that_is_known():
    skill = {"talking": 0.1, "muted": 0, "scrambled": -0.02}
    loss = {0: 0, Handicap.NO_DEALS: 0.01, NO_PLEDGES: 0.04, Handicap.MUTE: 0.09}
    scores = {
        (ours, theirs, handicap): np.full(
            (4, 4), 0.3 + skill[ours] - skill[theirs] - loss[handicap]
        )
        for ours, theirs, handicap in MEETINGS
    }
    found = {name: interval.value for name, interval in findings(scores, 3)}
    assert len(found) == 13
    wanted = {
        "talking among muted": 0.4,
        "talking around muted": 0.4,
        "worth of talking over muted": 0.1,
        "worth of talking over scrambled": 0.12,
        "worth of muted over scrambled": 0.02,
        "lost without deals": 0.01,
        "also lost without pledges": 0.03,
        "also lost without claim": 0.05,
        "lost without all three": 0.09,
    }
    assert {name: found[name] for name in wanted} == pytest.approx(wanted)


def test_each_policy_meets_every_other_conditions_seeds_under_its_own_handicap():
    names = [(condition, seed) for condition in CONDITIONS for seed in range(5)]
    runs = {name: Entry((name,), True, str(name)) for name in names}
    pairings = list(talk_study._pairings(runs, 5, Rules(), 10).values())
    met = {(*each.bot.teams, *each.field.teams): each.handicaps for each in reversed(pairings)}
    assert all((a, b) in met for a in names for b in names if a[0] != b[0])
    assert not any(a == b for a, b in met)
    assert all(met[a, b] == (CONDITIONS[a[0]], CONDITIONS[b[0]]) for a, b in met)
    assert CONDITIONS == {"talking": 0, "muted": Handicap.MUTE, "scrambled": SCRAMBLED}


def test_a_killed_study_goes_on_with_equal_games_and_no_costs(tmp_path, capsys):
    out = tmp_path / "a, b+c@d: опыт"
    with subprocess.Popen([*ZOMBI, *TINY, "--out", out], stderr=subprocess.DEVNULL) as study:
        while study.poll() is None and not (out / "muted-1" / CHECKPOINT).exists():
            time.sleep(0.01)
        study.kill()
    assert study.returncode == -signal.SIGKILL
    finished = (out / "talking-0" / CHECKPOINT).stat().st_mtime_ns

    assert not zombi(*TINY, "--out", out, "--json")
    lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert len(lines) == 13 and all(row["low"] <= row["value"] <= row["high"] for row in lines)
    assert (out / "talking-0" / CHECKPOINT).stat().st_mtime_ns == finished
    runs = {path.parent.name: Checkpoint.load(path) for path in out.glob(f"*/{CHECKPOINT}")}
    assert len(runs) == 9
    for run in runs.values():
        assert 20 <= run.spent.games < 20 + 2 * SMALL["tables.games"]
        assert not any(getattr(run.config.guidance, cost) for cost in COSTS)
        assert not run.config.network.manners
    talking = runs["talking-1"].config
    assert talking.differences(runs["muted-1"].config) == ["league.mute"]
    assert talking.differences(runs["scrambled-1"].config) == ["league.scrambled"]
    assert talking.differences(runs["talking-2"].config) == ["seed"]

    assert not zombi(*TINY, "--out", out)
    assert f"{lines[0]['value']:.3f} [" in capsys.readouterr().out
    assert lines[0]["measure"] in (out / "talk.csv").read_text()
    table = (out / "talk.csv").read_text()
    (out / "talk.sqlite").unlink()
    assert "games was 20, and is now 30" in zombi(*TINY, "--out", out, "--games=30")
    assert not zombi(*TINY, "--out", out)
    assert (out / "talk.csv").read_text() == table

    assert not zombi("train", "--out", out / "muted-2", "--resume", "--set=games=400")
    assert "muted-2 has other settings: games was 400" in zombi(*TINY, "--out", out)
    assert "single run's folder" in zombi(*TINY, "--out", out / "muted-2")


def test_a_mistyped_setting_does_not_bind_the_folder(tmp_path):
    for bot in "nobody", "noone":
        said = zombi(*TINY, "--out", tmp_path, f"--set=league.opponents={{{bot}=1}}")
        assert f"unknown bot '{bot}'" in said


def test_a_game_without_talk_is_refused(tmp_path):
    assert "all the same" in zombi(*TINY, "--out", tmp_path / "out", "--talk=none")
    assert not (tmp_path / "out").exists()


def test_a_table_that_is_not_the_studys_is_kept(tmp_path):
    (tmp_path / "talk.csv").write_text("mine")
    assert "would be overwritten" in zombi(*TINY, "--out", tmp_path)


@pytest.mark.parametrize(
    "setting", ["seed=1", "minutes=1", "games=0", "league.mute=0.5", "samples=9"]
)
def test_a_setting_that_would_make_it_unfair_is_refused(tmp_path, setting):
    assert "itself" in zombi(*TINY, "--out", tmp_path / "out", "--set", setting)
    assert not (tmp_path / "out").exists()
