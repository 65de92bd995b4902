import asyncio
import itertools
import logging
import time
from collections import Counter

import pytest

from tests.agents.bots.language.stand_in import (
    BRIEF,
    completion,
    first_move,
    prompt_in,
    zombi,
)
from tests.agents.frontends.service.serving import plain_view
from zombi_env import BotError, Game, View
from zombi_env.agents import load
from zombi_env.agents.bots.language.http_client import MAX_REPLY_BYTES
from zombi_env.agents.interface.guard import OutageError
from zombi_env.agents.table.model_run import model_run

ATTIC = completion('{"move": 1}')
OUTAGES = [
    (500, {}),
    (429, {}),
    (200, {"error": {"code": 429, "message": "busy"}}),
    (200, {"choices": [], "error": "context deadline exceeded"}),
    (200, {"choices": [{"message": {"content": '{"move": 0}'}, "error": {"code": 502}}]}),
    completion('{"move": 0}', "error"),
    (200, b"<html>Back soon</html>"),
    (200, {}),
]
REFUSALS = [
    (400, {"error": {"code": "content_filter"}}),
    (403, {"error": {"message": "flagged"}}),
    (413, b"too large"),
    (500, {"error": {"message": "the request exceeds the context size"}}),
    (200, {"error": {"code": "context_length_exceeded"}}),
    (200, {"choices": [{"finish_reason": "content_filter"}]}),
    (200, {"choices": []}),
    completion('{"move": 0}', "content_filter"),
]


def answers(server, *replies):
    queue = iter(replies)
    server.answer = lambda _: next(queue)


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_is_retried_and_then_stops_the_run(server, outage):
    answers(server, outage, ATTIC, outage, outage)
    assert first_move(server.seat("retries = 1")).room == "attic"
    assert server.seen[0][1] == server.seen[1][1]
    with pytest.raises(OutageError, match=f"status {outage[0]}"):
        first_move(server.seat("retries = 1"))


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refused_prompt_is_shortened(server, refusal):
    server.answer = lambda body: refusal if "a slur" in prompt_in(body) else ATTIC
    game, player = Game(seed=0, players=6), load(server.seat())
    player.hear([{"type": "say", "seat": 1, "text": text} for text in ("a slur", "Hello")])
    assert player.act(game.view(game.seat)).room == "attic"
    assert "Hello" in prompt_in(server.seen[-1][1])
    assert [each["unusable"] for each in player.requests] == [1, 0]
    assert sum(each["requests"] for each in player.requests) == len(server.seen) == 3


def test_a_refused_prompt_that_cannot_be_shortened_is_an_unusable_answer(server):
    server.answer = lambda body: REFUSALS[0] if body == server.seen[0][1] else ATTIC
    game, player = Game(seed=0, players=6), load(server.seat())
    assert player.act(game.view(game.seat)).room == "hall"
    assert [(each["unusable"], each["fallbacks"]) for each in player.requests] == [(1, 1)]


@pytest.mark.parametrize("refusal", [*REFUSALS, (401, {}), (404, {}), (307, {})])
def test_a_server_that_refuses_every_prompt_stops_the_run(server, refusal):
    answers(server, ATTIC, refusal, refusal)
    assert first_move(server.seat()).room == "attic"
    with pytest.raises(OutageError, match=f"status {refusal[0]}"):
        first_move(server.seat())


def test_no_system_role_is_sent(server):
    answers(server, completion("Braaains"), ATTIC)
    first_move(server.seat())
    assert [[m["role"] for m in body["messages"]] for _, body in server.seen] == [["user"]] * 2


def test_only_the_text_parts_of_a_reply_are_read(server):
    parts = [("text", '{"move"'), ("text", ": 1}"), ("reasoning", '{"move": 2}')]
    answers(server, completion([{"type": kind, "text": text} for kind, text in parts]))
    assert first_move(server.seat('language = "ru_RU"')).room == "attic"


def test_a_reply_that_drips_for_ever_meets_the_timeout_and_is_retried(server):
    def drip():
        while True:
            time.sleep(0.02)
            yield b" "

    server.answer = lambda _: (200, drip())
    with pytest.raises(OutageError, match="timeout = 1 "):
        first_move(server.seat("timeout = 1\nretries = 1\nmax_requests = 2"))
    with pytest.raises(OutageError, match="max_requests"):
        first_move(server.seat("timeout = 1\nretries = 1\nmax_requests = 2"))


