"""What a request must pass before anything parses it: its origin, its size and its nesting."""

import re
from collections.abc import Collection

import numpy as np
from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zombi_env.agents.service.refusals import refuse
from zombi_env.errors import ZombiError

MAX_BODY = 256 * 2**10
MAX_PAGE_BODY = 4 * 2**20  # the page's routes carry whole records
MAX_DEPTH = 16

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_OTHERS = bytes(set(range(256)) - set(b'[{]}"'))


def read_origin(text: str) -> str:
    """An origin as browsers send it."""
    origin = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+|\*", origin):
        raise ZombiError(f"{text!r:.80} is not an origin, such as http://localhost:5173")
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def depth(text: bytes) -> int:
    """How deeply JSON text nests, in linear time whether or not it is well formed."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _OTHERS)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    return int(np.frombuffer(outside_strings, np.int8).cumsum(dtype=np.int32).max(initial=0))


class Gate:
    """ASGI middleware. Starlette's own size limit neither names the limit nor sees nesting."""

    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app, self._origins = app, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = await self._admit(scope, receive)
        if isinstance(body, Response):
            return await body(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _welcomes(self, origin: str, headers: Headers) -> bool:
        """CORS alone would hide the answer from another site, but still do its work."""
        own = origin.partition("://")[2] == headers.get("host")
        own |= headers.get("sec-fetch-site") == "same-origin"  # a proxy may have changed the host
        return own or origin in self._origins or "*" in self._origins

    async def _admit(self, scope: Scope, receive: Receive) -> bytes | Response:
        headers = Headers(scope=scope)
        if (origin := headers.get("origin")) and not self._welcomes(origin, headers):
            return refuse(403, f"origin {origin!r:.100} is not listed: see zombi serve --origin")
        limit = MAX_PAGE_BODY if scope["path"].startswith("/v1/page/") else MAX_BODY
        declared, body, more = int(headers.get("content-length", 0)), bytearray(), True
        while more and max(declared, len(body)) <= limit:
            message = await receive()
            if message["type"] == "http.disconnect":
                return refuse(400, "body: was cut off", "body")
            body += message.get("body", b"")
            more = message.get("more_body", False)
        if max(declared, len(body)) > limit:
            return refuse(413, f"body: is larger than the limit of {limit:,} bytes", "body")
        whole = bytes(body)
        if whole and depth(whole) > MAX_DEPTH:
            return refuse(422, f"body: nests deeper than the limit of {MAX_DEPTH}", "body")
        return whole
