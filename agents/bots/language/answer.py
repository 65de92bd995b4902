"""A model's final answer, read from its reply, and the move that stands in for a missing one."""

import json
import re
from typing import Any, Literal, NamedTuple, TypeAlias

from zombi_env.move import Move
from zombi_env.records.events import MAX_WORDS
from zombi_env.views.parts import Voting
from zombi_env.views.view import View

MAX_NOTES = 600  # characters
MAX_REPLY = 500_000  # characters
MAX_ANSWER = 10_000  # characters at the end of a reply, in which the answer must begin
Problem: TypeAlias = Literal["no_json", "no_number", "cut_off"]

# As in <think>, </seed:think>, [THINK], ◁/think▷, <|begin_of_thought|> and <|END_THINKING|>.
_TAG = re.compile(
    r"(?:<\|?|\[|◁)(?:(?P<closes>/|end_(?:of_)?)|begin_of_|start_)?(?:\w{1,12}[:_])?"
    r"(?P<name>think|thought|reason|reflect|analysis|scratch_?pad|monologue|details)"
    r"(?:ing|ion|s)?(?:(?: [^<>]{0,200})?\|?>|\]|▷)",
    re.IGNORECASE,
)
# Reasoning that is not between tags. gpt-oss and Gemma use a channel, whose markers a server may
# strip down to their names. Ollama prints a line on each side. A code fence may be named for it.
_BLOCK = re.compile(
    r"(?P<closes><\|channel\|>final<\|message\|>|<channel\|>|assistantfinal|<unused95>"
    r"|\.\.\.done thinking\.|```(?i:think|thought|reason)(?:(?!```).)*+```(?!\w))"
    r"|<\|channel\|?>(?:analysis|commentary|thought)|\Aanalysis(?=[A-Z])|<unused94>"
    r"|^Thinking\.\.\.$|```(?i:think|thought|reason)",
    re.DOTALL | re.MULTILINE,
)
_OBJECT = "\0"  # stands for a JSON object with a "move", in the text around it
_MARKUP = re.compile(r"```(?:json)?|<[^<>\0]{1,40}>|[`*#>\ufeff]", re.I)
_LABEL = re.compile(
    r"(?:here(?: is|'s| it is) ?)?(?:(?:my|the|мой) )?(?:final ?)?"
    r"(?:answer|move|action|choice|response|json|ход|ответ|i(?: will|'ll)? (?:choose|go with))?"
    r"(?: is)? ?[:—]?",
    re.I,
)
_HEDGE = re.compile(r"\b(?:example|draft|reject|alternativ|could|said|not\b|например)", re.I)
_GARBLED = re.compile(r"""\{\s*(?:["'“]|move)""", re.I)
# "Answer: 2" or "I pick 2", but not "Move 2 would be risky". The number may be missing.
_NAMED_MOVE = re.compile(
    r"\b(?:move|answer|choose|pick|play|ход|ответ|выбираю)(?: is)?"
    r"(?:[^\w\0]{1,5}([0-9]{1,4})\b(?! would (?!be \w+er\b))|\W{0,2}[:=](?!\s*[\0\d]))",
    re.I,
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
    if len(reply) > MAX_REPLY or (found := _final_object(reply)) is None:
        return "no_json"
    fields, after = found
    digits = re.fullmatch(r"\s*\[?([0-9]{1,4})(\.0)?\]?\s*", str(fields["move"]))
    if not digits or (number := int(digits[1])) >= choices:
        return "no_number"
    if any(named != str(number) for named in _NAMED_MOVE.findall(after)):
        return "no_json"
    say, notes = (
        fields[key].encode(errors="replace").decode() if isinstance(fields.get(key), str) else None
        for key in ("say", "notes")
    )
    say = say if say and not _reasoning_markers(say) else ""
    return Answer(number, say[:MAX_WORDS], notes and notes[:MAX_NOTES])


def _final_object(reply: str) -> tuple[dict[str, Any], str] | None:
    """Return the first object that stands alone after any reasoning, and the text after it.

    Returns None if there is none, or if a different object or a garbled one casts doubt on it.
    """
    text, objects = _cut_out_objects(reply)
    markers = _reasoning_markers(text)
    if any({name: opens for _, name, opens in markers}.values()):  # a name's last marker counts
        return None
    text = _MARKUP.sub("", text[max(markers)[0] if markers else 0 :])
    if _GARBLED.search(text):
        return None
    pieces = text.split(_OBJECT)
    objects = objects[len(objects) + 1 - len(pieces) :]
    for at, fields in enumerate(objects):
        if _stands_alone(_OBJECT * bool(at) + pieces[at], pieces[at + 1]):
            agree = all(later == fields for later in objects[at + 1 :])
            return (fields, _OBJECT.join(pieces[at + 1 :])) if agree else None
    return None


def _cut_out_objects(reply: str) -> tuple[str, list[dict[str, Any]]]:
    """Return the reply with _OBJECT for each JSON object that has a "move", and those objects."""
    reply, pieces, objects, start, end = reply.replace(_OBJECT, " "), [], [], 0, 0
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
    for brace in re.compile(r'\{\s*"').finditer(reply, len(reply) - MAX_ANSWER):
        if brace.start() < end:
            continue
        try:
            fields, length = decoder.raw_decode(reply[brace.start() :])
        except (ValueError, RecursionError):
            continue
        end = brace.start() + length
        if "move" in fields:
            pieces.append(reply[start : brace.start()])
            objects.append(fields)
            start = end
    return _OBJECT.join([*pieces, reply[start:]]), objects


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return fields


def _reasoning_markers(text: str) -> list[tuple[int, str, bool]]:
    """List the markers of reasoning: where each ends, its name, and whether it opens a block."""
    tags = [(tag.end(), tag["name"].lower(), not tag["closes"]) for tag in _TAG.finditer(text)]
    return tags + [(each.end(), "block", not each["closes"]) for each in _BLOCK.finditer(text)]


def _stands_alone(before: str, after: str) -> bool:
    """Tell from the text on each side that an object is given as the answer, and not mentioned."""
    if after.lstrip(" \t,;")[:1].islower():  # its sentence goes on
        return False
    sentence = re.split(r"\n|(?<=\w\w)[.!](?!\S)", before.rstrip())[-1].strip()
    if "\n" in before[len(before.rstrip()) :]:
        return not (sentence.endswith(":") and _HEDGE.search(sentence))
    return bool(_LABEL.fullmatch(sentence))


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
