"""A model's final answer, read from its reply, and the move that stands in for a missing one."""

import json
import re
from typing import Any, Literal, NamedTuple, TypeAlias

from zombi_env.move import Move
from zombi_env.records.events import MAX_WORDS
from zombi_env.views.parts import Voting
from zombi_env.views.view import View

MAX_NOTES = 600  # characters
MAX_ANSWER = 10_000  # characters at the end of a reply, in which the answer must begin
Problem: TypeAlias = Literal["no_json", "no_number", "cut_off"]

# As in <think>, </seed:think>, [THINK], ◁/think▷, <|begin_of_thought|> and <|END_THINKING|>.
_TAG = re.compile(
    r"(?:<\|?|\[|◁)(?:(?P<closes>/|end_(?:of_)?)|begin_of_|start_)?(?:\w{1,12}[:_])?"
    r"(?P<name>think|thought|reason|reflect|analysis|scratch_?pad|monologue)(?:ing|ion|s)?"
    r"(?:(?: [^<>]{0,80})?\|?>|\]|▷)",
    re.IGNORECASE,
)
# gpt-oss and Gemma reason in a channel. A server may strip gpt-oss's markers and leave the names.
_CHANNEL = re.compile(
    r"<\|channel\|?>(?:analysis|commentary|thought)|\Aanalysis(?=[A-Z])"
    r"|(?P<closes><\|channel\|>final<\|message\|>|<channel\|>|assistantfinal)"
)
_ANOTHER_TRY = re.compile(r"""[{}]|move["']|\b(?:move|answer|ход|ответ)\W{0,2}[:=]""", re.I)
_NAMED_MOVE = re.compile(
    r"\b(?:move|answer|choose|pick|play|ход|ответ|выбираю)(?: is)?\W{1,4}([0-9]{1,4})", re.I
)


class Answer(NamedTuple):
    number: int
    say: str
    notes: str | None  # None leaves the old notes in place


def read_answer(reply: str, choices: int, cut_off: bool = False) -> Answer | Problem:
    """Return the final answer to a menu of `choices` moves, or why the reply has none.

    A reply that was `cut_off` has none, since some chat templates open the reasoning in the
    prompt, and a draft then looks just like an answer.
    """
    if cut_off:
        return "cut_off"
    if (found := _last_move_object(reply)) is None:
        return "no_json"
    before, fields, after = found
    if _leaves_reasoning_open(before) or _is_only_mentioned(before, after):
        return "no_json"
    digits = re.fullmatch(r"\s*\[?([0-9]{1,4})(\.0)?\]?\s*", str(fields["move"]))
    if not digits or (number := int(digits[1])) >= choices:
        return "no_number"
    if any(int(named) != number for named in _NAMED_MOVE.findall(after)):
        return "no_json"
    say, notes = (
        fields[key].encode(errors="replace").decode() if isinstance(fields.get(key), str) else None
        for key in ("say", "notes")
    )
    say = say if say and not _reasoning_markers(say) else ""
    return Answer(number, say[:MAX_WORDS], notes and notes[:MAX_NOTES])


def _last_move_object(reply: str) -> tuple[str, dict[str, Any], str] | None:
    """Split a reply at its last JSON object with a "move": text before, fields, text after."""
    head, tail, found, end = reply[:-MAX_ANSWER], reply[-MAX_ANSWER:], None, 0
    for brace in re.finditer(r'\{\s*"', tail):
        if brace.start() < end:
            continue
        try:
            fields, end = json.JSONDecoder(strict=False).raw_decode(tail, brace.start())
        except (ValueError, RecursionError):
            continue
        if "move" in fields:
            found = head + tail[: brace.start()], fields, tail[end:]
    return found


def _reasoning_markers(text: str) -> list[tuple[str, bool]]:
    """List the markers of reasoning in a text: the name of each, and whether it opens a block."""
    tags = [(tag["name"].lower(), not tag["closes"]) for tag in _TAG.finditer(text)]
    return tags + [("channel", not marker["closes"]) for marker in _CHANNEL.finditer(text)]


def _leaves_reasoning_open(text: str) -> bool:
    """Tell whether the text opens a block of reasoning and does not close it."""
    return any(dict(_reasoning_markers(text)).values())  # the last marker of each name counts


def _is_only_mentioned(before: str, after: str) -> bool:
    """Tell from the text on each side of a JSON object that it is not the model's last word.

    That is so if reasoning or another try at an answer follows it, if it is a value inside broken
    JSON, or if it is part of a sentence and the reply goes on.
    """
    lead_in = before.rpartition("\n")[2].rstrip(" \t`*")
    if _reasoning_markers(after) or _ANOTHER_TRY.search(after) or lead_in.endswith('":'):
        return True
    prose = re.sub(r"<[^<>]*>", "", after)  # a closing tag such as </answer> is no prose
    starts_mid_sentence = lead_in[-1:].isalnum() and not lead_in.endswith(
        ("json", "assistantfinal")
    )
    ends_mid_sentence = prose.lstrip(" \t`*,;)-—")[:1].islower()
    return ends_mid_sentence or (starts_mid_sentence and any(map(str.isalnum, prose)))


def harmless_move(view: View) -> Move:
    """Return a move that spends nothing, keeps the seat's pledge and does its team no harm."""
    team, question = view.players[view.seat].team, view.question
    pledge = view.talk.pledges[view.seat] if view.talk and view.talk.pledges else None
    against = isinstance(question, Voting) and (
        question.kind == "victim" or question.type == "block"
    )

    def harm(move: Move) -> tuple[bool, ...]:
        """Rank a move by whether it acts, breaks the pledge, and helps the wrong side."""
        named = move.to if move.choice is None else move.choice
        acts = move.type not in ("pass", "decline") and bool(move.extra or move.type != "vote")
        wrong_side = named is not None and (view.players[named].team == team) == against
        return acts, move.type == "vote" and move.choice != pledge, wrong_side

    return min(view.legal_moves, key=harm)  # of equals the first: the hall, outside, or nobody
