"""A chat endpoint, with the caps of its seat file and the replies of an unfinished run."""

import contextlib
import functools
import hashlib
import json
import math
import os
import sqlite3
import threading
from typing import Any, NamedTuple, TypeAlias

import openai
from pydantic import BaseModel, NonNegativeInt

from zombi_env.agents.bots.language.seat_file import REPLIES, RUN, SAMPLING, SeatFile
from zombi_env.agents.interface.guard import OutageError

Messages: TypeAlias = list[dict[str, str]]
_SHARING = threading.Lock()
MAX_REPLY = 100_000  # characters that are read
# The client would add headers of its own from the environment.
_SENT = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_SENT.add("x-stainless-raw-response")  # by which it knows to leave a reply unparsed


class Reply(NamedTuple):
    text: str
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice]
    usage: _Usage | None = None


class Endpoint:
    """One for all the seats of a run, whichever thread asks."""

    def __init__(self, seat: SeatFile, replies: str | None) -> None:
        self._seat, self._replies, self._lock = seat, replies, threading.Lock()
        self._requests = self._tokens = 0
        self._key = os.environ[seat.api_key_env].strip() if seat.api_key_env else None
        self._client = openai.OpenAI(
            base_url=seat.base_url,
            api_key="unused",
            timeout=openai.Timeout(seat.timeout, connect=min(seat.timeout, 20)),
            max_retries=seat.retries,
            http_client=openai.DefaultHttpxClient(
                trust_env=False, follow_redirects=False, event_hooks={"request": [self._sign]}
            ),
        )

    def _sign(self, request: Any) -> None:
        for name in set(request.headers) - _SENT:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _blanked(self, text: str) -> str:
        """Some servers quote the key back."""
        return text.replace(self._key, "[key]") if self._key else text

    def _stop(self, why: str) -> OutageError:
        advice = " Repeat the command to resume, once that is mended." if self._replies else ""
        return OutageError(f"{self._seat.model} at {self._seat.base_url} {why}.{advice}")

    def _stored(self, query: str, *values: str) -> Any:
        if not self._replies:
            return None
        try:
            with self._lock, contextlib.closing(sqlite3.connect(self._replies)) as kept, kept:
                kept.execute("CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, reply)")
                return kept.execute(query, values).fetchone()
        except sqlite3.Error as error:
            raise OutageError(f"cannot keep replies in {self._replies}: {error}") from None

    def ask(self, messages: Messages, asker: object) -> Reply:
        """`asker` tells apart equal prompts. Raises OutageError."""
        key = hashlib.sha256(json.dumps([self._seat.digest, asker, messages]).encode()).hexdigest()
        if row := self._stored("SELECT reply FROM replies WHERE key = ?", key):
            return Reply(*json.loads(row[0]))
        with self._lock:
            for cap, spent in ("max_requests", self._requests), ("max_total_tokens", self._tokens):
                if spent >= (getattr(self._seat, cap) or math.inf):
                    raise self._stop(f"has spent its cap, {cap} = {getattr(self._seat, cap):,}")
            self._requests += 1
        reply = self._request(messages)
        with self._lock:
            self._tokens += reply.prompt_tokens + reply.completion_tokens
        self._stored("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(reply))
        return reply

    def _request(self, messages: Any) -> Reply:
        sampling = self._seat.model_dump(include=SAMPLING, exclude_none=True)
        try:
            raw = self._client.chat.completions.with_raw_response.create(
                model=self._seat.model, messages=messages, **sampling
            )
        except openai.OpenAIError as error:
            raise self._stop(f"failed: {self._blanked(str(error))!r:.300}") from None
        try:
            completion = _Completion.model_validate(json.loads(raw.content))
        except (ValueError, RecursionError):
            raise self._stop(f"gave no chat completion: {self._blanked(raw.text)!r:.200}") from None
        choice = completion.choices[0] if completion.choices else _Choice(message=_Message())
        said = choice.message.content or ""
        said = said if isinstance(said, str) else "".join(part.text for part in said)
        text = self._blanked(said)[:MAX_REPLY]
        usage, sent = completion.usage or _Usage(), sum(len(each["content"]) for each in messages)
        return Reply(
            text.encode(errors="replace").decode(),
            choice.finish_reason == "length",
            sent // 4 if usage.prompt_tokens is None else usage.prompt_tokens,
            len(text) // 4 if usage.completion_tokens is None else usage.completion_tokens,
        )


@functools.lru_cache(maxsize=64)
def _shared(seat: SeatFile, replies: str | None, run: str | None) -> Endpoint:
    return Endpoint(seat, replies)


def endpoint_of(seat: SeatFile) -> Endpoint:
    with _SHARING:  # or each thread that missed the cache would get caps of its own
        return _shared(seat, os.environ.get(REPLIES), os.environ.get(RUN))
