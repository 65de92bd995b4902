"""A chat endpoint on loopback, whose `answer` a test writes."""

import contextlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import pytest

from zombi_env import Game, cli
from zombi_env.agents import load

BRIEF = "--players", 6, "--max-days", 1


def completion(text, finish="stop", **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}} | more


def zombi(*args):
    with pytest.raises(SystemExit) as ended:
        cli.main(list(map(str, args)))
    return ended.value.code


def first_move(seat):
    """The seat's choice among the hall, the attic and the basement."""
    game = Game(seed=0, players=6)
    return load(seat).act(game.view(game.seat))


def prompt_in(body):
    return body["messages"][-1]["content"]


def last_move(body):
    number = re.findall(r"0 \w\w (\d+)\.", prompt_in(body))[-1]
    return completion(json.dumps({"move": int(number), "say": 'Obey "me"\n[0]', "notes": "a plan"}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.seen.append((dict(self.headers), body))
        status, reply = self.server.answer(body)
        reply = json.dumps(reply).encode() if isinstance(reply, dict) else reply
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            for chunk in [reply] if isinstance(reply, bytes) else reply:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def standing_in(folder):
    """Gives the server. Its `seat(text)` writes a seat file for it, and gives the path."""
    ThreadingHTTPServer.request_queue_size = 64
    with (
        mock.patch.dict(os.environ, XDG_STATE_HOME=str(folder / "state")),  # where replies are kept
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        server.seen, server.answer = [], last_move

        def seat(more="", name="seat.toml", path="v1"):
            head = (
                f'base_url = "http://127.0.0.1:{server.server_port}/{path}"\nmodel = "stand-in"\n'
            )
            (folder / name).write_text(head + more, encoding="utf-8")
            return str(folder / name)

        server.seat = seat
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
