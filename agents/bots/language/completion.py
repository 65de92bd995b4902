"""What a chat server's response means: a reply, a refusal of the prompt, or an outage."""

import json
import re
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from zombi_env.agents.bots.language.tokens import estimate_tokens

REFUSED = 400  # the status that every kind of refusal is given
_REFUSAL_STATUSES = (400, 403, 413, 422, 451)
_REFUSAL_WORDS = re.compile(
    r"context.{0,3}(length|size|window)|content.{0,12}(filter|policy)|moderation|too long", re.I
)
_FILTERED = re.compile(r"filter|safety|prohibited|recitation|refusal|sensitive", re.I)
_BROKE_OFF = ("error", "abort", "network_error", "insufficient_system_resource")
_CUT_OFF = ("length", "model_length", "max_tokens", "model_context_window_exceeded")
_Count = Annotated[int, Field(ge=0, le=2**40)]


class Reply(NamedTuple):
    text: str
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int  # reasoning included
    refused: bool = False


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Details(BaseModel):
    reasoning_tokens: _Count | None = None


class _Usage(BaseModel):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    total_tokens: _Count | None = None
    completion_tokens_details: _Details | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


def _parse(body: str) -> _Completion:
    """Parse a response's body. One that is no chat completion gives one with no `choices`."""
    try:
        return _Completion.model_validate(json.loads(body))
    except (ValueError, RecursionError):
        return _Completion()


def true_status(status: int, body: str) -> int:
    """Return the HTTP status that a response should have had: an error in a 200 becomes a 502."""
    if status == 200:
        completion = _parse(body)
        choice = (completion.choices or [_Choice()])[0]
        if error := completion.error or choice.error:
            return REFUSED if _REFUSAL_WORDS.search(str(error)) else 502
        if completion.choices == [] or _FILTERED.search(choice.finish_reason or ""):
            return REFUSED
        return 502 if choice.message is None or choice.finish_reason in _BROKE_OFF else 200
    if status in _REFUSAL_STATUSES or (status == 500 and _REFUSAL_WORDS.search(body)):
        return REFUSED
    return status


def read_reply(body: str, prompt: str) -> Reply:
    """Read the text and the token counts. Counts that are missing or zero are estimated."""
    completion = _parse(body)
    choice = (completion.choices or [_Choice()])[0]
    message, usage = choice.message or _Message(), completion.usage or _Usage()
    parts = message.content or ""
    parts = [_Part(text=parts)] if isinstance(parts, str) else parts
    text = "".join(part.text for part in parts if part.type in ("text", "output_text"))
    sent, written = usage.prompt_tokens, usage.completion_tokens
    if not sent:
        sent = min(estimate_tokens(prompt) if choice.message else 0, usage.total_tokens or 2**40)
    if not written and not usage.total_tokens:
        reasoning = str(message.reasoning or message.reasoning_content or "")
        written = estimate_tokens(reasoning + "".join(part.text for part in parts))
    # Some servers count reasoning in the details alone, or in the total alone.
    reasoned = (usage.completion_tokens_details or _Details()).reasoning_tokens or 0
    if reasoned > (usage.completion_tokens or 0):
        written = reasoned + (usage.completion_tokens or 0)
    written = max(written or 0, (usage.total_tokens or 0) - sent)
    cut_off = (choice.finish_reason or "").lower() in _CUT_OFF
    return Reply(text.encode(errors="replace").decode(), cut_off, sent, written)
