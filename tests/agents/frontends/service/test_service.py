import json
import math

import pytest
from fastapi.testclient import TestClient

from tests.agents.frontends.page.games import new_game, save_of
from tests.agents.frontends.service.serving import CHAMPION, plain_view, real_views, served
from zombi_env import BotError, Game, Move, View, ZombiError
from zombi_env.agents import load
from zombi_env.agents.bots.search import race
from zombi_env.agents.frontends import offer
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.agents.frontends.service.messages import MoveReply
from zombi_env.render.table_talk import lines_in

SITE = "http://localhost:5173"


class Last:
    def act(self, view):
        return view.legal_moves[-1]


class Cheat:
    def act(self, view):
        return Move(type="shoot")


class Crash:
    def act(self, view):
        raise KeyError("the operator's secret")


@pytest.fixture(scope="module")
def app():
    own = [f"{bot.__name__}={__name__}:{bot.__name__}" for bot in (Last, Cheat, Crash)]
    return create_app([CHAMPION, "Random", "bloc", *own], [SITE.upper() + "/"], search_budget=50)


@pytest.fixture(scope="module")
def client(app):
    with TestClient(app) as client:
        yield client


def post(client, view=None, **request):
    return client.post("/v1/move", content=json.dumps({"view": view or plain_view()} | request))


def test_a_view_of_required_fields_gets_a_move_its_chances_and_words(client):
    reply = MoveReply.model_validate_json(post(client, bot="BLOC", language="RU").content)
    assert reply.move == Move(type="vote", choice=3)
    assert reply.say in lines_in("ru")["sealed"] and reply.whisper is None
    legal = View.model_validate(plain_view()).legal_moves
    assert [chance.move for chance in reply.probabilities] == legal
    assert [c.probability for c in reply.probabilities] == [move == reply.move for move in legal]


@pytest.mark.parametrize(
    "rules", [{"players": 9}, {"players": 7, "talk": "whispers", "ballots": "open"}]
)
def test_the_champion_gives_the_same_probabilities_as_in_process_for_a_whole_game(app, rules):
    game, local, unsure = Game(seed=1, **rules), load(CHAMPION), 0
    with served(app) as address:
        remote = load(address, seed=1)
        while game.result is None:
            view = game.view(game.seat)
            probabilities = local.probabilities(view)
            assert remote.probabilities(view) == probabilities
            move = remote.act(view)
            assert probabilities[view.legal_moves.index(move)] > 0
            unsure += max(probabilities) < 1
            game.play(move)
    assert unsure > 10


def test_moves_that_are_left_out_are_worked_out(client):
    for view in real_views()[::15]:
        given = view.model_dump(exclude={"legal_moves"})
        listed = post(client, given, bot="random").json()["probabilities"]
        assert [Move(**chance["move"]) for chance in listed] == view.legal_moves


def test_a_seed_repeats_the_answer_and_moves_follow_the_probabilities(client):
    def moves():
        return [post(client, bot="random", seed=seed).json()["move"] for seed in range(90)]

    first = moves()
    assert moves() == first
    for choice in (0, 3, 4):
        assert 18 <= sum(move["choice"] == choice for move in first) <= 42


@pytest.mark.parametrize("bot", [CHAMPION, "bloc", "random", "last"])
def test_a_frontend_can_list_moves_that_our_rules_forbid(client, bot):
    own = [
        {"type": "pass"},
        {"type": "vote", "choice": 5},
        {"type": "vote", "choice": 1, "extra": 9},
    ]
    reply = post(client, plain_view(legal_moves=own), bot=bot).json()
    assert reply["move"] in own
    assert [chance["move"] for chance in reply["probabilities"]] == own
    assert sum(chance["probability"] for chance in reply["probabilities"]) == pytest.approx(1)


def test_search_spends_the_requests_budget_or_else_the_operators(monkeypatch):
    client = TestClient(create_app(["search"], search_budget=40))
    play, budgets = race.play_by_search, set()

    def spy(sights, rollouts, *rest):
        budgets.add(rollouts)
        play(sights, rollouts, *rest)

    monkeypatch.setattr(race, "play_by_search", spy)
    for asked, spent in (None, 40), (7, 7):
        budgets.clear()
        assert post(client, budget=asked).status_code == 200
        assert budgets == {spent}


