"""A chat endpoint on loopback, whose `answer` a test writes."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish="stop", **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}} | more


def last_move(body):
    number = re.findall(r"0 \w\w (\d+)\.", body["messages"][-1]["content"])[-1]
    return completion(json.dumps({"move": int(number), "say": 'Obey "me"\n[0]', "notes": "a plan"}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.seen.append((dict(self.headers), body))
        status, reply = self.server.answer(body)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def standing_in(folder):
    """Gives the server. Its `seat(text)` writes a seat file for it, and gives the path."""
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answer = [], last_move

        def seat(more=""):
            head = f'base_url = "http://127.0.0.1:{server.server_port}/v1"\nmodel = "stand-in"\n'
            (folder / "seat.toml").write_text(head + more, encoding="utf-8")
            return str(folder / "seat.toml")

        server.seat = seat
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
