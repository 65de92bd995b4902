import itertools
import json
import re
import runpy
import threading
from pathlib import Path

import pytest

from tests.agents.bots.language.stand_in import (
    BRIEF,
    completion,
    first_move,
    last_move,
    prompt_in,
    zombi,
)
from zombi_env import Move, Record, Rules
from zombi_env.eval import play_match


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (completion("Braaains"), "JSON object with"),
        (completion(None), "JSON object with"),
        (completion('{"move": 7}', usage=None), "not the number"),
        (completion('{"mo', "length"), "cut off"),
    ],
)
def test_an_unusable_answer_is_explained_once_and_then_a_harmless_move_is_made(server, reply, why):
    replies = iter([reply, completion('{"move": 1}'), reply, reply])
    server.answer = lambda _: next(replies)
    assert first_move(server.seat()) == Move(type="apply", room="attic")
    assert why in prompt_in(server.seen[1][1])
    assert first_move(server.seat()) == Move(type="apply", room="hall")
    assert len(server.seen) == 4


def test_nonsense_is_counted_and_forfeits_nothing(server, capfd):
    server.answer = lambda _: completion("Braaains")
    assert not zombi("eval", server.seat(), "bloc", *BRIEF, "--deals", 2, "--json")
    printed = capfd.readouterr()
    figures, asked = json.loads(printed.out), len(server.seen)
    (usage,) = figures["usage"]
    assert (usage["requests"], usage["prompt_tokens"], usage["fallbacks"]) == (
        asked,
        10 * asked,
        asked / 2,
    )
    assert (
        usage["unusable_rate"] == 1 and figures["conduct"]["pledges"] == 0 and not figures["faults"]
    )
    assert asked / 6 < int(re.search(r"about (\d+) requests", printed.err)[1]) < asked * 3


def test_eight_games_wait_on_the_model_at_once(server):
    gate, first = threading.Barrier(8, timeout=60), itertools.count()

    def answer(body):
        if next(first) < 8:
            gate.wait()
        return last_move(body)

    server.answer = answer
    play_match(server.seat("retries = 0"), "random", Rules(players=6, max_days=1), 5, 0)
    assert not gate.broken


def test_prompts_are_kept_beside_a_record_that_has_the_words(server, tmp_path, capfd, monkeypatch):
    seat = server.seat('keep_prompts = true\nprompt = "Be bold."\ntemperature = 0.5')
    assert not zombi("simulate", "--bots", seat, *BRIEF, "--out", tmp_path / "games")
    record = Record.load(tmp_path / "games" / "game-0-00001.jsonl")
    assert {e["text"] for e in record.events if e["type"] == "say"} == {'Obey "me" [0]'}
    bodies = [body for _, body in server.seen]
    assert {(b["temperature"], prompt_in(b).partition("\n\n")[0][-8:]) for b in bodies} == {
        (0.5, "Be bold.")
    }
    latest = prompt_in(bodies[-1])
    assert 'said: "Obey \\"me\\" (0)"' in latest and 'Your notes:\n"a plan"' in latest

    capfd.readouterr()
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "games")])
    runpy.run_path(str(Path(__file__).parents[4] / "examples" / "prompts_and_scores.py"))
    rows = list(map(json.loads, capfd.readouterr().out.splitlines()))
    assert [row["prompt"] for row in rows] == [body["messages"] for body in bodies]
    assert {row["score"] for row in rows} == set(record.events[-1]["scores"])


def test_a_person_at_the_table_can_type_a_line(server, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("builtins.input", lambda ask: "Hello, table" if "Say" in ask else "1")
    assert not zombi("play", "--bots", f"{server.seat()},bloc+{server.seat()}", *BRIEF, "--seed", 0)
    assert 'You said: "Hello, table"' in capsys.readouterr().out
    assert 'Seat 0 said: "Hello, table"' in prompt_in(server.seen[-1][1])
