"""The page's files and its JSON routes. No game is kept here: the browser sends its own."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from zombi_env.agents.bot import Bot
from zombi_env.agents.page.shown import shown_to
from zombi_env.agents.page.turns import Save, Turn, restore, take_turn
from zombi_env.agents.shipped import LEVELS
from zombi_env.errors import BotError, RecordError, suggest
from zombi_env.game import Record
from zombi_env.move import Move, SeatNumber
from zombi_env.records.events import FIELDS, Event
from zombi_env.records.promises import Promises
from zombi_env.rules import Rules

STATIC = Path(__file__).parent / "static"
MAX_TEXT = 4 * 2**20
LONGEST_LIST = 17  # every seat, and "nobody"
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TurnRequest(Body):
    save: Save
    move: Move | None = None
    seen: Annotated[int, Field(ge=0, le=10**9)] = 0


class RecordText(Body):
    text: Annotated[str, Field(max_length=MAX_TEXT)]


class WatchRequest(RecordText):
    seat: SeatNumber | None = Field(None, description="Null shows the secrets.")


class Watched(BaseModel):
    rules: Rules
    teams: list[list[int]]
    names: list[str] | None
    events: dict[int, Event] = Field(description="By their place in the record.")
    disagreement: str | None = Field(description="Where the engine's play differs, if it does.")


def _watch(text: str, seat: int | None) -> Watched:
    record = Record.loads(text)
    header, disagreement = record.header, None
    for place, event in enumerate(record.events):
        for field in map(event.get, () if event["type"] == "deck" else FIELDS[event["type"]]):
            for part in field.values() if isinstance(field, dict) else [field]:
                if isinstance(part, list) and len(part) > LONGEST_LIST:
                    raise RecordError(f"event {place + 1} lists more than a table can hold")
    events = shown_to(record, seat, Promises(header.teams))
    try:
        record.replay()
    except RecordError as error:
        disagreement = str(error)[:600]
    return Watched(
        rules=header.rules,
        teams=header.teams,
        names=header.names,
        events=events,
        disagreement=disagreement,
    )


def page_router(bots: Mapping[str, Callable[[int | None], Bot]]) -> APIRouter:
    """`bots` maps each name that the page may offer to a function from a seed to that bot.

    Bad input raises a ZombiError, which the service answers with a 422.
    """
    router = APIRouter(tags=["page"])
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}
    makers = {name.lower(): make for name, make in bots.items()}

    @router.get("/page/{name}", include_in_schema=False)
    def page_file(name: str) -> FileResponse:
        if name not in files:
            raise HTTPException(404, "the page has no such file")
        path = files[name]
        return FileResponse(path, media_type=MEDIA_TYPES[path.suffix], headers=HEADERS)

    @router.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return page_file("index.html")

    @router.get("/v1/page/bots")
    def page_bots() -> list[str]:
        """The bots to play with, the levels first."""
        return [name for name in LEVELS if name in bots] + [n for n in bots if n not in LEVELS]

    @router.post("/v1/page/turn")
    def page_turn(body: TurnRequest) -> Turn:
        """Make the person's move, if there is one, and play on towards their next choice."""
        name = body.save.bot.lower()
        if name not in makers:
            raise BotError(f"no bot {name!r} is offered. {suggest(name, makers)}")
        return take_turn(body.save, body.move, body.seen, makers[name])

    @router.post("/v1/page/record")
    def page_record(save: Save) -> RecordText:
        """A saved game as a record, secrets included."""
        return RecordText.model_construct(text=restore(save).record().dumps())

    @router.post("/v1/page/watch")
    def page_watch(body: WatchRequest) -> Watched:
        """A record's events as one seat saw them, or with their secrets."""
        return _watch(body.text, body.seat)

    return router
