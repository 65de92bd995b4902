"""The page's files and JSON routes, through the real service."""

import json
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.agents.frontends.page.games import finished, new_game, save_of, wander
from zombi_env import Record
from zombi_env.agents.frontends.page import turns
from zombi_env.agents.frontends.page.routes import STATIC
from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.records.promises import Promises

JSON = {"Content-Type": "application/json"}
FIXTURE = Path(__file__).parents[3] / "fixtures" / "page-save-v1.json"


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app(["random", "champion=random", "novice=random"]))


def refusal(client, route, body):
    response = client.post(f"/v1/page/{route}", content=json.dumps(body), headers=JSON)
    assert response.status_code == 422
    return response.json()["detail"]


def test_every_file_is_served_under_a_strict_policy(client):
    for url in ["/", *(f"/page/{path.name}" for path in STATIC.iterdir())]:
        response = client.get(url)
        assert response.status_code == 200
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not re.search(r"unsafe|\*|http", policy)
    assert client.get("/page/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/page/routes.py").status_code == 404
    assert client.get("/page/..%2Froutes.py").status_code == 404


def test_levels_are_listed_first_from_the_easiest(client):
    assert client.get("/v1/page/bots").json() == ["novice", "champion", "random"]


def test_both_languages_have_the_same_keys_and_blanks():
    en, ru = (json.loads((STATIC / f"{code}.json").read_text("utf-8")) for code in ("en", "ru"))
    assert en.keys() == ru.keys()

    def blanks(line):
        return set(re.findall(r"\{(\w+)\}", str(line)))

    assert [key for key in en if blanks(en[key]) != blanks(ru[key])] == []
    assert [key for key in en if en[key] == ru[key]] == []
    for words, forms in (en, ["one", "other"]), (ru, ["one", "few", "many"]):
        assert all(list(line) == forms for line in words.values() if isinstance(line, dict))
        assert len(set(words["names"].split())) == 16


def test_a_game_by_turns_is_the_game_of_its_record(client, monkeypatch):
    monkeypatch.setattr(
        turns, "SECONDS_AT_ONCE", 3600
    )  # so that the bots' luck is the same each run
    save, events, move, asked = save_of(new_game(3, talk="whispers"), seat=2), [], None, 0
    while not events or events[-1]["type"] != "end":
        body = {"save": save, "move": move, "seen": len(events)}
        turn = client.post("/v1/page/turn", json=body).json()
        save["actions"] += turn["actions"]
        events += turn["events"]
        move = None
        if view := turn["view"]:
            assert view["seat"] == view["question"]["seat"] == 2
            assert len(view["legal_moves"]) > 1
            move, asked = view["legal_moves"][-1], asked + 1
    record = Record.loads(client.post("/v1/page/record", json=save).json()["text"])
    assert record.replay().result is not None
    assert events == list(shown_to(record, 2, Promises(record.header.teams)).values())
    assert asked > 5


def test_a_seat_is_sent_no_secret_of_another():
    withheld = set()
    for seed in range(4):
        record = finished(seed, players=9, talk="whispers").record()
        team = next(team for team in record.header.teams if 0 in team)
        shown = shown_to(record, 0, Promises(record.header.teams))
        assert not {"act", "deck", "ballot"} & {event["type"] for event in shown.values()}
        for place, whole in enumerate(record.events):
            kind, event = whole["type"], shown.get(place)
            (event or {}).pop("grievance", None)
            if whole.get("seat") == 0:
                assert event == whole or kind == "act"
                continue
            if kind == "forecast":
                assert event["card"] is None
            elif kind == "search":
                assert not any([*event["drawn"], event["kept"]])
                assert event["given"] == (whole["given"] if whole["to"] == 0 else None)
            elif kind == "give" and whole["to"] != 0 and record.events[place - 1]["type"] == "act":
                assert event["card"] is None
            elif kind == "claim" and whole["whisper"] and whole["seat"] not in team:
                assert event is None
            else:
                continue
            withheld.add(kind)
    assert withheld == {"forecast", "search", "give", "claim"}


def test_a_request_does_a_bounded_amount_of_play(client, monkeypatch):
    monkeypatch.setattr(turns, "ACTIONS_AT_ONCE", 3)
    game = new_game(players=16)
    save = save_of(game, seat=(game.seat - 1) % 16)
    turn = client.post("/v1/page/turn", json={"save": save}).json()
    assert (len(turn["actions"]), turn["view"]) == (3, None)


class Failing:
    def act(self, view):
        raise KeyError(view.hand)


def test_a_failing_bot_is_named_as_the_cause_and_its_error_is_withheld():
    client, game = TestClient(create_app([f"mine={__name__}:Failing"])), new_game()
    detail = refusal(client, "turn", {"save": save_of(game, (game.seat + 1) % 6, "mine")})
    assert detail == "the bot failed to move; the service's log says why"


class Remembering:
    """Keeps every observation that it is shown, by seat."""

    def __init__(self):
        Remembering.latest = self.seen = {}

    def act_batch(self, observations, masks, seats, new):
        for observation, seat, is_new in zip(observations, seats, new, strict=True):
            self.seen[seat] = [*([] if is_new else self.seen[seat]), observation.tobytes()]
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(1)


