import contextlib
import itertools
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.agents.bots.language.stand_in import BRIEF, completion, first_move, last_move, zombi
from zombi_env import BotError, Game
from zombi_env.agents import load
from zombi_env.agents.interface.guard import OutageError
from zombi_env.agents.table.model_run import model_run


@pytest.mark.parametrize("stop", ["outage", "max_requests = 25", "max_total_tokens = 300"])
def test_a_stopped_run_resumes_without_paying_twice_and_scores_the_same(server, capfd, stop):
    flags = "random", *BRIEF, "--deals", 3, "--json"
    assert not zombi("eval", server.seat(), *flags)
    whole, needed, paid = capfd.readouterr().out, len(server.seen), itertools.count(1)

    def answer(body):
        return (503, {}) if stop == "outage" and next(paid) > 25 else last_move(body)

    server.seen.clear()
    server.answer = answer
    said = zombi("eval", server.seat("retries = 0" if stop == "outage" else stop), *flags)
    assert "Repeat the command to resume" in said and not capfd.readouterr().out
    before = 25 if stop == "outage" else len(server.seen)
    assert 25 <= before < 25 + 8 < needed
    server.seen.clear()
    server.answer = last_move
    assert not zombi("eval", server.seat(), *flags)
    assert capfd.readouterr().out == whole and len(server.seen) == needed - before


@pytest.mark.parametrize("command", ["eval", "simulate"])
def test_replies_follow_a_command_to_another_spelling_and_folder(
    server, tmp_path, monkeypatch, command
):
    def run(seat, folder):
        if command == "eval":
            return zombi("eval", seat, "bloc", *BRIEF, "--deals", 1, "--records", folder)
        return zombi("simulate", "--bots", f"{seat},bloc", *BRIEF, "--out", folder)

    monkeypatch.chdir(tmp_path)
    assert not run(server.seat(), "whole")
    needed = len(server.seen)
    assert "cap" in run(server.seat("max_requests = 3"), "stopped")
    server.seat()
    assert not run("./seat.toml", "resumed") and len(server.seen) == 2 * needed


@pytest.mark.parametrize("other", ["--adhoc", "--stop-early"])
def test_another_command_leaves_a_stopped_ones_replies(server, tmp_path, other):
    flags = "bloc", *BRIEF, "--deals"
    assert "cap" in zombi("eval", server.seat("max_requests = 3"), *flags, 1)
    assert not zombi("eval", server.seat(), *flags, 4, other)
    assert len(list((tmp_path / "state").rglob("*.sqlite"))) == 1


def test_a_command_ends_by_saying_what_this_start_sent(server, capsys):
    replies = iter([completion("", "error"), *[completion('{"move": 1}')] * 2])
    server.answer = lambda _: next(replies)
    requests, game = Counter([seat := server.seat("max_requests = 2")]), Game(seed=0, players=7)
    with pytest.raises(OutageError, match="cap"), model_run(requests, "plan"):
        first_move(seat)
        load(seat).act(game.view(game.seat))
    assert capsys.readouterr().err.endswith("sent 2 requests, for 24 tokens.\n")
    with model_run(requests, "plan"):
        first_move(seat)
    assert capsys.readouterr().err.endswith("sent 0 requests, for 0 tokens.\n")


def test_games_that_start_at_once_share_one_cap(server, tmp_path):
    flags = (
        "--bots",
        server.seat("max_requests = 2"),
        *BRIEF,
        "--games",
        16,
        "--out",
        tmp_path / "o",
    )
    assert "max_requests = 2" in zombi("simulate", *flags) and len(server.seen) == 2


def test_only_the_stopped_runs_own_records_are_taken_for_its_own(server, tmp_path):
    flags = "bloc", *BRIEF, "--deals", 1, "--seed", 9
    assert "cap" in zombi("eval", server.seat("max_requests = 3"), *flags)
    assert not zombi("eval", "random", *flags, "--records", tmp_path / "old")
    assert "never overwritten" in zombi(
        "eval", server.seat(), *flags, "--records", tmp_path / "old"
    )
    assert not zombi("eval", server.seat(), *flags)


def test_two_servers_with_one_model_name_share_no_replies(server):
    seats = [server.seat(name=f"{path}.toml", path=path) for path in ("a", "b")]
    with model_run(Counter(seats), "plan"):
        for seat in seats * 2:
            first_move(seat)
    assert len(server.seen) == 2


def test_a_second_copy_is_refused_and_the_first_keeps_its_replies(server):
    requests = Counter([seat := server.seat()])
    with model_run(requests, "plan"):
        first_move(seat)
        with pytest.raises(BotError, match="already running"), model_run(requests, "plan"):
            first_move(server.seat("seed = 1", "other.toml"))
        first_move(seat)
    assert len(server.seen) == 1


def test_replies_last_until_the_whole_command_ends_well(server, tmp_path):
    seat = server.seat()
    for _ in range(2):
        with contextlib.suppress(KeyboardInterrupt), model_run(Counter({seat: 50}), "plan"):
            first_move(seat)
            raise KeyboardInterrupt
    for requests in 10, 50:  # the first is the same command with fewer games
        assert len(list((tmp_path / "state" / "zombi-env").rglob("*.sqlite"))) == 1
        with model_run(Counter({seat: requests}), "plan"):
            first_move(seat)
    assert len(server.seen) == 1 and not list((tmp_path / "state").rglob("*.sqlite"))


@pytest.mark.parametrize("trouble", [(200, {"error": "busy"}), (400, {"error": "bad parameter"})])
def test_a_failure_is_not_kept_for_the_resume(server, trouble):
    requests, server.answer = Counter([seat := server.seat("retries = 0")]), lambda _: trouble
    with pytest.raises(OutageError), model_run(requests, "plan"):
        first_move(seat)
    server.answer = last_move
    with model_run(requests, "plan"):
        assert first_move(seat).room == "basement"


@pytest.mark.parametrize("cap", ["max_requests = 1", "max_total_tokens = 12"])
def test_a_cap_holds_across_processes_and_starts_afresh_with_the_command(server, cap):
    requests = Counter([seat := server.seat(cap)])
    worker = f"from {first_move.__module__} import first_move; first_move({seat!r})"
    game = Game(seed=0, players=7)
    with pytest.raises(OutageError, match=cap), model_run(requests, "plan"):
        subprocess.run([sys.executable, "-c", worker], check=True, cwd=Path(__file__).parents[4])
        load(seat).act(game.view(game.seat))
    with model_run(requests, "plan"):
        load(seat).act(game.view(game.seat))
    assert len(server.seen) == 2


def test_a_state_folder_that_cannot_be_made_is_named_before_anything_is_paid(server, tmp_path):
    (tmp_path / "state").write_text("a file")
    said = zombi("simulate", "--bots", server.seat(), *BRIEF, "--out", tmp_path / "games")
    assert f"cannot keep replies in {tmp_path / 'state'}" in said and not server.seen
