"""Reading the parts of a view that are slow, or that people write loosely."""

import codecs
import contextlib
import functools
from typing import Any

from pydantic import ValidationError

from zombi_env.move import Move
from zombi_env.rules import Rules
from zombi_env.views.parts import MAX_MOVES


def without_mark(text: str | bytes | bytearray) -> str | bytes | bytearray:
    """JSON text less its byte-order mark, which editors and PowerShell add."""
    if isinstance(text, str):
        return text.removeprefix("\ufeff")
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with contextlib.suppress(UnicodeDecodeError):  # pydantic will say that it is not JSON
            return text.decode("utf-16")
    return text.removeprefix(codecs.BOM_UTF8)


@functools.lru_cache(maxsize=2**14, typed=True)
def _move(**fields: Any) -> Move:
    return Move.model_validate(fields, strict=True)


def read_moves(given: Any) -> Any:
    """A talk question has hundreds of moves, and the same ones in every game, so they are kept.

    All but a list of well-formed moves is left for pydantic to judge.
    """
    if not isinstance(given, list) or len(given) > MAX_MOVES:
        return given
    try:
        return [_move(**move) if isinstance(move, dict) else move for move in given]
    except (TypeError, ValidationError):
        return given


def read_rules(given: Any, teams: list[int]) -> Any:
    """Options that leave out the table's size or teams take them from the players' `teams`."""
    if not isinstance(given, dict):
        return given
    stated = {name: value for name, value in given.items() if value is not None}
    if teams and not {str(name).lower() for name in stated} & {"players", "teams"}:
        sizes = [teams.count(team) for team in range(max(teams) + 1)]
        table = {"teams": sizes} if set(sizes) <= {3, 4} else {"players": len(teams)}
        given = stated | table
    return Rules.model_validate(given)
