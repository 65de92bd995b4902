"""`load("http://...")` against small servers, such as a policy in another language might have."""

import contextlib
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.agents.frontends.service.serving import plain_view
from tests.agents.positions import finish, seated
from zombi_env import Batch, BotError, View
from zombi_env.agents import load
from zombi_env.agents.bots.remote import MAX_REPLY, Remote
from zombi_env.agents.table.arena import Arena

VIEW = View.model_validate(plain_view())


@contextlib.contextmanager
def mock(respond):
    """Gives an address, and the requests to it as (client's port, path, body)."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            seen.append((self.client_address[1], self.path, body))
            with contextlib.suppress(ConnectionError):
                respond(self, body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def send(handler, body, status=200, headers=b""):
    head = b"HTTP/1.1 %d X\r\n%sContent-Length: %d\r\n\r\n" % (status, headers, len(body))
    handler.wfile.write(head + body)


def first_move(handler, request):
    send(handler, json.dumps({"move": request["view"]["legal_moves"][0]}).encode())


def test_a_server_that_gives_only_a_move_plays_a_game_over_one_connection():
    with mock(first_move) as (address, seen):
        batch = Batch(games=1, players=6, seed=0, autoreset=False, max_days=3)
        finish(seated(Arena(batch.core, [load(address)])))
    assert len(seen) > 10
    assert len({port for port, _, _ in seen}) == 1


@pytest.mark.parametrize(
    ("ending", "path", "bot"),
    [
        ("/", "/v1/move", None),
        ("#Liar", "/v1/move", "Liar"),
        ("/v1/move#лжец", "/v1/move", "лжец"),
        ("/bots/zombi/", "/bots/zombi/v1/move", None),
    ],
)
def test_the_address_gives_the_path_and_the_bot(ending, path, bot):
    with mock(first_move) as (address, seen):
        load(address + ending).act(VIEW)
    assert [(asked, body.get("bot")) for _, asked, body in seen] == [(path, bot)]


def test_a_seed_gives_each_move_a_seed_of_its_own():
    with mock(first_move) as (address, seen):
        for bot in (load(address, 1), load(address, 1), load(address, 2)):
            bot.act(VIEW)
            bot.act(VIEW)
    seeds = [body["seed"] for _, _, body in seen]
    assert seeds[:2] == seeds[2:4]
    assert len(set(seeds)) == 4


@pytest.mark.parametrize("warning", [b"", b"Connection: close\r\n"])
def test_a_dropped_connection_is_opened_again(warning):
    def hang_up(handler, request):
        send(handler, b'{"move": {"type": "vote", "choice": 3}}', headers=warning)
        handler.close_connection = True

    with mock(hang_up) as (address, seen):
        bot = load(address)
        assert [bot.act(VIEW).choice for _ in range(3)] == [3, 3, 3]
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (200, b'{"move": {"type": "vote", "choice": 5}}', "choice=5.*not a legal move"),
        (200, b'{"move": {"type": "vote"}}', "a vote move needs choice"),
        (200, b"{}", "move: Field required"),
        (200, b"<html>", "Invalid JSON"),
        (200, b" " * (MAX_REPLY + 1), "over the limit of 1,048,576 bytes"),
        (422, b'{"detail": "bot: no such bot"}', "422.*no such bot"),
        (500, b"\x1b[2Jbroken\xff", "500.*broken"),
        (307, b"", "redirects"),
    ],
    ids=range(8),
)
def test_a_bad_reply_is_explained(status, body, words):
    with mock(lambda handler, _: send(handler, body, status, b"Location: /next\r\n")) as made:
        address, seen = made
        with pytest.raises(BotError, match=f"{address}.*{words}") as error:
            load(address).act(VIEW)
    assert str(error.value).isprintable()
    assert len(seen) == 1


def trickle(handler, request):
    for byte in b"HTTP/1.1 200 OK\r\nX-Slow: " + b"z" * 5000:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.02)


@pytest.mark.parametrize("stall", [lambda handler, _: handler.rfile.read(1), trickle])
def test_a_slow_server_times_out_and_the_next_move_still_works(stall):
    turns = [first_move, stall]
    with mock(lambda *request: turns.pop()(*request)) as (address, _):
        bot = Remote(address, timeout=1)
        with pytest.raises(BotError, match="did not answer in 1 s"):
            bot.act(VIEW)
        assert bot.act(VIEW) == VIEW.legal_moves[0]


def test_a_proxy_in_the_environment_is_not_used(monkeypatch):
    with mock(first_move) as (address, direct), mock(first_move) as (proxy, proxied):
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        load(address).act(VIEW)
    assert (len(direct), proxied) == (1, [])


def test_a_port_where_nothing_listens_is_explained():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(BotError, match=r"cannot reach.*Refused"):
            load(f"http://127.0.0.1:{held.getsockname()[1]}").act(VIEW)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://", "must look like"),
        ("http://127.0.0.1:port", "Port"),
        ("http://[::1", "IPv6"),
        ("http://127.0.0.1?bot=liar", "#NAME"),
        ("http://me:word@127.0.0.1", "^a bot's address cannot hold a user name or password$"),
    ],
)
def test_a_bad_address_is_refused_when_loaded(address, words):
    with pytest.raises(BotError, match=words):
        load(address)
