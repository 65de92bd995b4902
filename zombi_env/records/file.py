"""Game records: read and written as JSON Lines. docs/records.md has the format."""

import itertools
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from zombi_env.core.games import GameHistory
from zombi_env.engine.secrecy.events import as_known
from zombi_env.errors import RecordError, explain
from zombi_env.files import (
    RepeatedKeyError,
    check_version,
    parse_json,
    plain_text,
    read_text,
    write_atomically,
)
from zombi_env.move import SeatNumber
from zombi_env.records.events import FIELDS, Event, event_schema, seats_named
from zombi_env.records.scribe import Scribe
from zombi_env.rules import MAX_SEED, Rules, check_seat
from zombi_env.views.parts import Name

VERSION = 1
MAX_BYTES = 32 * 2**20
_LINES = (
    "A record is JSON Lines, with one whole object on each line: mend an indented one with "
    "`jq -c .`, and an array with `jq -c '.[]'`"
)
_NUMBERS = "A table tool such as pandas turns whole numbers into decimals, and rounds the seed"


class FormError(RecordError):
    """A record's fault, with a `code` and a `line` by which the page explains it in Russian."""

    def __init__(self, message: str, code: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.code, self.line = code, line


class Header(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    format: Literal["zombi-game"] = "zombi-game"
    version: int = VERSION
    env: Literal["zombipocalypse-v0"] = "zombipocalypse-v0"
    rules: Rules
    seed: int = Field(ge=0, le=MAX_SEED)
    teams: list[list[SeatNumber]]
    names: list[Name] | None = Field(default=None, exclude_if=lambda names: names is None)

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        seats = list(range(self.rules.players))
        seated = sorted(seat for team in self.teams for seat in team)
        if seated != seats or tuple(map(len, self.teams)) != self.rules.teams:
            raise ValueError(f"teams must seat each player once, {list(self.rules.teams)} a team")
        if self.names is not None and len(self.names) != len(seats):
            raise ValueError(f"names needs {len(seats)} entries")
        return self

    def bots_by_seat(self) -> Sequence[str | None]:
        """Return the name of each seat's bot, or None where the header does not say."""

        def listed(field: str, count: int) -> list[str]:
            names: Any = (self.model_extra or {}).get(field)
            fits = isinstance(names, list) and len(names) == count
            return list(names) if fits and all(isinstance(each, str) for each in names) else []

        by_seat: dict[int, str] = dict(enumerate(listed("seat_bots", self.rules.players)))
        for seats, line_up in zip(self.teams, listed("bots", len(self.teams)), strict=False):
            by_seat = dict(zip(sorted(seats), itertools.cycle(line_up.split("+", 3)))) | by_seat
        return [by_seat.get(seat) for seat in range(self.rules.players)]


def _line_up(names: list[str]) -> str:
    """Return the shortest line-up that fills a team's seats with these bots, in turn."""
    period = next(size for size in itertools.count(1) if names[size:] == names[:-size])
    return "+".join(names[:period])


def _parse_line(number: int, line: str) -> dict[str, Any]:
    """Parse one line as a JSON object, or raise a FormError that names the line."""
    try:
        fields = parse_json(line)
    except RepeatedKeyError as error:
        raise FormError(f"line {number}: {error}", "field", number) from None
    except (ValueError, RecursionError) as error:
        raise FormError(f"line {number} is not JSON: {error}. {_LINES}", "json", number) from None
    if not isinstance(fields, dict):
        raise FormError(f"line {number} is not a JSON object. {_LINES}", "json", number)
    return fields


def _read_header(line: str, fields: dict[str, Any]) -> Header:
    """Validate the first line, after checking the format and version in its parsed `fields`."""
    if fields.get("format") != "zombi-game":
        wanted = 'the first line must have "format": "zombi-game"'
        raise FormError(f"not a game record: {wanted}. {_LINES}. {_NUMBERS}", "format")
    try:
        check_version("game record", version := fields.get("version"), VERSION, ValueError)
    except ValueError as error:
        if type(version) is int:
            raise FormError(str(error), "version") from None
        raise FormError(f"{error}. {_NUMBERS}", "format") from None
    return Header.model_validate_json(line)


def _read_event(number: int, line: str, header: Header) -> Event:
    """Validate one line as an event, whose seats and scores must fit the header's table."""
    event: Event = event_schema().validate_json(line, strict=True).model_dump()
    for seat in seats_named({name: event[name] for name in FIELDS[event["type"]]}):
        if seat is not None and seat >= header.rules.players:
            problem = f"no seat {seat} among {header.rules.players} players"
            raise FormError(f"line {number}: {problem}", "field", number)
    if event["type"] == "end" and len(event["scores"]) != len(header.teams):
        raise FormError(f"line {number}: scores needs {len(header.teams)} entries", "field", number)
    return event


@dataclass(frozen=True)
class RecordFile:
    """A game's header and its events, each a dict as in the file. `Record` adds `replay`."""

    header: Header
    events: list[Event]

    @classmethod
    def of(cls, history: GameHistory, names: Sequence[str] | None = None) -> Self:
        """Build the record of a game. It is not public API."""
        scribe = Scribe(history)
        teams, listed = scribe.teams, None if names is None else list(names)
        notes: dict[str, Any] = {}
        if bots := history.bots:
            by_team = ([bots[seat] for seat in team] for team in teams)
            notes = {"bots": list(map(_line_up, by_team)), "seat_bots": bots}
        header = Header(rules=history.rules, seed=history.seed, teams=teams, names=listed, **notes)
        return cls(header, scribe.catch_up())

    @classmethod
    def loads(cls, text: str) -> Self:
        """Parse a record from JSON Lines and check its format. `replay` checks its moves."""
        if len(text) > MAX_BYTES:
            raise RecordError(f"the record is larger than the limit of {MAX_BYTES:,} bytes")
        header, events = None, []
        for number, line in enumerate(plain_text(text).split("\n"), 1):
            if not line.strip():
                continue
            fields = _parse_line(number, line)
            try:
                if header is None:
                    header = _read_header(line, fields)
                else:
                    events.append(_read_event(number, line, header))
            except ValidationError as error:
                raise FormError(f"line {number}: {explain(error)}", "field", number) from None
        if header is None:
            raise FormError("the record is empty", "empty")
        return cls(header, events)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a record from a file and check its format. A bad file raises RecordError."""
        text = read_text(path, MAX_BYTES, RecordError)
        try:
            return cls.loads(text)
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None

    def dumps(self) -> str:
        """Return the record as JSON Lines: the header, then one event on each line."""
        lines = [self.header.model_dump(mode="json"), *self.events]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        return text.encode(errors="backslashreplace").decode()  # a file's name may not be Unicode

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to a file atomically, replacing any file of that name."""
        write_atomically(path, self.dumps().encode())

    def known_events(self, seat: int | None) -> list[Event]:
        """Return the events that `seat` saw, with None for hidden cards. `seat=None` gives all."""
        if seat is None:
            return self.events
        seat = check_seat(seat, self.header.rules)
        team = next(team for team in self.header.teams if seat in team)
        pairs = zip(self.events, [None, *self.events], strict=False)
        return [known for pair in pairs if (known := as_known(*pair, seat, team))]
