"""A result belongs to the bot that earned it, however a run is cut short or repeated."""

import json
import shutil
import socket
import sqlite3
import subprocess
import sys

import pytest

from tests.agents.bots.test_remote import mock, send
from zombi_env import Record, cli
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.eval import Results
from zombi_env.eval.runner import match_runner

# Its file never changes. What it plays is in a file that no command names.
BOT = """
import os, pathlib, random

class Agent:
    def __init__(self):
        self.how = pathlib.Path("weights.txt").read_text()

    def act(self, view):
        if self.how == "unseeded":
            return random.SystemRandom().choice(view.legal_moves)
        return view.legal_moves[int(self.how)]
"""
CUP = "--players 6 --max-days 2 --deals 3 --no-interventions --workers 1"


@pytest.fixture
def zombi(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder that has mine.py. Gives its status and both outputs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    (tmp_path / "mine.py").write_text(BOT)

    def run(line, *more, weights=None):
        if weights is not None:
            (tmp_path / "weights.txt").write_text(str(weights))
        with pytest.raises(SystemExit) as ending:
            cli.main([*line.split(), *map(str, more)])
        return ending.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def cut_short(zombi, monkeypatch):
    """Runs a tournament that is interrupted after its round robin."""

    def play_all(pairings, journal, workers, title):
        if title != "round robin":
            raise KeyboardInterrupt
        return match_runner.play_all(pairings, journal, workers, title)

    def run(line, **more):
        with monkeypatch.context() as patch:
            patch.setattr("zombi_env.eval.tournament.play_all", play_all)
            assert zombi(line, **more)[0] == 130

    return run


def matches(folder):
    return Results.read(f"{folder}/results.json").matches


def test_a_killed_run_resumes_only_while_the_bot_plays_the_same(zombi, cut_short):
    line = f"tournament mine:Agent bloc {CUP} --out"
    for folder in "same", "retrained":
        cut_short(f"{line} {folder}", weights=0)
    assert "round robin: resuming after 24 of 24" in zombi(line, "same")[2]
    said = zombi(line, "retrained", weights=-1)[2]
    assert "mine:Agent may have changed" in said and "resuming after 6 of 24" in said
    zombi(line, "fresh")
    assert matches("retrained") == matches("fresh") != matches("same")


def test_games_of_a_change_that_was_undone_after_the_kill_are_not_kept(
    zombi, cut_short, monkeypatch, tmp_path
):
    def retrain_then_play(*arguments, play_all=match_runner.play_all):
        (tmp_path / "weights.txt").write_text("-1")
        return play_all(*arguments)

    line = f"tournament mine:Agent random {CUP} --out"
    with monkeypatch.context() as patch:
        patch.setattr(match_runner, "play_all", retrain_then_play)
        cut_short(f"{line} used", weights=0)
    assert "played anew" in zombi(line, "used", weights=0)[2]
    zombi(line, "new")
    assert matches("used") == matches("new")


def test_a_server_that_is_down_stops_the_run_and_forfeits_nothing(zombi, tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        status = zombi(f"tournament http://127.0.0.1:{held.getsockname()[1]} random {CUP}")[0]
    assert "cannot reach" in status and not (tmp_path / "tournament/results.json").exists()


def test_a_bot_that_ignores_its_seed_plays_anew_and_still_finishes(zombi, cut_short):
    cut_short(line := f"tournament mine:Agent bloc {CUP}", weights="unseeded")
    status, _, said = zombi(line)
    assert not status and "may have changed" in said


def test_a_finished_suite_keeps_only_the_games_of_bots_that_it_can_know(zombi):
    line = "suite mine:Agent bloc --deals 1 --workers 1 --json"
    before = [json.loads(each) for each in zombi(line, weights=0)[1].splitlines()]
    _, printed, said = zombi(line, weights=-1)
    after = [json.loads(each) for each in printed.splitlines()]
    assert before[0]["conduct"] != after[0]["conduct"] and before[1] == after[1]
    assert "resuming after 53 of 106" in said


def test_another_bot_behind_the_same_address_gets_its_own_score(zombi, cut_short):
    def answer(handler, request):
        send(handler, json.dumps({"move": request["view"]["legal_moves"][pick]}).encode())

    with mock(answer) as (address, _):
        line, pick = f"tournament {address} bloc {CUP} --out", 0
        cut_short(f"{line} used")
        pick = -1
        zombi(line, "used")
        zombi(line, "fresh")
    assert matches("used") == matches("fresh")


def test_a_bot_that_is_retrained_during_a_run_gets_no_report(zombi, monkeypatch, tmp_path):
    def play_all(*plan):
        played = match_runner.play_all(*plan)
        (tmp_path / "weights.txt").write_text("-1")
        return played

    monkeypatch.setattr("zombi_env.eval.tournament.play_all", play_all)
    assert "changed while it was being" in zombi(f"tournament mine:Agent bloc {CUP}", weights=0)[0]
    assert not (tmp_path / "tournament" / "results.json").exists()


def test_only_scored_games_are_kept_as_records(zombi, tmp_path, monkeypatch):
    collect = match_runner.Workers.collect

    def latest_first(workers):
        ended = []
        while not workers.free or len(ended) < 2:
            ended += collect(workers)
        return sorted(ended, key=lambda each: -each[0].chunk)

    monkeypatch.setattr(match_runner.Workers, "collect", latest_first)
    line = "eval bloc mine:Agent --players 6 --deals 50 --stop-early --workers 2 --records g --json"
    figures = json.loads(zombi(line, weights=-1)[1])
    assert figures["stopped_early"]
    assert len(list((tmp_path / "g").iterdir())) == figures["games"] == 50


@pytest.mark.parametrize(
    ("sides", "score"), [("bloc bloc,mine:Agent", 1), ("bloc+mine:Agent bloc,random", 0)]
)
def test_a_forfeit_blames_the_one_bot_that_failed(zombi, sides, score):
    figures = json.loads(zombi(f"eval {sides} --deals 2 --workers 1 --json", weights=99)[1])
    assert figures["score"] == score
    assert [(each["bot"], each["games"]) for each in figures["faults"]] == [("mine:Agent", 6)]


def test_an_unfinished_folder_of_records_belongs_to_its_own_command(zombi, tmp_path, monkeypatch):
    line = "simulate --players 6 --max-days 1 --games 3 --out g --bots"
    dumps, written = Record.dumps, []

    def fills_the_disk(record):
        if written:
            raise OSError(28, "No space left on device")
        written.append(record)
        return dumps(record)

    with monkeypatch.context() as patch:
        patch.setattr(Record, "dumps", fills_the_disk)
        assert "run it again" in zombi(line, "bloc")[0]
    assert "never overwritten" in zombi(line, "random")[0]
    assert not zombi(line, "bloc")[0]
    assert [Record.load(path).header.bots for path in (tmp_path / "g").iterdir()] == [
        ["bloc"] * 2
    ] * 3
    assert "never overwritten" in zombi(line, "bloc")[0]


def test_one_figure_that_fails_costs_a_note_and_not_the_report(zombi, monkeypatch, tmp_path):
    monkeypatch.setattr("zombi_env.eval.reports.deviations.rate_tables", lambda _: 1 / 0)
    status, printed, _ = zombi("tournament bloc random --players 9 --deals 2 --workers 1 --out cup")
    results = Results.read("cup/results.json")
    assert not status and results.ranking and not results.deviation
    for text in printed, results.notes[0], (tmp_path / "cup/report.html").read_text("utf-8"):
        assert "deviation ratings at 9 players could not be worked out" in text


def test_a_plot_that_fails_costs_a_note_and_not_the_report(zombi, monkeypatch, tmp_path):
    monkeypatch.setattr("zombi_env.eval.reports.plots.Canvas", lambda *_, **__: 1 / 0)
    status, printed, _ = zombi(f"tournament bloc random {CUP} --no-adhoc --out cup")
    page = (tmp_path / "cup/report.html").read_text("utf-8")
    assert not status and "<img" not in page
    for text in printed, page:
        assert "A plot could not be worked out" in text


@pytest.mark.parametrize("folder", ["lr=3@9,seed=0", "a+b,c", "runs[1]", "ab:c@d", "a\x1b[31mb"])
def test_a_policy_is_found_whatever_its_folder_is_called(zombi, tmp_path, folder):
    (tmp_path / folder).mkdir()
    path = shutil.copy(POLICIES / "novice-v2.safetensors", f"{folder}/policy.safetensors")
    flags = "--players 6 --max-days 1"
    for line, *bots in (
        (f"eval {flags} --deals 1 --workers 1", path, f"bloc+{path}"),
        (f"simulate {flags} --out g --bots", f"{path}+bloc,{path}"),
    ):
        status, printed, _ = zombi(line, *bots)
        assert not status and "policy.safetensors" in printed and "\x1b" not in printed


def test_a_seed_repeats_a_bot_that_draws_from_any_global_generator(zombi, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import random, numpy, torch\n"
        "class Agent:\n"
        "    def __init__(self):\n"
        "        self.bias = torch.rand(33) + random.random()\n"
        "    def act_batch(self, observations, masks):\n"
        "        weights = self.bias + torch.tensor(numpy.random.rand(33))\n"
        "        return torch.multinomial(weights * torch.tensor(masks), 1)\n"
    )
    script = (
        "import json, torch, zombi_env, zombi_env.eval as e\n"
        "before = torch.get_rng_state()\n"
        "match = e.play_match('mine:Agent', 'random', zombi_env.Rules(players=6), 5, 3)\n"
        "assert torch.equal(before, torch.get_rng_state())\n"
        "print(json.dumps(match.conduct))"
    )
    in_python = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    printed = zombi("eval mine:Agent random --players 6 --deals 5 --seed 3 --workers 1 --json")[1]
    assert json.loads(printed)["conduct"] == json.loads(in_python.stdout)
    for out in "ab":
        zombi("simulate --bots mine:Agent --players 6 --out", out)
    assert len({(tmp_path / out / "game-0-00001.jsonl").read_text() for out in "ab"}) == 1


def test_a_newer_journal_is_refused_and_left_as_it_is(zombi):
    line = f"tournament random bloc {CUP} --no-adhoc"
    zombi(line)
    with sqlite3.connect("tournament/journal.sqlite") as journal:
        journal.execute("UPDATE plan SET version = 99")
    journal.close()
    assert "is version 99" in zombi(line)[0]
