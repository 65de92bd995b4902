"""The page's files and its JSON routes. No game is kept here: the browser sends its own."""

from pathlib import Path
from typing import Annotated, get_args

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from zombi_env.agents.bots.shipped import LEVELS
from zombi_env.agents.frontends.offer import Offer
from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.agents.frontends.page.turns import Save, Turn, restore, take_turn, upgrade
from zombi_env.agents.table.chances import winning_chances
from zombi_env.errors import RecordError
from zombi_env.game import Record
from zombi_env.move import Move, SeatNumber
from zombi_env.records.events import FIELDS, Event
from zombi_env.records.file import Header
from zombi_env.records.promises import Promises
from zombi_env.render.table_talk import Language, lines_in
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
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class TurnRequest(Body):
    save: Save
    """The game so far."""
    move: Move | None = None
    """The person's move, if it is their turn."""
    seen: Annotated[int, Field(ge=0, le=10**9)] = 0
    """How many events the page has."""
    leave: bool = False
    """Whether a bot takes over the person's seat."""


class RecordText(Body):
    text: Annotated[str, Field(max_length=MAX_TEXT)]
    """A record, as JSON Lines."""


class WatchRequest(RecordText):
    seat: SeatNumber | None = Field(None, description="Null shows the secrets.")


class Watched(Body):
    rules: Rules
    """The options in force."""
    teams: list[list[int]]
    """Each team's seats."""
    names: list[str] | None
    """By seat, if the record has them."""
    bots: list[str] | None
    """By seat, if the record names them."""
    events: dict[int, Event] = Field(description="By their place in the record.")
    disagreement: str | None = Field(description="Where the engine's play differs, if it does.")


def _bots_by_seat(header: Header) -> list[str] | None:
    """Return the names of the seats' bots, made fit to show, or None if the record has none."""
    names = header.bots_by_seat()
    return (
        [(each or "")[-80:].encode(errors="replace").decode() for each in names]
        if any(names)
        else None
    )


def _watch(text: str, seat: int | None) -> Watched:
    """Read a record for the viewer, as one seat saw it or with its secrets."""
    record = Record.loads(text)
    header, disagreement = record.header, None
    for place, event in enumerate(record.events):
        for field in map(event.get, () if event["type"] == "deck" else FIELDS[event["type"]]):
            for part in field.values() if isinstance(field, dict) else [field]:
                if isinstance(part, list) and len(part) > LONGEST_LIST:
                    raise RecordError(f"event {place + 1} lists more than a table can hold")
    events = shown_to(record, seat, Promises(header.teams))
    try:
        record.replay(len(record.events))  # one that is cut off may be right as far as it goes
    except RecordError as error:
        disagreement = str(error)[:600]
    return Watched(
        rules=header.rules,
        teams=header.teams,
        names=header.names,
        bots=_bots_by_seat(header),
        events=events,
        disagreement=disagreement,
    )


def _whole_moves(record: Record) -> Record:
    """Drop an unfinished record's last move, whose events may have been cut off."""
    if record.events and record.events[-1]["type"] == "end":
        return record
    acts = [place for place, event in enumerate(record.events) if event["type"] == "act"]
    return Record(record.header, record.events[: acts[-1]]) if acts else record


def page_router(offer: Offer) -> APIRouter:
    """Build the routes. Bad input raises a ZombiError, which the service answers with a 422."""
    router = APIRouter(tags=["page"])
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}

    @router.get("/page/{name}", include_in_schema=False)
    def page_file(name: str) -> FileResponse:
        if name not in files:
            raise HTTPException(404, "the page has no such file")
        path = files[name]
        return FileResponse(path, media_type=MEDIA_TYPES[path.suffix], headers=HEADERS)

    @router.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return page_file("index.html")

    @router.get("/v1/page/lines")
    def page_lines() -> dict[str, dict[str, list[str]]]:
        """The bots' table talk, by language."""
        return {language: lines_in(language) for language in get_args(Language)}

    @router.get("/v1/page/bots")
    def page_bots() -> list[str]:
        """The bots to play with, the levels first."""
        bots = offer.for_the_page()
        return [name for name in LEVELS if name in bots] + [n for n in bots if n not in LEVELS]

    @router.post("/v1/page/turn")
    def page_turn(body: TurnRequest) -> Turn:
        """Make the person's move, if there is one, and play on towards their next choice."""
        return take_turn(upgrade(body.save, offer), body.move, body.seen, offer, body.leave)

    @router.post("/v1/page/record")
    def page_record(save: Save) -> RecordText:
        """A saved game as a record, secrets included."""
        save = upgrade(save, offer)
        game = restore(save)
        history, seats = game.core.histories[0], range(save.rules.players)
        history.bots = ["person" if seat == save.seat else save.bot for seat in seats]
        return RecordText.model_construct(text=game.record().dumps())

    @router.post("/v1/page/watch")
    def page_watch(body: WatchRequest) -> Watched:
        """A record's events as one seat saw them, or with their secrets."""
        return _watch(body.text, body.seat)

    @router.post("/v1/page/chances")
    def page_chances(body: WatchRequest) -> dict[int, list[float]]:
        """Each team's chance of winning, by the number of events that have passed."""
        return winning_chances(_whole_moves(Record.loads(body.text)), body.seat)

    return router
