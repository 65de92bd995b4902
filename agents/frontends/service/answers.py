"""From a bot and a view to the body of a reply."""

import functools
import random
from typing import Any

from pydantic_core import to_json

from zombi_env.agents.frontends.service.messages import HintRequest, MoveRequest
from zombi_env.agents.interface.agent import Agent
from zombi_env.render.hints import hint
from zombi_env.render.table_talk import is_routine, table_talk
from zombi_env.views.checks import require
from zombi_env.views.paths import fields_of, from_fields
from zombi_env.views.to_sight import to_sight

_UNSEEDED = random.Random()


@functools.lru_cache(maxsize=2**14)
def _move_as_dict(fields: tuple[Any, ...]) -> dict[str, Any]:
    """Return the JSON form of the move with these fields. It is cached, as a reply lists many."""
    return from_fields(fields).model_dump()


def answer(bot: Agent, asked: MoveRequest) -> bytes:
    """Return a MoveReply as JSON. Building the model itself would cost more than the bot does."""
    probabilities = bot.move_probabilities(asked.view, to_sight(asked.view))
    moves = asked.view.legal_moves
    [move] = (_UNSEEDED if asked.seed is None else random.Random(asked.seed)).choices(
        moves, probabilities
    )
    say, whisper = table_talk(asked.view, move, asked.language, asked.seed)
    routine, words = is_routine(asked.view, move), bot.words_for(asked.view, move)
    if words and asked.view.question and asked.view.question.type == "whisper":
        whisper = " ".join(filter(None, [whisper, words]))
    elif words:
        say, routine = f"{say} {words}", False
    listed = [
        {"move": _move_as_dict(fields_of(each)), "probability": chance}
        for each, chance in zip(moves, probabilities, strict=True)
    ]
    chosen = _move_as_dict(fields_of(move))
    said = {"say": say, "routine": routine, "whisper": whisper}
    return to_json({"move": chosen, **said, "probabilities": listed})


def advise(bot: Agent, asked: HintRequest) -> bytes:
    """Return a HintReply as JSON."""
    view, move, sight = asked.view, asked.move, to_sight(asked.view)
    if move is None:
        probabilities = bot.move_probabilities(view, sight)
        move = view.legal_moves[probabilities.index(max(probabilities))]
    require(move in view.legal_moves, "move", "is not among the view's legal moves")
    return to_json({"move": move, "hint": hint(view, move, asked.language)})
