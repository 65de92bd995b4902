"""A bot behind an http:// address. docs/frontends.md says what the other end must do."""

import asyncio
import atexit
import functools
import os
import random
import threading
from asyncio import run_coroutine_threadsafe as run
from typing import Any
from urllib.parse import unquote, urlsplit

import aiohttp
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from zombi_env.agents.interface.guard import Fault, FaultError, OutageError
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


class _Probabilities(BaseModel):
    probabilities: list[_Chance]


@functools.cache
def _client(process: int) -> tuple[asyncio.AbstractEventLoop, aiohttp.ClientSession]:
    """Start this process's HTTP client, in a thread of its own.

    It is asynchronous because the time-outs of blocking clients start anew with each byte.
    """

    async def open_session() -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(limit=0)
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="zombi-http", daemon=True).start()
    session = run(open_session(), loop).result()
    # A forked child inherits this hook, but not the loop's thread.
    atexit.register(lambda: os.getpid() == process and run(session.close(), loop).result())
    return loop, session


async def _post(session: aiohttp.ClientSession, url: str, body: bytes) -> tuple[int, bytes]:
    """Return the status, and the reply up to just past MAX_REPLY."""
    headers = {"Content-Type": "application/json"}
    send = functools.partial(session.post, url, data=body, headers=headers, allow_redirects=False)
    try:
        response = await send(timeout=aiohttp.ClientTimeout())
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
        response = await send(timeout=aiohttp.ClientTimeout())  # servers drop idle connections
    async with response:
        reply = bytearray()
        while len(reply) <= MAX_REPLY and (part := await response.content.readany()):
            reply += part
        return response.status, bytes(reply)


class Remote:
    """A bot that asks a service for each move. It uses no proxy and follows no redirect.

    Args:
        address: Such as "http://127.0.0.1:8000". A last "#liar" names one of the service's bots.
        seed: Decides the seeds that are sent with the requests.
        timeout: Seconds for one whole request.
    """

    def __init__(self, address: str, seed: int | None = None, timeout: float = TIMEOUT) -> None:
        if "@" in address.partition("://")[2].partition("/")[0]:
            raise BotError("a bot's address cannot hold a user name or password")
        try:
            parts = urlsplit(address.strip())
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it must look like http://127.0.0.1:8000")
            if parts.query:
                raise ValueError("it cannot have a query. To name a bot, end it with #NAME")
        except ValueError as error:
            raise BotError(f"{address!r:.100} is not a bot's address: {error}") from None
        root = parts.path.rstrip("/").removesuffix("/v1/move").removesuffix("/v1")
        self._url = f"{parts.scheme}://{parts.netloc}{root}/v1/move"
        self._name = f"the bot at {parts.geturl():.100}"
        self._bot = {"bot": unquote(parts.fragment)} if parts.fragment else {}
        self._seeds, self._timeout = random.Random(make_seed(seed)), timeout

    def act(self, view: View) -> Move:
        """Return the service's move for this view. Raises BotError if no legal one comes."""
        move: Move = self._request(view, _Reply).move
        if move not in view.legal_moves:
            raise FaultError(self._name, Fault.ILLEGAL, f"gave {move!r}, which is not a legal move")
        return move

    def probabilities(self, view: View) -> list[float]:
        """Return the probability of each of `view.legal_moves`, if the service gives them."""
        probabilities = dict.fromkeys(view.legal_moves, 0.0)
        for chance in self._request(view, _Probabilities).probabilities:
            if chance.move not in probabilities:
                raise BotError(f"{self._name} weighed {chance.move!r}, which is not a legal move")
            probabilities[chance.move] += chance.probability
        return [probabilities.pop(move, 0.0) for move in view.legal_moves]

    def _request(self, view: View, shape: type[BaseModel]) -> Any:
        """Post the view to /v1/move, and parse the reply as `shape`."""
        if not view.legal_moves:
            raise BotError(f"seat {view.seat} has no legal move: it is not its turn")
        # 53 bits are all that a JavaScript number holds.
        body = to_json({"view": view, "seed": self._seeds.getrandbits(53)} | self._bot)
        loop, session = _client(os.getpid())
        request = asyncio.wait_for(_post(session, self._url, body), self._timeout)
        try:
            status, reply = run(request, loop).result()
        except TimeoutError:
            raise BotError(f"{self._name} did not answer in {self._timeout:g} s") from None
        except (aiohttp.ClientError, ValueError) as error:
            cause = getattr(error, "os_error", error)
            down = isinstance(error, aiohttp.ClientConnectorError)  # it never saw this view
            kind = OutageError if down else BotError
            raise kind(f"cannot reach {self._name}: {cause!r:.200}") from None
        if len(reply) > MAX_REPLY:
            raise BotError(f"{self._name} gave a reply over the limit of {MAX_REPLY:,} bytes")
        if 300 <= status < 400:
            raise BotError(f"{self._name} redirects ({status}); give the final address instead")
        if status == 502 and b'"field": "move"' in reply:
            raise FaultError(self._name, Fault.ILLEGAL, "gave its service no legal move")
        if status != 200:
            text = reply.decode(errors="replace")
            raise BotError(f"{self._name} answered {status}: {text!r:.400}")
        try:
            return shape.model_validate_json(reply)
        except ValidationError as error:
            raise BotError(f"{self._name} gave a bad reply: {explain(error)!r:.400}") from None
