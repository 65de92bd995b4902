"""The HTTP client under `openai`'s. Every try of a request passes through its `send`."""

import asyncio
import contextlib
import json
import math
import os
import re
from typing import Any

import httpx2
import openai

from zombi_env.agents.bots.language.completion import read_reply, true_status
from zombi_env.agents.bots.language.seat_file import SeatFile
from zombi_env.agents.bots.language.store import Store

MAX_REPLY_BYTES = 4 * 2**20
# `openai` would add headers of its own from the environment.
_HEADERS_SENT = {"host", "accept", "content-type", "content-length", "user-agent"}
_HEADERS_SENT.add("x-stainless-raw-response")  # by which it knows to leave a reply unparsed


class CapError(openai.OpenAIError):
    """A cap of the seat file is spent."""


class BoundedClient(openai.DefaultAsyncHttpxClient):
    """Bounds each try in time, size and cost, and corrects its status, so `openai` can retry it."""

    def __init__(self, seat: SeatFile, store: Store) -> None:
        super().__init__(trust_env=False, follow_redirects=False)
        self._seat, self._store, self._account = seat, store, seat.account

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        for name in set(request.headers) - _HEADERS_SENT:
            del request.headers[name]
        request.headers["accept-encoding"] = "identity"
        if key := _key_of(self._seat):
            request.headers["authorization"] = f"Bearer {key}"
        self._count_request()
        response, body = await self._download(request)
        reply = read_reply(body, json.loads(request.content)["messages"][0]["content"])
        self._store.spend(self._account, tokens=reply.prompt_tokens + reply.completion_tokens)
        status = true_status(response.status_code, body)
        body = without_key(body, self._seat, is_error=status != 200)
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            status,
            headers=response.headers,
            content=body.encode(),
            request=request,
            extensions={"sent_status": response.status_code},
        )

    def _count_request(self) -> None:
        """Count one more request, or raise CapError if a cap does not allow it."""
        seat, (requests, tokens) = self._seat, self._store.spend(self._account, requests=1)
        if requests > (seat.max_requests or math.inf):
            cap = f"max_requests = {seat.max_requests:,}"
        elif tokens >= (seat.max_total_tokens or math.inf):
            cap = f"max_total_tokens = {seat.max_total_tokens:,}"
        else:
            return
        self._store.spend(self._account, requests=-1)  # it is never sent
        raise CapError(f"has spent its cap, {cap}")

    async def _download(self, request: httpx2.Request) -> tuple[httpx2.Response, str]:
        """Send a request and read its body, giving up at the timeout or at MAX_REPLY_BYTES."""
        body = bytearray()
        try:
            async with asyncio.timeout(self._seat.timeout):
                response = await super().send(request, stream=True)
                async with contextlib.aclosing(response):
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > MAX_REPLY_BYTES:
                            raise httpx2.ReadError(f"its reply is over {MAX_REPLY_BYTES:,} bytes")
        except TimeoutError:
            raise httpx2.ReadTimeout(
                f"no whole reply in timeout = {self._seat.timeout:g} s"
            ) from None
        return response, body.decode("utf-8-sig", errors="replace")


def _key_of(seat: SeatFile) -> str:
    return os.environ.get(seat.api_key_env or "", "").strip()


def _spellings(character: str) -> str:
    """Return a pattern for a character, plain or escaped, in JSON up to three strings deep."""
    plain = character if character.isalnum() else rf"\\{{0,7}}{re.escape(character)}"
    return rf"(?:{plain}|\\{{1,4}}u(?i:{ord(character):04x}))"


def without_key(body: str, seat: SeatFile, is_error: bool) -> str:
    """Blank out the API key, which some servers quote back.

    A placeholder such as "1" or "anything" may be part of an honest reply, so it is blanked only
    in an error, as a whole word.
    """
    key = _key_of(seat)
    escaped = "".join(map(_spellings, key))
    if len(key) >= (16 if key.isalpha() or key.isdigit() else 8):
        return re.sub(escaped, "[key]", body)
    return re.sub(rf"(?<!\w){escaped}(?!\w)", "[key]", body) if key and is_error else body
