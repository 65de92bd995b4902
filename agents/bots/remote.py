"""A bot behind an http:// address. docs/frontends.md says what the other end must do.

It stands on http.client, since the time-outs of httpx and urllib3 start anew with each byte.
"""

import functools
import http.client
import io
import random
import socket
import time
import weakref
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from zombi_env.agents.interface.guard import Fault, FaultError
from zombi_env.errors import BotError, explain
from zombi_env.move import Move
from zombi_env.rules import make_seed
from zombi_env.views.view import View

TIMEOUT = 30.0
MAX_REPLY = 2**20


class _Reply(BaseModel):
    move: Move


class _Chance(_Reply):
    probability: float


class _Weighed(BaseModel):
    probabilities: list[_Chance]


class _Deadline(io.RawIOBase):
    """A socket's input with one time limit in all, which a trickle of bytes cannot stretch."""

    def __init__(self, source: socket.socket, end: float) -> None:
        self._socket, self._input, self._end = source, source.makefile("rb", 0), end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._end - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        return self._input.readinto(buffer)

    def close(self) -> None:
        self._input.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, source: socket.socket, *, end: float, method: str) -> None:
        super().__init__(source, method=method)
        self.fp.close()
        self.fp = io.BufferedReader(_Deadline(source, end))


class Remote:
    """Asks a service for each move. "http://host:8000#liar" names one of its bots.

    It talks to that host alone: it uses no proxy and follows no redirect.
    """

    def __init__(self, address: str, seed: int | None = None, timeout: float = TIMEOUT) -> None:
        try:
            parts = urlsplit(address.strip())
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("it must look like http://127.0.0.1:8000")
            if "@" in parts.netloc:
                raise BotError("a bot's address cannot hold a user name or password")
            if parts.query:
                raise ValueError("it cannot have a query. To name a bot, end it with #NAME")
            secure = parts.scheme == "https"
            connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
            port = connect.default_port if parts.port is None else parts.port
            self._connection = connect(parts.hostname, port, timeout=timeout)
        except BotError:
            raise
        except (ValueError, http.client.InvalidURL) as error:
            raise BotError(f"{address!r:.100} is not a bot's address: {error}") from None
        root = parts.path.rstrip("/").removesuffix("/v1/move").removesuffix("/v1")
        self._path = quote(root, safe="/%") + "/v1/move"
        self._name = f"the bot at {parts.geturl():.100}"
        self._bot = {"bot": unquote(parts.fragment)} if parts.fragment else {}
        self._seeds, self._timeout = random.Random(make_seed(seed)), timeout
        weakref.finalize(self, self._connection.close)

    def act(self, view: View) -> Move:
        """The service's move for this view. Raises BotError if it gives no legal one in time."""
        move: Move = self._ask(view, _Reply).move
        if move not in view.legal_moves:
            raise FaultError(self._name, Fault.ILLEGAL, f"gave {move!r}, which is not a legal move")
        return move

    def probabilities(self, view: View) -> list[float]:
        """The probability of each of `view.legal_moves`, if the service gives them."""
        probabilities = dict.fromkeys(view.legal_moves, 0.0)
        for chance in self._ask(view, _Weighed).probabilities:
            if chance.move not in probabilities:
                raise BotError(f"{self._name} weighed {chance.move!r}, which is not a legal move")
            probabilities[chance.move] += chance.probability
        return [probabilities.pop(move, 0.0) for move in view.legal_moves]

    def _ask(self, view: View, shape: type[BaseModel]) -> Any:
        if not view.legal_moves:
            raise BotError(f"seat {view.seat} has no legal move: it is not its turn")
        # 53 bits are all that a JavaScript number holds.
        body = to_json({"view": view, "seed": self._seeds.getrandbits(53)} | self._bot)
        try:
            status, reply = self._post(body, time.monotonic() + self._timeout)
        except BaseException as error:
            self._connection.close()  # or the rest of this reply would answer the next request
            if isinstance(error, TimeoutError):
                raise BotError(f"{self._name} did not answer in {self._timeout:g} s") from None
            if isinstance(error, OSError | UnicodeError | http.client.HTTPException):
                raise BotError(f"cannot reach {self._name}: {error!r:.200}") from None
            raise
        if 300 <= status < 400:
            raise BotError(f"{self._name} redirects ({status}); give the final address instead")
        if status == 502 and b'"field": "move"' in reply:
            raise FaultError(self._name, Fault.ILLEGAL, "gave its service no legal move")
        if status != 200:
            raise BotError(
                f"{self._name} answered {status}: {reply.decode(errors='replace')!r:.400}"
            )
        try:
            return shape.model_validate_json(reply)
        except ValidationError as error:
            raise BotError(f"{self._name} gave a bad reply: {explain(error)!r:.400}") from None

    def _post(self, body: bytes, end: float) -> tuple[int, bytes]:
        connection = self._connection
        vars(connection)["response_class"] = functools.partial(_Response, end=end)
        if kept := connection.sock:
            kept.settimeout(self._timeout)
        try:
            connection.request("POST", self._path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
        except OSError as error:
            if not kept or isinstance(error, TimeoutError):
                raise
            connection.close()  # servers drop idle connections, so try a new one
            return self._post(body, end)
        with response:
            reply = response.read(MAX_REPLY + 1)
        if len(reply) > MAX_REPLY:
            raise BotError(f"{self._name} gave a reply over the limit of {MAX_REPLY:,} bytes")
        return response.status, reply
