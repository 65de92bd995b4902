"""What a request must pass before anything parses it: its host, origin, size and shape."""

import contextlib
import ipaddress
import re
from collections.abc import Collection
from urllib.parse import urlsplit

import numpy as np
from fastapi import Response
from pydantic_core import from_json, to_json
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zombi_env.agents.frontends.service.refusals import refuse
from zombi_env.errors import ZombiError
from zombi_env.views.view import json_text

MAX_BODY = 4 * 2**20
MAX_DEPTH = 16
MAX_KEYS, MAX_PAGE_KEYS = 5000, 100  # besides those in `events`; 1,024 offers have 4,096
# A bracket becomes its change of depth, and a colon a zero. All else but quotes is dropped.
_STEPS = bytes.maketrans(b"[{]}:", b"\x01\x01\xff\xff\x00")
_OTHERS = bytes(set(range(256)) - set(b'[{]}":'))


def read_origin(text: str) -> str:
    """Return an origin in the form that browsers send. Raises ZombiError if it is not one."""
    origin = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+|\*", origin):
        raise ZombiError(f"{text!r:.80} is not an origin, such as http://localhost:5173")
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def read_host(text: str) -> str:
    """Return a host's name in lower case and without any port, or "" if it is malformed."""
    try:
        return (urlsplit(text if "//" in text else f"//{text.strip()}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.rpartition(".")[2] == "localhost"


def shape(text: bytes) -> tuple[int, int]:
    """Return the depth and the number of keys of JSON text, in linear time even if malformed."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _OTHERS)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    depths = np.frombuffer(outside_strings, np.int8).cumsum(dtype=np.int32)
    return int(depths.max(initial=0)), outside_strings.count(0)


def _keys_besides_events(body: bytes, in_all: int) -> int:
    """Count again with only the largest of `events`, whose own check stops at the first bad one."""
    with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
        fields = from_json(json_text(body))
        largest = max(map(len, fields.pop("events")), default=0)
        return shape(to_json(fields))[1] + largest
    return in_all


class Gate:
    """ASGI middleware. Starlette's own size limit neither names the limit nor sees nesting."""

    def __init__(
        self, app: ASGIApp, origins: Collection[str], hosts: Collection[str] | None
    ) -> None:
        self._app, self._origins, self._hosts = app, origins, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = await self._read_checked_body(scope, receive)
        if isinstance(body, Response):
            return await body(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _allows_origin(self, origin: str, headers: Headers) -> bool:
        """Return whether the origin is ours or listed. CORS alone would still do the work."""
        own = origin.partition("://")[2] == headers.get("host")
        own |= headers.get("sec-fetch-site") == "same-origin"  # a proxy may have changed the host
        return own or origin in self._origins or "*" in self._origins

    def _allows_host(self, host: str) -> bool:
        """Return whether this Host header is loopback or listed, which stops DNS rebinding."""
        if self._hosts is None or "*" in self._hosts:
            return True
        name = read_host(host)
        return is_loopback(name) or name == "0.0.0.0" or name in self._hosts

    async def _read_checked_body(self, scope: Scope, receive: Receive) -> bytes | Response:
        """Return the request's whole body, or the refusal of the first check that it fails."""
        headers = Headers(scope=scope)
        if not self._allows_host(host := headers.get("host", "localhost")):
            return refuse(403, f"host {host!r:.100} is not listed: see zombi serve --allow-host")
        if (origin := headers.get("origin")) and not self._allows_origin(origin, headers):
            return refuse(403, f"origin {origin!r:.100} is not listed: see zombi serve --origin")
        page = scope["path"].startswith("/v1/page/")
        limit, most_keys = MAX_BODY, MAX_PAGE_KEYS if page else MAX_KEYS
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
        depth, keys = shape(whole) if whole else (0, 0)
        if not page and keys > most_keys and depth <= MAX_DEPTH:
            keys = _keys_besides_events(whole, keys)
        if keys > most_keys:  # pydantic would explain each unknown one
            return refuse(422, f"body: has more keys than the limit of {most_keys:,}", "body")
        if depth > MAX_DEPTH:
            return refuse(422, f"body: nests deeper than the limit of {MAX_DEPTH}", "body")
        return whole
