"""What one seat knows, typed and ready for JSON. It checks itself as it is read."""

import functools
import importlib.util
import pkgutil
from collections.abc import Sequence
from typing import Any, Self, cast

from pydantic import ValidationError, ValidationInfo, field_validator, model_validator

from zombi_env.errors import RecordError, ZombiError
from zombi_env.files import check_version, decode, parse_json
from zombi_env.move import Move
from zombi_env.rules import Rules
from zombi_env.views.checks import FieldError, check_possible, check_sizes
from zombi_env.views.parts import MAX_MOVES, VERSION, AnswerQuestion, Position
from zombi_env.views.to_sight import legal_moves, to_sight


def json_text(data: str | bytes | bytearray) -> str:
    """JSON text less its byte-order mark, which editors and PowerShell add."""
    try:
        return data.removeprefix("\ufeff") if isinstance(data, str) else decode(data)
    except ZombiError as problem:
        error: Any = {"type": "value_error", "input": b"", "ctx": {"error": problem}}
        raise ValidationError.from_exception_data("View", [error]) from None


@functools.lru_cache(maxsize=2**14, typed=True)
def _cached_move(**fields: Any) -> Move:
    return Move.model_validate(fields, strict=True)


def notebook_picture(thing: object) -> bytes | None:
    """Return a view or a game as PNG, or None without Pillow, so that a notebook shows text."""
    if importlib.util.find_spec("PIL") is None:
        return None
    # By name, since pictures are built on views.
    return bytes(pkgutil.resolve_name("zombi_env.picture:as_png")(thing))


def is_bare_truce(view: Position) -> bool:
    """Whether the viewer is offered a truce for which it was given no candidate."""
    asked = view.question
    if not isinstance(asked, AnswerQuestion) or asked.offer.terms != "truce":
        return False
    return asked.offer.choice is None or "choice" not in asked.offer.model_fields_set


def _with_a_candidate(view: Position) -> AnswerQuestion:
    """Read such a truce as one for the vote that the seat would cast anyway."""
    asked, players, seat = cast(AnswerQuestion, view.question), view.players, view.asked or 0
    here = [s for s, each in enumerate(players) if each.alive and each.room == players[seat].room]
    pledge = view.talk.pledges[seat] if view.talk and view.talk.pledges else None
    ours, theirs = players[seat].team, players[asked.offer.seat].team

    def appeal(candidate: int) -> tuple[int, ...]:
        team = players[candidate].team
        size = sum(each.alive and each.team == team for each in players)
        aim = (
            (team != ours, team != theirs, size)
            if asked.kind == "victim"
            else (team == ours, candidate == seat)
        )
        return candidate == pledge, *aim

    candidates, offer = asked.candidates or here or [seat], asked.offer.model_copy()
    vars(offer)["choice"] = max(candidates, key=appeal)
    offer.model_fields_set.discard("choice")  # so that it is read again once the pledges are known
    return asked.model_copy(update={"candidates": candidates, "offer": offer})


class View(Position):
    """Everything that one seat knows, with its legal moves, as a pydantic model.

    Seats are indices into `players`. An optional part that is None is unknown to the viewer.
    """

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Parse a view from JSON. A byte-order mark is accepted, and a repeated key is refused."""
        view = super().model_validate_json(text := json_text(json_data), **options)
        parse_json(text)
        return view

    def with_events(self, events: Sequence[dict[str, Any]]) -> "View":
        """Return this view with the optional fields that it lacks, worked out from `events`.

        They are what the seat has heard, as `Game.events` gives them. A bad one raises a
        ZombiError that names its index and field.
        """
        fill = pkgutil.resolve_name("zombi_env.records.with_events:with_events")  # built on views
        try:
            return cast(View, fill(self, events))
        except FieldError as error:
            raise RecordError(str(error)) from None

    def _repr_png_(self) -> bytes | None:
        return notebook_picture(self)

    @field_validator("legal_moves", mode="before")
    @classmethod
    def _read_moves(cls, given: Any) -> Any:
        """Parse legal moves through a cache, since hundreds recur. Pydantic refuses bad ones."""
        if not isinstance(given, list) or len(given) > MAX_MOVES:
            return given
        try:
            return [_cached_move(**move) if isinstance(move, dict) else move for move in given]
        except (TypeError, ValidationError):
            return given

    @field_validator("rules", mode="before")
    @classmethod
    def _read_rules(cls, given: Any, info: ValidationInfo) -> Any:
        """Parse the rules, with sizes from `players`. Unsupported sizes get the nearest table."""
        if not isinstance(given, dict):
            return given
        teams = [player.team for player in info.data.get("players", ())]
        sizes = [teams.count(team) for team in range(max(teams, default=-1) + 1)]
        spellings = [sizes, tuple(sizes), "+".join(map(str, sizes))]
        implied: dict[str, list[Any]] = {"players": [len(teams)], "teams": spellings}
        rest = {k: v for k, v in given.items() if v not in (None, *implied.get(str(k).lower(), ()))}
        if teams and not {str(name).lower() for name in rest} & implied.keys():
            fitted = {"teams": sizes} if set(sizes) <= {3, 4} else {"players": max(len(teams), 6)}
            given = rest | fitted
        return Rules.model_validate(given)

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: Any) -> Any:
        check_version("view", version, VERSION, ValueError)
        return version

    @model_validator(mode="after")
    def _check_and_list_moves(self) -> Self:
        if is_bare_truce(self):
            check_sizes(self)
            vars(self)["question"] = _with_a_candidate(self)
        check_possible(self)
        if not self.legal_moves:
            vars(self)["legal_moves"] = legal_moves(to_sight(self))  # the model is frozen
            self.model_fields_set.discard("legal_moves")
        return self


def completed(view: View, fields: dict[str, Any]) -> View:
    """Return the view with more fields, which are not checked, and the legal moves that follow."""
    full = view.model_copy(update=fields)
    if is_bare_truce(full):
        vars(full)["question"] = _with_a_candidate(full)
    if "legal_moves" not in view.model_fields_set:
        vars(full)["legal_moves"] = legal_moves(to_sight(full))
    return full