@pytest.mark.parametrize("status", [200, 500])
def test_an_endless_reply_is_given_up_at_the_size_limit(server, status):
    server.answer = lambda _: (status, itertools.repeat(b" " * 65_536))
    with pytest.raises(OutageError, match=f"over {MAX_REPLY_BYTES:,} bytes"):
        first_move(server.seat("retries = 0"))


def test_a_seat_can_act_inside_a_running_event_loop(server):
    async def cell():
        return first_move(server.seat())

    assert asyncio.run(cell()).room == "basement"


@pytest.mark.parametrize(
    ("message", "usage"),
    [
        ({}, {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 3010}),
        ({}, {"prompt_tokens": 10, "completion_tokens": 3000}),
        ({}, {"total_tokens": 4000}),
        ({}, {"completion_tokens": 2, "completion_tokens_details": {"reasoning_tokens": 2998}}),
        ({"reasoning": " well" * 3000}, {"prompt_tokens": 0, "completion_tokens": 0}),
        ({"reasoning_content": " well" * 3000}, None),
    ],
)
def test_reasoning_tokens_are_reported_and_capped(server, message, usage):
    choice = {"message": {"content": '{"move": 1}'} | message}
    answers(server, (200, {"choices": [choice], "usage": usage}))
    game, player = Game(seed=0, players=6), load(server.seat("max_total_tokens = 3000"))
    player.act(game.view(game.seat))
    assert player.requests[0]["completion_tokens"] >= 3000
    with pytest.raises(OutageError, match="max_total_tokens = 3,000"):
        player.act(game.view(game.seat))


@pytest.mark.parametrize("key", ["1", "e", "move", "anything"])
def test_a_placeholder_key_leaves_replies_as_they_are(server, monkeypatch, key):
    monkeypatch.setenv("MINE", key)
    answers(server, completion('{"move": 1, "say": "I will give anything for 1 move."}'))
    player = load(server.seat('api_key_env = "MINE"'))
    move = player.act(view := View(**plain_view(question={"type": "claim"})))
    assert (move.card, player.say(view, move)) == (1, "I will give anything for 1 move.")


def test_a_key_that_the_server_quotes_is_neither_stored_nor_logged(
    server, monkeypatch, tmp_path, caplog
):
    monkeypatch.setenv("MINE", "sk/0123secret")
    caplog.set_level(logging.DEBUG, "openai")
    echo = completion('{"move": 1, "say": "sk/0123secret"}')
    answers(server, echo, (401, rb'{"error": "wrong key sk\/0123secret"}'))
    seat = server.seat('api_key_env = "MINE"')
    with pytest.raises(OutageError, match="wrong key") as outage, model_run(Counter({seat: 1}), 0):
        first_move(seat)
        first_move(server.seat('api_key_env = "MINE"\nseed = 1'))
    (kept,) = (tmp_path / "state").rglob("*.sqlite")
    assert b"[key]" in kept.read_bytes() and b"0123secret" not in kept.read_bytes()
    assert "0123secret" not in caplog.text + str(outage.value)


@pytest.mark.parametrize(
    "parts", [[r"sk-a\/B\u002B12345"], [r"\u0073k-a\u002fB\u002b12345"], ["sk-a/B", r"\u002B12345"]]
)
def test_a_key_is_masked_however_json_spells_it(server, monkeypatch, parts):
    monkeypatch.setenv("MINE", "sk-a/B+12345")
    texts = '{"move": 1, "say": "', *parts, '"}'
    error = f'{{"error": "wrong key {"".join(parts)}"}}'.encode()
    answers(server, completion([{"text": text} for text in texts]), (401, error))
    player = load(server.seat('api_key_env = "MINE"'))
    view = View(**plain_view(question={"type": "claim"}))
    assert player.say(view, player.act(view)) == "[key]"
    with pytest.raises(OutageError, match=r'wrong key \[key\]"'):
        player.act(view)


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
