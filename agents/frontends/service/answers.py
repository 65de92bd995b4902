"""From a bot and a view to the body of a reply."""

import functools
import random
from typing import Any

from pydantic_core import to_json

from zombi_env.agents.frontends.service.messages import HintRequest, MoveRequest
from zombi_env.agents.interface.bot import Bot, is_ours
from zombi_env.agents.interface.guard import ask_move
from zombi_env.render.hints import hint
from zombi_env.render.table_talk import table_talk
from zombi_env.views.checks import require
from zombi_env.views.paths import fields_of, from_fields
from zombi_env.views.to_sight import fill_in_moves
from zombi_env.views.view import View

_UNSEEDED = random.Random()


@functools.lru_cache(maxsize=2**14)
def _plain(fields: tuple[Any, ...]) -> dict[str, Any]:
    return from_fields(fields).model_dump()


def move_probabilities(bot: Bot, view: View) -> list[float]:
    sight = fill_in_moves(view)
    if is_ours(bot):
        return bot.move_probabilities(view, sight)
    move = ask_move(bot, view)
    return [float(each is move) for each in view.legal_moves]


def answer(bot: Bot, asked: MoveRequest) -> bytes:
    """A MoveReply as JSON. Building the model itself would cost more than the bot does."""
    probabilities = move_probabilities(bot, asked.view)
    moves = asked.view.legal_moves
    [move] = (_UNSEEDED if asked.seed is None else random.Random(asked.seed)).choices(
        moves, probabilities
    )
    say, whisper = table_talk(asked.view, move, asked.language, asked.seed)
    listed = [
        {"move": _plain(fields_of(each)), "probability": chance}
        for each, chance in zip(moves, probabilities, strict=True)
    ]
    chosen = _plain(fields_of(move))
    return to_json({"move": chosen, "say": say, "whisper": whisper, "probabilities": listed})


def advise(bot: Bot, asked: HintRequest) -> bytes:
    """A HintReply as JSON."""
    view, move = asked.view, asked.move
    if move is None:
        probabilities = move_probabilities(bot, view)
        move = view.legal_moves[probabilities.index(max(probabilities))]
    fill_in_moves(view)
    require(move in view.legal_moves, "move", "is not among the view's legal moves")
    return to_json({"move": move, "hint": hint(view, move, asked.language)})
