"""Asking a chat endpoint, without paying twice and without scoring an outage."""

import asyncio
import functools
import hashlib
import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import openai

from zombi_env.agents.bots.language.completion import REFUSED, Reply, read_reply
from zombi_env.agents.bots.language.dialogue import as_messages
from zombi_env.agents.bots.language.http_client import BoundedClient, CapError, without_key
from zombi_env.agents.bots.language.seat_file import SAMPLING, SeatFile
from zombi_env.agents.bots.language.store import Store
from zombi_env.agents.interface.guard import OutageError

_CACHES = threading.Lock()  # or two threads that miss a cache at once would each start a loop


class _RefusalError(OutageError):
    """The server turned a prompt down. That is an outage, unless it takes other prompts."""


def ask(seat: SeatFile, prompt: str, asker: object, control: Callable[[], str]) -> Reply:
    """Return the kept reply to a prompt, or pay for a new one. Raises OutageError.

    `asker` tells equal prompts apart. If the server refuses the prompt, it is sent the harmless
    one that `control` gives. Only if it takes that is the reply `refused`, with the control's
    token counts, so a server that refuses everything is never scored.
    """
    store = Store.of_running_command()
    key = hashlib.sha256(json.dumps([seat.digest, asker, prompt]).encode()).hexdigest()
    if kept := store.reply(key):
        return Reply(*json.loads(kept))
    try:
        reply = _request(seat, store, prompt)
    except _RefusalError:
        reply = _request(seat, store, control())._replace(text="", cut_off=False, refused=True)
    store.keep(key, json.dumps(reply))
    return reply


def _request(seat: SeatFile, store: Store, prompt: str) -> Reply:
    """Send a prompt, with retries, and wait for the reply. Any failure is an OutageError."""
    with _CACHES:
        client, loop = _client(seat, store.path, os.getpid()), _event_loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(_post(client, seat, prompt), loop)
    try:
        reply = read_reply(future.result(), prompt)
        # Decoding, and joining a reply's parts, may spell out a key that the body did not show.
        return reply._replace(text=without_key(reply.text, seat, is_error=False))
    except CapError as error:
        kind, why = OutageError, str(error)
    except openai.APIStatusError as error:
        kind = _RefusalError if error.status_code == REFUSED else OutageError
        status, body = error.response.extensions["sent_status"], error.response.content.decode()
        why = f"failed with status {status}: {body!r:.300}"
    except openai.OpenAIError as error:
        cause = without_key(str(error.__cause__ or "") or str(error), seat, is_error=True)
        kind, why = OutageError, f"failed: {cause!r:.300}"
    finally:
        future.cancel()  # after Ctrl-C, the retries must not go on
    advice = " Repeat the command to resume, once that is mended." if store.path else ""
    raise kind(f"{seat.model} at {seat.base_url} {why}.{advice}")


async def _post(client: openai.AsyncOpenAI, seat: SeatFile, prompt: str) -> str:
    """Post a prompt with the seat's sampling settings, and return the response's body."""
    response = await client.chat.completions.with_raw_response.create(
        model=seat.model,
        messages=cast(Any, as_messages(prompt)),
        **seat.model_dump(include=set(SAMPLING), exclude_none=True),
    )
    return str(response.content, "utf-8")


@functools.lru_cache(maxsize=64)
def _client(seat: SeatFile, store: Path | None, process: int) -> openai.AsyncOpenAI:
    """Make one client for a seat, store and process, so that requests reuse its connections."""
    return openai.AsyncOpenAI(
        base_url=seat.base_url,
        api_key="unused",
        timeout=openai.Timeout(None, connect=20),
        max_retries=seat.retries,
        http_client=BoundedClient(seat, Store(store)),
    )


@functools.cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """Start the process's loop for requests.

    It has a thread of its own, since the caller's may already run a loop, as a notebook's does.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="zombi-requests", daemon=True).start()
    return loop
