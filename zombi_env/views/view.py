"""What one seat knows, typed and ready for JSON. It checks itself as it is read."""

import functools
import importlib.util
import pkgutil
from typing import Any, Self

from pydantic import ValidationError, ValidationInfo, field_validator, model_validator

from zombi_env.errors import ZombiError
from zombi_env.files import check_version, decode, parse_json
from zombi_env.move import Move
from zombi_env.rules import Rules
from zombi_env.views.checks import check_possible
from zombi_env.views.parts import MAX_MOVES, VERSION, Position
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
        check_possible(self)
        if not self.legal_moves:
            vars(self)["legal_moves"] = legal_moves(to_sight(self))  # the model is frozen
        return self