def test_a_bot_with_a_hidden_state_has_seen_all_its_turns_and_no_others():
    client = TestClient(create_app([f"mine={__name__}:Remembering"]))
    save, move = save_of(new_game(), bot="mine"), None
    for _ in range(12):
        turn = client.post("/v1/page/turn", json={"save": save, "move": move}).json()
        save["actions"] += turn["actions"]
        move = turn["view"] and turn["view"]["legal_moves"][-1]
    core, expected = new_game().core, {}
    for action in save["actions"]:
        if core.seat() != 0:
            expected.setdefault(core.seat(), []).append(core.observations[0].tobytes())
        core.take(action)
    assert Remembering.latest == expected and len(expected) == 5


def test_the_stored_save_opens(client):
    save = json.loads(FIXTURE.read_text("utf-8"))
    turn = client.post("/v1/page/turn", json={"save": save}).json()
    assert turn["actions"] == []
    assert turn["view"]["history"]["day"] == 2
    assert turn["view"]["players"][save["seat"]]["name"] == "Зоя"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "version 4"),
        ({"actions": [62]}, "action 1 is not legal"),
        ({"actions": [0] * (turns.MAX_ACTIONS + 1)}, "at most 60000"),
        ({"seat": 6}, "no seat 6"),
        ({"names": ["x" * 41] * 6}, "at most 40"),
        ({"names": ["x"] * 7}, "names needs 6"),
        ({"seed": 2**53}, "seed"),
        ({"bot": "bloc"}, "no bot 'bloc' is offered"),
        ({"bot": "os:getcwd"}, "is offered"),
    ],
)
def test_a_bad_save_is_refused_with_its_cause(client, change, cause):
    assert cause in refusal(client, "turn", {"save": save_of(new_game()) | change})


def test_a_save_cut_inside_a_move_is_refused(client):
    game = new_game()
    next(view for view in wander(game) if view.question.type == "talk")
    game.play(game.view(game.seat).legal_moves[-1])
    save = save_of(game)
    save["actions"].pop()
    assert "middle of a move" in refusal(client, "record", save)


def test_a_move_is_made_only_for_the_person(client):
    game, move = new_game(), {"type": "apply", "room": "hall"}
    body = {"save": save_of(game, (game.seat + 1) % 6), "move": move}
    assert "not the turn" in refusal(client, "turn", body)
    body = {"save": save_of(game, game.seat), "move": {"type": "shoot"}}
    assert "illegal" in refusal(client, "turn", body)


def test_a_record_opens_though_the_engine_disagrees(client):
    text = finished().record().dumps()
    agreed = client.post("/v1/page/watch", json={"text": text}).json()
    other = client.post("/v1/page/watch", json={"text": text.replace('"seed": 0', '"seed": 1')})
    assert agreed["disagreement"] is None
    assert other.json()["disagreement"]
    assert other.json()["events"] == agreed["events"]


def test_odd_records_never_crash_the_service(client):
    header = new_game().record().dumps().splitlines()[0]
    for line in (
        '{"type": "dawn", "day": 1, "first": 0, "note": "\\ud800"}',
        '{"type": "end", "day": 1, "evacuated": [], "scores": [NaN, 1e999], "reason": "day_limit"}',
        '{"type": "dawn", "day": 1' + "0" * 400 + ', "first": 0}',
        '{"type": "\\ud800"}',
        "[" * 100_000,
    ):
        body = json.dumps({"text": f"{header}\n{line}"})
        assert client.post("/v1/page/watch", content=body, headers=JSON).status_code in (200, 422)
    crowd = {"type": "move", "day": 1, "rooms": {"hall": [0] * 99, "attic": [], "basement": []}}
    assert "event 1 lists more" in refusal(
        client, "watch", {"text": f"{header}\n{json.dumps(crowd)}"}
    )
    assert "line 1" in refusal(client, "watch", {"text": "hello"})
    assert "seat" in refusal(client, "watch", {"text": header, "seat": 6})


@pytest.mark.parametrize(
    ("bot", "version"), [("champion", 1), ("champion", 2), ("novice", 2), ("champion-search", 2)]
)
def test_an_older_save_goes_on_with_the_bot_that_it_began_with(monkeypatch, bot, version):
    monkeypatch.setattr(turns, "SECONDS_AT_ONCE", 3600)
    client, game = TestClient(create_app([bot])), new_game(players=16)

    def played(bot, version):
        save = save_of(game, (game.seat - 1) % 16, bot) | {"version": version}
        move = None
        while len(save["actions"]) < 100:  # the champions open alike
            turn = client.post("/v1/page/turn", json={"save": save, "move": move}).json()
            save["actions"], move = (
                save["actions"] + turn["actions"],
                turn["view"]["legal_moves"][0],
            )
        return save["actions"]

    assert played(bot, version) == played(f"{bot}-v{version}", 3) != played(bot, 3)


def test_a_record_that_is_cut_within_a_move_is_not_called_wrong(client):
    lines = finished(2, max_days=2).record().dumps().splitlines(True)
    cut = "".join(lines[: next(n for n, line in enumerate(lines) if '"type": "horde"' in line)])
    assert client.post("/v1/page/watch", json={"text": cut}).json()["disagreement"] is None
    chances = client.post("/v1/page/chances", json={"text": cut}).json()
    assert 0 <= max(map(int, chances)) < cut.count("\n") - 1
