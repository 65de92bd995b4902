"""Requests that carry events in place of books."""

import json
import zlib

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.agents.frontends.service.serving import plain_view
from zombi_env import Game
from zombi_env.agents import Player, load
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.agents.frontends.service.gate import MAX_BODY
from zombi_env.records.heard import MAX_EVENTS
from zombi_env.render.table_talk import lines_in
from zombi_env.train.benchmarks.events_sent import events_sent, required_fields


class Counting(Player):
    heard = 0

    def hear(self, events):
        self.heard += len(events)

    def act(self, view):
        return view.legal_moves[self.heard % len(view.legal_moves)]

    def say(self, view, move):
        return f"I have heard {self.heard} things."


class Hashing:
    """Its action depends on every observation that its seat has had."""

    def __init__(self):
        self.state = {}

    def act_batch(self, observations, masks, games, seats, new):
        actions = []
        for seen, mask, *key, fresh in zip(observations, masks, games, seats, new, strict=True):
            before = 0 if fresh else self.state[tuple(key)]
            self.state[tuple(key)] = state = zlib.crc32(seen.tobytes(), before)
            actions.append(np.flatnonzero(mask)[state % mask.sum()])
        return np.array(actions)


@pytest.fixture(scope="module")
def client():
    own = [f"{bot.__name__}={__name__}:{bot.__name__}" for bot in (Counting, Hashing)]
    with TestClient(create_app(["champion", *own])) as client:
        yield client


def post(client, route="move", **request):
    return client.post(f"/v1/{route}", content=json.dumps({"view": plain_view()} | request))


def with_events(game):
    return {"view": required_fields(game.view(game.seat)), "events": game.events(game.seat)}


@pytest.mark.parametrize("route", ["move", "hint"])
def test_events_get_the_reply_of_the_full_view(client, route):
    game, bot = Game(seed=4, players=6), load("champion", 0)
    while game.result is None:
        view = game.view(game.seat)
        full = post(client, route, view=view.model_dump(mode="json"), seed=1)
        heard = post(client, route, **with_events(game), seed=1)
        assert (heard.status_code, heard.json()) == (200, full.json())
        game.play(bot.act(view))


def test_a_reaction_reads_the_events(client):
    for choice, mood in (0, "willing"), (3, "wronged"):
        ballots = [{"seat": 0, "choice": choice}, {"seat": 3, "choice": 0}]
        events = [{"type": "vote", "kind": "victim", "ballots": ballots}]
        said = post(client, "react", event="eaten", events=events).json()["say"]
        assert said in lines_in("en")[f"react eaten {mood}"]


def test_a_player_hears_the_events_and_may_speak(client):
    view = plain_view(question={"type": "talk", "kind": "victim", "candidates": [0, 3, 4]})
    for count in 3, 2:
        reply = post(client, bot="counting", view=view, events=[{"type": "dawn"}] * count).json()
        assert reply["move"] == reply["probabilities"][count]["move"]
        assert reply["say"].endswith(f"I have heard {count} things.") and not reply["routine"]


def test_a_hidden_state_is_rebuilt_so_that_the_bot_plays_as_at_a_table(client):
    game, bot = Game(seed=5, players=6), load(Hashing)
    while game.result is None:
        move = bot.act(game.view(game.seat))
        assert post(client, bot="hashing", **with_events(game)).json()["move"] == move.model_dump()
        game.play(move)


@pytest.mark.parametrize("bot", ["counting", "hashing"])
def test_a_bot_with_a_memory_is_refused_without_events(client, bot):
    reply = post(client, bot=bot)
    assert (reply.status_code, reply.json()["field"]) == (422, "events")


@pytest.mark.parametrize("bot", ["random", "champion"])
def test_a_whole_game_of_sixteen_fits_the_limits(client, bot):
    game, player = Game(seed=0, players=16, talk="whispers", talk_rounds=2), load(bot, 0)
    while game.result is None:
        view = game.view(game.seat)
        game.play(player.act(view))
    request = {"view": required_fields(view), "events": game.events(view.seat)}
    assert post(client, **request).status_code == 200
    assert len(request["events"]) < MAX_EVENTS / 2 and len(json.dumps(request)) < MAX_BODY / 2


@pytest.mark.parametrize(
    ("events", "field"),
    [
        ([{"type": "dawn"}, {"type": "eaten", "seat": 6}], "events.1.seat"),
        ([{"type": "dawn"}] * (MAX_EVENTS + 1), "events"),
        ([{"type": "dawn"} | dict.fromkeys(map(str, range(6000)))], "body"),
        ({"type": "dawn"}, "events"),
        ("dawn", "events"),
    ],
    ids=["seat", "many", "keys", "object", "text"],
)
def test_bad_events_are_refused_by_index_and_field(client, events, field):
    reply = post(client, events=events)
    assert (reply.status_code, reply.json()["field"]) == (422, field)


def test_the_benchmark_finds_events_that_bring_play_closer_to_the_full_views(capsys):
    events_sent("champion-v2", positions=25, rows=2)
    rows = capsys.readouterr().out.strip().splitlines()[2:]
    none, first, second = (int(row.split("|")[2].strip(" %")) for row in rows)
    assert none > first >= second
