import importlib.util
import json
import os
import re

import pytest

from zombi_env import cli
from zombi_env.train.benchmarks import bench
from zombi_env.train.benchmarks import figures as speed
from zombi_env.train.benchmarks import loops as speed_loops
from zombi_env.train.benchmarks.timing import Turn, pinned, rates, ratio

SHORT = ["--rounds", "2", "--seconds", "0.01"]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(["bench", *arguments])
    return stop.value.code, capsys.readouterr().out


@pytest.fixture
def no_extras(monkeypatch):
    find, hidden = importlib.util.find_spec, {"pygame", "pyspiel", "pgx", "torch", "rejax"}
    monkeypatch.setattr(
        importlib.util,
        "find_spec",
        lambda name, *rest: None if name in hidden else find(name, *rest),
    )


def test_without_peers_or_torch_it_measures_ours_and_says_what_to_install(no_extras, capsys):
    code, printed = run(capsys, "--only", "Batch,training", "--json", *SHORT)
    report = json.loads(printed)
    assert code == 0 and list(report["speeds"]) == ["batch"]
    assert report["ratios"] == [] and report["figures"] == {}
    ours = report["speeds"]["batch"]
    assert 300 < ours["decisions_per_second"] / ours["games_per_second"] < 1500
    notes = "\n".join(report["notes"])
    assert "leduc_holdem" in notes and '"pgx>=' in notes and re.search('"torch[<>]', notes)


def test_a_comparison_prints_as_markdown(monkeypatch, capsys):
    monkeypatch.setitem(speed.COMPARISONS, "aec", [("aec", "aec_by_hand")])
    code, printed = run(capsys, "--only", "aec", *SHORT)
    assert code == 0
    assert printed.startswith(
        "| loop | decisions/s | games/s |\n| --- | --- | --- |\n| AEC loop | "
    )
    assert "\n| AEC loop | AEC loop, picking by hand | " in printed


def test_an_unknown_part_is_named(capsys):
    assert "Did you mean 'threads'" in run(capsys, "--only", "thread")[0]


def test_ratios_pair_each_round_and_rates_use_the_clock_asked_for():
    turns = [Turn(100, 1, cpu=1, wall=2), Turn(300, 1, cpu=1, wall=3)]
    assert (rates(turns), rates(turns, by_wall=True)) == ([100, 300], [50, 100])
    assert ratio([10, 40, 9], [5, 10, 9]) == {"ratio": 2, "low": 1, "high": 4}


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cannot pin here")
def test_a_worker_has_one_core():
    with pinned() as worker:
        assert len(worker.submit(os.sched_getaffinity, 0).result()) == 1


@pytest.mark.parametrize(
    ("subject", "fewest", "most"),
    [("tictactoe", 5, 9), ("hearts", 52, 64)],
)
def test_a_peers_decisions_leave_out_dealing_and_dead_steps(subject, fewest, most):
    pytest.importorskip(*speed.SUBJECTS[subject].needs)
    burst = speed.SUBJECTS[subject].make()
    for _ in range(30):
        decisions, games = burst()
        assert games == 1 and fewest <= decisions <= most


def leaky():
    kept = []
    return lambda: kept.append(os.urandom(10**6)) or (1, 0)


@pytest.mark.skipif(not speed.STATM.exists(), reason="needs /proc")
def test_the_memory_measure_sees_a_leak_and_finds_none_in_ten_million_decisions():
    with pinned() as worker:
        assert worker.submit(speed._memory_growth, speed_loops.batch, 10**7).result() < 2
        assert worker.submit(speed._memory_growth, leaky, 30).result() > 20


def test_figures_keep_three_digits():
    assert [bench._rounded(x) for x in (7_123_456, 123.4, 1.234)] == [
        "7,120,000",
        "123",
        "1.23",
    ]


@pytest.mark.parametrize(("score", "met"), [(0, True), (1.1, False)])
def test_the_time_to_a_score_is_that_of_the_first_snapshot_to_meet_it(score, met, monkeypatch):
    monkeypatch.setattr(speed, "SCORE", score)
    monkeypatch.setattr(speed, "DEALS", 2)
    assert (speed._time_to_score(0.1) is not None) == met


@pytest.mark.parametrize("name", ["training_selfplay", "training_bench_peer"])
def test_a_trainers_burst_counts_the_samples_of_one_update(name):
    for module in speed.TRAINERS[name].needs:
        pytest.importorskip(module)
    samples, games = speed.TRAINERS[name].make()()
    assert samples >= 2048 and games == 0
