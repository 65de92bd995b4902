"""Reading the parts of a view that are slow, or that people write loosely."""

import functools
from typing import Any

from pydantic import ValidationError

from zombi_env.errors import ZombiError
from zombi_env.files import decode
from zombi_env.move import Move
from zombi_env.rules import Rules
from zombi_env.views.parts import MAX_MOVES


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


def read_moves(given: Any) -> Any:
    """Parse a list of moves through a cache, since the same hundreds recur in every game.

    Anything but a list of well-formed moves is returned as it is, for pydantic to refuse.
    """
    if not isinstance(given, list) or len(given) > MAX_MOVES:
        return given
    try:
        return [_cached_move(**move) if isinstance(move, dict) else move for move in given]
    except (TypeError, ValidationError):
        return given


def read_rules(given: Any, teams: list[int]) -> Any:
    """Parse a view's rules, taking sizes from `teams`. Unsupported sizes get the nearest table."""
    if not isinstance(given, dict):
        return given
    stated = {name: value for name, value in given.items() if value is not None}
    sizes = [teams.count(team) for team in range(max(teams, default=-1) + 1)]
    true: dict[str, list[object]] = {
        "players": [len(teams)],
        "teams": [sizes, tuple(sizes), "+".join(map(str, sizes))],
    }
    rest = {k: v for k, v in stated.items() if v not in true.get(str(k).lower(), ())}
    if teams and not {str(name).lower() for name in rest} & true.keys():
        given = rest | (
            {"teams": sizes} if set(sizes) <= {3, 4} else {"players": max(len(teams), 6)}
        )
    return Rules.model_validate(given)
