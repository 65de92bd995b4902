"""Game records: write, read, and check against the engine. docs/records.md has the format."""

import functools
import json
import os
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from zombi_env.engine.codes import Step
from zombi_env.errors import IllegalMoveError, RecordError, explain
from zombi_env.events import FIELDS, Event, Scribe, event_schema, seats_named
from zombi_env.files import (
    RepeatedKeyError,
    check_version,
    parse_json,
    plain_text,
    read_text,
    write_atomically,
)
from zombi_env.game import Game
from zombi_env.move import SeatNumber, from_actions
from zombi_env.rules import MAX_SEED, Rules
from zombi_env.view import Name

VERSION = 1
MAX_BYTES = 32 * 2**20
_schema = functools.cache(event_schema)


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


def _parse_line(number: int, line: str) -> dict[str, Any]:
    try:
        fields = parse_json(line)
    except RepeatedKeyError as error:
        raise RecordError(f"line {number}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise RecordError(f"line {number} is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise RecordError(f"line {number} is not a JSON object")
    return fields


def _read_header(line: str, fields: dict[str, Any]) -> Header:
    if fields.get("format") != "zombi-game":
        raise RecordError('not a game record: the first line must have "format": "zombi-game"')
    check_version("game record", fields.get("version"), VERSION, RecordError)
    return Header.model_validate_json(line)


def _read_event(number: int, line: str, header: Header) -> Event:
    event: Event = _schema().validate_json(line, strict=True).model_dump()
    for seat in seats_named({name: event[name] for name in FIELDS[event["type"]]}):
        if seat is not None and seat >= header.rules.players:
            raise RecordError(f"line {number}: no seat {seat} among {header.rules.players} players")
    if event["type"] == "end" and len(event["scores"]) != len(header.teams):
        raise RecordError(f"line {number}: scores needs {len(header.teams)} entries")
    return event


@dataclass(frozen=True)
class Record:
    """A game's header and its events, each a dict as in the file."""

    header: Header
    events: list[Event]

    @classmethod
    def _of(cls, game: Game, actions: list[int]) -> Self:
        """Play these actions in a game that has just started."""
        scribe, state = Scribe(game), game._state
        table, begun = state.board.table, []
        for action in actions:
            seat, phase = table.turn, table.phase
            game._step(action)
            begun.append(action)
            if state.draft.step == Step.FIRST:
                move = from_actions(tuple(begun), phase, seat, table.players)
                scribe.write("act", seat, move.model_dump())
                scribe.take_log()
                begun.clear()
        header = Header(rules=game.rules, seed=game.seed, teams=game.teams, names=game._names)
        return cls(header, scribe.events)

    @classmethod
    def loads(cls, text: str) -> Self:
        """Read a record and check its form. `replay` checks its play."""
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
                raise RecordError(f"line {number}: {explain(error)}") from None
        if header is None:
            raise RecordError("the record is empty")
        return cls(header, events)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        text = read_text(path, MAX_BYTES, RecordError)
        try:
            return cls.loads(text)
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None

    def dumps(self) -> str:
        lines = [self.header.model_dump(mode="json"), *self.events]
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.dumps().encode())

    def replay(self) -> Game:
        """Play the moves again, and give the game. Any other outcome is a RecordError."""
        header = self.header
        game = Game(seed=header.seed, names=header.names, rules=header.rules)
        if game.teams != header.teams:
            raise RecordError(f"seed {header.seed} gives teams {game.teams}, not {header.teams}")
        scribe = Scribe(game)
        for index, event in enumerate(self.events):
            where = f"event {index + 1} ({event['type']}, day {event['day']})"
            if index == len(scribe.events):
                if event["type"] != "act":
                    raise RecordError(f"{where}: the engine has no such event here")
                seat = game.seat
                try:
                    game.play(event["move"])
                except IllegalMoveError as error:
                    raise RecordError(f"{where}: {error}") from None
                scribe.write("act", seat, event["move"])
                scribe.take_log()
            for field, value in scribe.events[index].items():
                if event.get(field) != value:
                    found = event.get(field)
                    raise RecordError(f"{where}: {field} is {found!r}; the engine has {value!r}")
        if missing := scribe.events[len(self.events) :]:
            raise RecordError(
                f"the record is cut short: its next event must be {missing[0]['type']!r}"
            )
        return game