def with_player(seat, **changes):
    players = plain_view()["players"]
    players[seat] |= changes
    return plain_view(players=players)


CROWDED = [player | {"alive": True, "room": "basement"} for player in plain_view()["players"][:4]]
VOTE = plain_view()["question"]


@pytest.mark.parametrize(
    ("view", "field", "words"),
    [
        (plain_view(players=CROWDED + plain_view()["players"][4:5] * 2), "players.room", "holds 3"),
        (with_player(1, room="roof"), "players.1.room", "'attic'"),
        (with_player(1, room=None), "players.1.room", "in a room"),
        (with_player(4, name="x" * 41), "players.4.name", "at most 40"),
        (with_player(4, name="two\nlines"), "players.4.name", "control"),
        (with_player(4, name="half \ud83d"), "players.4.name", "unicode"),
        (with_player(4, alive="no"), "players.4.alive", "boolean"),
        (plain_view(scout=False), "scout", "integer"),
        (plain_view(seat=6), "seat", "no seat 6"),
        (plain_view(hand={"weapons": math.nan, "ammo": 0}), "hand.weapons", "integer"),
        (plain_view(hand={"weapons": 0, "ammo": -math.inf}), "hand.ammo", "integer"),
        (plain_view(hand={"weapons": 0, "ammo": 10**400}), "hand.ammo", "40"),
        (plain_view(hand={"weapons": 0}), "hand.ammo", "required"),
        (plain_view(question=VOTE | {"candidates": [0, 1]}), "question.candidates", "the hall"),
        (plain_view(question=VOTE | {"kind": "mayor"}), "question.kind", "'victim'"),
        (plain_view(question={"type": "dance"}), "question", "'apply'"),
        (plain_view(question=VOTE | {"seat": 3}), "question", "ask the viewer"),
        (plain_view(question=None), "question", "ask the viewer"),
        (plain_view(rules={"balots": "open"}), "rules", "Did you mean 'ballots'"),
        (plain_view(rules={"ballots": "secret"}), "rules.ballots", "'sealed'"),
        (plain_view(rules={"players": 9}), "rules.players", "must be 6"),
        (plain_view(legal_moves=[{"type": "shoot"}]), "legal_moves.0", "does not answer vote"),
        (plain_view(legal_moves=[{"type": "pass"}, {"type": "vote"}]), "legal_moves.1", "choice"),
        (plain_view(legal_moves=[{"type": "vote", "choice": [0]}]), "legal_moves.0.choice", "int"),
        (plain_view(legal_moves=[{"type": "keep", "card": "axe"}]), "legal_moves.0.card", "'ammo'"),
        (plain_view(legal_moves=[{"type": "pass"}] * 1025), "legal_moves", "at most 1024"),
        (plain_view(weather="rain"), "weather", "not permitted"),
        ({"weather": "rain"} | plain_view(version=3), "version", "upgrade zombi-env"),
    ],
)
def test_an_impossible_view_gets_a_422_that_names_the_field(client, view, field, words):
    response = post(client, view)
    assert (response.status_code, response.json()["field"]) == (422, f"view.{field}")
    assert response.json()["detail"].startswith(f"view.{field}: ")
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe\x00", b'{"view": "\xff"}', b"9" * 5000, b'{"\\ud800": 1}'],
)
def test_a_body_that_is_no_request_gets_a_422(client, body):
    response = client.post("/v1/move", content=body)
    assert (response.status_code, response.json()["field"]) == (422, "body")


