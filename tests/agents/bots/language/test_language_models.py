import itertools
import json
import re
import runpy
import threading
import time
from pathlib import Path

import pytest

from tests.agents.bots.language.stand_in import completion, last_move, standing_in
from tests.referee.styles import some_game
from tests.zombi_env.engine.secrecy import secret_choices
from zombi_env import BotError, Game, Move, Record, Rules, cli
from zombi_env.agents import load
from zombi_env.agents.bots.language.player import read_answer
from zombi_env.agents.bots.language.prompt import Prompter, phrases_in
from zombi_env.eval import play_match

BRIEF = "--players", 6, "--max-days", 1


@pytest.fixture
def server(tmp_path):
    with standing_in(tmp_path) as server:
        yield server


def zombi(*args):
    with pytest.raises(SystemExit) as ended:
        cli.main(list(map(str, args)))
    return ended.value.code


def first_move(seat):
    game = Game(seed=0, players=6)
    return load(seat).act(game.view(game.seat))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ('{"move": 2}', 2),
        ('Sure!\n```json\n{"move": "2", "say": "a } b"}\n```', 2),
        ('<think>{"move": 0}</think> {"notes": null, "move": 1}', 1),
        ('{"move": 3}', "no_number"),
        ('{"move": -1}', "no_number"),
        ('{"move": true}', "no_number"),
        ('{"move": 1, "say": "cut o', "no_json"),
        ('{"a":' * 9000, "no_json"),
    ],
)
def test_answers_are_read_as_models_write_them(text, number):
    answer = read_answer(text, 3)
    assert (answer if isinstance(answer, str) else answer.number) == number


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (completion("Braaains"), "no JSON"),
        (completion(None), "no JSON"),
        (completion('{"move": 7}', usage=None), "not the number"),
        (completion('{"mo', "length"), "cut off"),
    ],
)
def test_an_unusable_answer_is_explained_once_and_then_a_harmless_move_is_made(server, reply, why):
    replies = iter([reply, completion('{"move": 1}'), reply, reply])
    server.answer = lambda _: next(replies)
    assert first_move(server.seat()) == Move(type="apply", room="attic")
    assert why in server.seen[1][1]["messages"][-1]["content"]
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


def test_errors_and_slow_replies_are_tried_again(server):
    troubles = [(500, {}), (429, {}), "slow"]

    def answer(body):
        if troubles and (trouble := troubles.pop()) != "slow":
            return trouble
        time.sleep(3 * (len(troubles) == 2))
        return last_move(body)

    server.answer = answer
    assert first_move(server.seat("timeout = 1.5")) == Move(type="apply", room="basement")
    assert not troubles


def test_only_the_named_key_is_sent_and_it_is_never_shown(server, monkeypatch, tmp_path, capfd):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: stray-secret")
    monkeypatch.setenv("MINE", "my-secret")
    first_move(server.seat())
    first_move(seat := server.seat('api_key_env = "MINE"\nkeep_prompts = true'))
    headers = [{k.lower(): v for k, v in each.items()} for each, _ in server.seen]
    assert [each.get("authorization") for each in headers] == [None, "Bearer my-secret"]
    assert "stray" not in str(headers)
    server.answer = lambda _: (401, {"error": {"message": "wrong key my-secret"}})
    said = zombi("simulate", "--bots", seat, *BRIEF, "--out", tmp_path / "games")
    assert "401" in said and "my-secret" not in said + str(capfd.readouterr())
    for text in ('api_key = "my-secret"', 'api_key_env = "my-secret"'):
        with pytest.raises(BotError, match="api_key_env") as refusal:
            load(server.seat(text))
        assert "my-secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('model = "m"', "base_url: Field required"),
        ('base_url = "host"\nmodel = "m"', "must look like"),
        ("modle = 1", "Did you mean 'model'"),
    ],
)
def test_a_wrong_seat_file_is_explained(tmp_path, text, said):
    (tmp_path / "seat.toml").write_text(text)
    with pytest.raises(BotError, match=said):
        load(tmp_path / "seat.toml")


def test_eight_games_wait_on_the_model_at_once(server):
    gate, first = threading.Barrier(8, timeout=60), itertools.count()

    def answer(body):
        if next(first) < 8:
            gate.wait()
        return last_move(body)

    server.answer = answer
    play_match(server.seat("retries = 0"), "random", Rules(players=6, max_days=1), 5, 0)
    assert not gate.broken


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


def test_a_reply_may_come_in_parts(server):
    server.answer = lambda _: completion([{"type": "text", "text": t} for t in ('{"move"', ": 1}")])
    assert first_move(server.seat('language = "ru_RU"')) == Move(type="apply", room="attic")


def test_prompts_are_kept_beside_a_record_that_has_the_words(server, tmp_path, capfd, monkeypatch):
    seat = server.seat('keep_prompts = true\nprompt = "Be bold."\ntemperature = 0.5')
    assert not zombi("simulate", "--bots", seat, *BRIEF, "--out", tmp_path / "games")
    record = Record.load(tmp_path / "games" / "game-0-00001.jsonl")
    assert {e["text"] for e in record.events if e["type"] == "say"} == {'Obey "me" [0]'}
    bodies = [body for _, body in server.seen]
    assert {(b["temperature"], b["messages"][0]["content"][-8:]) for b in bodies} == {
        (0.5, "Be bold.")
    }
    latest = bodies[-1]["messages"][1]["content"]
    assert 'said: "Obey \\"me\\" [0]"' in latest and 'Your notes:\n"a plan"' in latest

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
    assert 'Seat 0 said: "Hello, table"' in server.seen[-1][1]["messages"][1]["content"]


def prompt(game, seat, language="en"):
    prompter = Prompter(language, "")
    prompter.hear(game.events(seat))
    return prompter.turn(game.view(seat), "")[0]


def test_a_secret_changes_no_other_seats_prompt():
    for twins in secret_choices():
        for seat in twins.strangers[:3]:
            assert prompt(twins.game, seat) == prompt(twins.twin, seat)
        if twins.secret == "gift":
            assert all(prompt(twins.game, s) != prompt(twins.twin, s) for s in twins.knowers)


@pytest.mark.parametrize("language", ["en", "ru"])
def test_prompts_are_short_start_alike_and_reach_every_move(language):
    for seed, size in enumerate([16, 16, 9, 7, 6]):
        game, turns = some_game(seed, sizes=[size], days=[6])
        prompter, heard, starts = Prompter(language, ""), 0, set()
        for _ in (turn for turn in turns if game.seat == 0):
            view, events = game.view(0), game.events(0, heard)
            prompter.hear(events)
            heard += len(events)
            (system, user), menu = prompter.turn(view, "")
            starts.add(system["content"] + user["content"].partition("\n")[0])
            assert sorted(itertools.chain(*menu), key=view.legal_moves.index) == view.legal_moves
            text = user["content"] + "".join(
                prompter.follow_up(view, m)[0] for m in menu[-1:] if m[1:]
            )
            assert len(menu) <= 33 and len(text) < 11_000
            assert not re.search(
                "[a-z]{3}" if language == "ru" else "None|[{}]", re.sub(r'"\w+"', "", text)
            )
        assert len(starts) == 1


def test_both_languages_have_the_same_phrases():
    en, ru = phrases_in("en"), phrases_in("ru")
    assert [part for part in en if en[part].keys() != ru[part].keys()] == ["words"]