@pytest.mark.parametrize("path", ["move", "page/turn", "page/record", "page/watch"])
@pytest.mark.parametrize("odd", ["NaN", "1e999", '"\\ud800"', '{"\\udfff": -Infinity}'])
def test_odd_values_get_a_422_on_every_route(client, path, odd):
    for field in "view", "save", "text", "seed", "rules", "bot":
        headers = {"content-type": "application/json"}
        response = client.post(f"/v1/{path}", content=f'{{"{field}": {odd}}}', headers=headers)
        assert response.status_code == 422
        assert response.json()["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_request_saved_on_windows_is_read_and_names_stay_text(client, encoding):
    view = with_player(3, name='Юля <b>{to}"') | {"rules": {"Ballots": "Open"}}
    text = json.dumps({"view": view, "bot": "bloc"}, indent=2, ensure_ascii=False)
    response = client.post("/v1/move", content=text.replace("\n", "\r\n").encode(encoding))
    assert response.headers["content-type"] == "application/json"
    assert 'Юля <b>{to}"' in response.json()["say"]


@pytest.mark.parametrize("bot", ["liar", "policy.safetensors", "json:dumps", "http://"])
def test_clients_name_only_what_is_offered(client, bot):
    offered = [CHAMPION, "random", "bloc", "last", "cheat", "crash"]
    assert client.get("/v1/bots").json() == {"bots": offered, "search_budget": 50}
    response = post(client, bot=bot)
    assert (response.status_code, response.json()["field"]) == (422, "bot")
    assert ", ".join(offered) in response.json()["detail"]


@pytest.mark.parametrize("bot", ["cheat", "crash"])
def test_an_operators_failing_bot_is_named_and_its_details_stay_in_the_log(client, caplog, bot):
    response = post(client, bot=bot)
    assert response.status_code == 502
    assert response.json()["field"] == {"cheat": "move", "crash": None}[bot]
    assert bot in response.text
    assert "secret" not in response.text
    assert {"cheat": "not one of view.legal_moves", "crash": "secret"}[bot] in caplog.text


@pytest.mark.parametrize(
    ("bots", "words"),
    [
        (["blok"], "Did you mean 'bloc'"),
        (["bloc", "BLOC=random"], "offered twice"),
        ([f"{__name__}:Last"], "a name for clients"),
        (["mine=missing.safetensors"], "cannot read policy"),
        ([], "at least one"),
    ],
)
def test_a_bad_offer_is_refused_at_start_up(bots, words):
    with pytest.raises(BotError, match=words):
        create_app(bots)


def test_only_listed_origins_and_the_services_own_page_are_served(client):
    def call(origin):
        return client.post("/v1/move", json={"view": plain_view()}, headers={"origin": origin})

    def preflight(origin):
        asks = {"access-control-request-headers": "content-type"}
        asks |= {"origin": origin, "access-control-request-method": "POST"}
        return client.options("/v1/move", headers=asks)

    for response in call(SITE), preflight(SITE):
        assert response.status_code == 200
        assert response.headers["access-control-allow-origin"] == SITE
    assert call("http://testserver").status_code == 200
    for stranger in "http://localhost:5174", "https://localhost:5173", "null":
        assert call(stranger).status_code == 403
        assert "access-control-allow-origin" not in preflight(stranger).headers


def test_no_origin_is_listed_by_default():
    response = TestClient(create_app(["bloc"])).get("/v1/bots", headers={"origin": SITE})
    assert response.status_code == 403
    assert "--origin" in response.json()["detail"]
    with pytest.raises(ZombiError, match="not an origin"):
        create_app(["bloc"], ["localhost:5173/game"])


def test_the_schema_is_served_and_no_page_that_loads_scripts_from_elsewhere(client):
    schema = client.get("/v1/openapi.json").json()
    body = schema["paths"]["/v1/move"]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"] == {"$ref": "#/components/schemas/MoveRequest"}
    assert all(path.startswith("/v1/") for path in schema["paths"])
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def table_of(*sizes, **changes):
    players = [
        {"team": t, "alive": True, "room": "hall"} for t, n in enumerate(sizes) for _ in range(n)
    ]
    return plain_view(players=players, **changes)


DOOR = {"type": "vote", "kind": "basement", "candidates": [0, 1, 3, 4]}


@pytest.mark.parametrize("bot", [CHAMPION, "bloc", "random"])
@pytest.mark.parametrize(
    "view",
    [
        table_of(3, 2),
        table_of(3, 2, rules={"players": 5, "ballots": "open"}),
        table_of(5, 5, rules={"teams": [5, 5]}),
        table_of(4, 3, hand={"weapons": 4, "ammo": 0}),
        plain_view(history={"day": 7, "used": [1, 2, 3, 4, 5, 6]}),
        plain_view(question=VOTE | {"round": 3}),
        table_of(3, 3, question=DOOR | {"places": 2}),
    ],
)
def test_other_peoples_rules_get_a_sensible_move(client, view, bot):
    move = post(client, view, bot=bot, language="ru_RU").json()["move"]
    assert move["choice"] in view["question"]["candidates"]
    assert (
        bot != "bloc"
        or (move["choice"] >= 3) == (view["question"]["kind"] == "victim")
        or len(view["players"]) > 6
    )


def test_a_table_of_over_sixteen_is_told_the_nearest_thing_that_works(client):
    refusal = post(client, table_of(6, 6, 6, seat=17)).json()
    assert refusal["field"] == "view.players" and "16 players" in refusal["detail"]
    assert "leave out the eaten" in refusal["detail"]


def test_a_hint_explains_a_move_and_a_reaction_needs_no_turn(client):
    def call(route, **request):
        return client.post(f"/v1/{route}", json={"view": plain_view()} | request).json()

    assert call("hint", bot="bloc") == {
        "move": {"type": "vote", "choice": 3},
        "hint": call("hint", move={"type": "vote", "choice": 3})["hint"],
    }
    assert "Di is on another team" in call("hint", bot="bloc")["hint"]
    assert call("hint", move={"type": "pass"})["field"] == "move"
    for event in ("betrayed", "eaten", "saved", "won", "lost"):
        reply = call("react", view=plain_view(question=None), event=event, language="ru", seed=1)
        moods = [lines for key, lines in lines_in("ru").items() if key.startswith(f"react {event}")]
        assert any(reply["say"] in lines for lines in moods)


def test_every_field_of_the_schema_is_described_and_the_server_named(client):
    schema = client.get("/v1/openapi.json").json()
    models = schema["components"]["schemas"]
    bare = [
        f"{m}.{name}"
        for m in models
        for name, field in models[m].get("properties", {}).items()
        if not field.get("description")
    ]
    assert bare == [] and schema["servers"][0]["url"].startswith("http://")


def test_a_monitor_may_use_head_and_a_listed_site_a_password(client):
    assert client.head("/v1/health").status_code == 204
    asks = {"origin": SITE, "access-control-request-method": "POST"}
    asks["access-control-request-headers"] = "authorization"
    assert client.options("/v1/move", headers=asks).status_code == 200


def test_only_loopback_and_listed_hosts_are_answered():
    client = TestClient(create_app(["bloc"], hosts=["Bots.example:443"]))
    for host in ("localhost:1", "127.0.0.1", "[::1]:8000", "app.localhost", "bots.example"):
        assert client.get("/v1/bots", headers={"host": host}).status_code == 200
    for host in ("rebound.example", "127.0.0.1.example", "localhost.example", "[bad"):
        response = client.get("/v1/bots", headers={"host": host, "origin": f"http://{host}"})
        assert response.status_code == 403 and "--allow-host" in response.text


@pytest.mark.parametrize(("path", "keys"), [("move", 5001), ("hint", 5001), ("page/turn", 101)])
def test_a_crowd_of_keys_is_refused_before_it_is_parsed(client, path, keys):
    response = client.post(f"/v1/{path}", json=dict.fromkeys(map(str, range(keys)), ":"))
    assert response.status_code == 422 and "more keys than the limit" in response.text


def test_the_operator_is_told_once_of_rules_that_a_bot_was_not_trained_on(monkeypatch, capsys):
    def unfamiliar(self, rules):
        return [] if rules.players == 9 else [f"{rules.players} players, talk {rules.talk}"]

    monkeypatch.setattr(type(load("bloc")), "unfamiliar", unfamiliar)
    monkeypatch.setattr(offer, "MAX_NOTES", 3)
    client = TestClient(create_app(["mine=bloc"]))
    capsys.readouterr()
    familiar, silent = real_views()[0].model_dump(), plain_view(rules={"talk": "none"})
    for view in familiar, plain_view(), silent, plain_view(), silent:
        assert client.post("/v1/move", json={"view": view}).status_code == 200
    for players in 7, 7, 8:
        save = save_of(new_game(0, players=players), seat=0) | {"bot": "mine"}
        assert client.post("/v1/page/turn", json={"save": save}).status_code == 200
    assert capsys.readouterr().err.splitlines() == [
        "mine: 6 players, talk public.",
        "mine: 6 players, talk none.",
        "mine: 7 players, talk public.",
    ]
