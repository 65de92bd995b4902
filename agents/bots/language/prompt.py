"""A turn's prompt, from a seat's view and events alone. Each language's words are in a TOML file.

It is far terser than `zombi_env.text`, since every token of it is paid for at every turn.
"""

import copy
import functools
import itertools
import math
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from zombi_env.agents.bots.language.answer import Problem
from zombi_env.agents.bots.language.tokens import estimate_tokens
from zombi_env.move import Move
from zombi_env.records.events import SPOKEN, Event, as_told
from zombi_env.render.moves import kind_of
from zombi_env.render.words import quoted
from zombi_env.rules import Rules
from zombi_env.views.parts import AnswerQuestion, Voting
from zombi_env.views.view import View

# A tokenizer reads <|im_start|> or [INST] as a turn's boundary, even between quotes.
_NO_MARKUP = str.maketrans("<>[]", "\u2039\u203a()")
# What a turn needs besides the rules: a fixed part, and a part for each player. These lie a little
# above the longest turns of sampled games.
TURN_TOKENS = {"en": (120, 65), "ru": (330, 85)}

# The rules and the history's lines recur in prompt after prompt.
_cached_tokens = functools.lru_cache(maxsize=2**12)(estimate_tokens)


class Question(NamedTuple):
    text: str
    menu: list[list[Move]]  # by number; an entry with several moves leads to a follow-up question


@functools.cache
def phrases_in(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))


class Prompter:
    """One seat's memory of a game, and its prompts.

    Each prompt stands alone, and starts as the last one did, so that a server can cache it.
    """

    def __init__(self, language: str, own_prompt: str = "", delegates: bool = False) -> None:
        self._phrases, self._own_prompt = phrases_in(language), own_prompt
        self._heads, self._turn_tokens = self._phrases["heads"], TURN_TOKENS[language]
        self._delegates = delegates
        self._history: list[str] = []
        self._shown = 0  # how many lines of history the last prompt had
        self.notes = ""

    def __deepcopy__(self, _: object) -> Self:
        twin = copy.copy(self)  # which shares the phrases
        twin._history = self._history[:]
        return twin

    def hear(self, events: list[Event]) -> None:
        self._history += [line for event in as_told(events) for line in self._event_lines(event)]

    def question(self, view: View) -> Question:
        """Number the legal moves. Offers for one candidate share a number, as do paid ballots."""
        groups: dict[object, list[Move]] = {}
        for move in view.legal_moves:
            has_details = move.type == "offer" or move.extra
            groups.setdefault((move.type, move.choice) if has_details else move, []).append(move)
        menu = list(groups.values())
        lines = [f"[{n}] {self._menu_entry(view, moves)}" for n, moves in enumerate(menu)]
        return Question("\n".join([self._heads["moves"], *lines]), menu)

    def follow_up(self, view: View, moves: list[Move]) -> Question:
        """Ask which of the moves that shared a number is meant."""
        lines = [self._heads[f"which_{moves[0].type}"].format(self._menu_entry(view, moves))]
        for to, run in itertools.groupby(enumerate(moves), lambda each: each[1].to):
            cells = " ".join(f"[{n}] {self._word(move.terms or move.extra)}" for n, move in run)
            lines.append(cells if to is None else f"{self._seat(to)}: {cells}")
        return Question("\n".join(lines), [[move] for move in moves])

    def least_tokens(self, view: View) -> int:
        """Estimate the longest prompt of this game, when the history and notes are left out."""
        fixed, each = self._turn_tokens
        return _tokens_in([self._rules(view)]) + fixed + each * len(view.players)

    def prompt(
        self, view: View, question: Question, tokens: int, problem: Problem | None = None
    ) -> str:
        """Write the whole prompt, cutting the history and notes to fit it in `tokens`.

        On a second try, `problem` is what spoiled the first.
        """
        heads, aloud = self._heads, view.question and view.question.type in SPOKEN
        ask = heads["answer_aloud" if aloud else "answer"].format(last=len(question.menu) - 1)
        start = [self._rules(view), [self._teams(view)]]
        end = [
            [heads["position"], *self._position(view)],
            [question.text],
            [heads[problem] if problem else "", ask],
        ]
        room = tokens - _tokens_in(start + end)
        notes = self._notes_within(room // 2)
        history = self._history_within(room - _tokens_in([notes]))
        paragraphs = [*start, history, notes, *end]
        return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if lines)

    def forget(self, everything: bool) -> None:
        """Drop the older half of the last prompt's history, or all the history and the notes."""
        kept = 0 if everything else self._shown // 2
        del self._history[: len(self._history) - kept]
        self.notes = "" if everything else self.notes

    def _notes_within(self, tokens: int) -> list[str]:
        """Return the paragraph of notes, with its end cut until it fits."""
        for length in range(len(self.notes), 0, -20):
            lines = [self._heads["notes"], quoted(self.notes[:length].translate(_NO_MARKUP))]
            if _tokens_in([lines]) <= tokens:
                return lines
        return []

    def _history_within(self, tokens: int) -> list[str]:
        """Return the paragraph of history, with the newest lines that fit."""
        tokens -= _tokens_in([[self._heads["heard"]]])
        totals = itertools.accumulate(_cached_tokens(line) + 1 for line in reversed(self._history))
        fitting = sum(1 for _ in itertools.takewhile(lambda total: total <= tokens, totals))
        # Old lines go in batches, so that the start of the prompt seldom changes.
        batch = 2 ** max(fitting.bit_length() - 2, 0)
        lines = self._history[math.ceil((len(self._history) - fitting) / batch) * batch :]
        self._shown = len(lines)
        return [self._heads["heard"], *lines] if lines else []

    def _rules(self, view: View) -> list[str]:
        """List the rules in force, then the user's text. A key `option=value` needs that value."""
        rules = view.rules or Rules()
        in_force = {f"{name}={value}".lower() for name, value in rules}
        in_force |= {"talk=some"} if rules.talk != "none" else set()
        in_force |= {"delegate=true"} if self._delegates else set()
        return [
            text.replace("{max_days}", str(rules.max_days))
            for name, text in self._phrases["rules"].items()
            if "=" not in name or name.partition(" ")[0] in in_force
        ] + [self._own_prompt]

    def _word(self, word: object) -> str:
        """Translate one of the game's words. Anything else, such as a number, stays as it is."""
        return self._phrases["words"].get(str(word), str(word))

    def _seat(self, seat: int | None) -> str:
        """Name a seat, as in "Seat 3", or nobody."""
        return self._word(None) if seat is None else self._word("seat").format(seat)

    def _seats(self, seats: Iterable[int | None]) -> str:
        """List seats by their bare numbers, or say "nobody"."""
        return ", ".join(self._word(seat) for seat in seats) or self._word(None)

    def _line(self, section: str, key: str, fields: Mapping[str, Any]) -> str:
        """Fill in a phrase of the language file, translating the seats and cards in `fields`."""
        worded = {}
        for name, value in fields.items():
            if name in ("seat", "to", "choice", "first"):
                worded[name] = self._seat(value)
            elif name in ("card", "kept", "given"):
                worded[name] = self._word(f"card {value}")
            elif name == "text":
                worded[name] = quoted(value.translate(_NO_MARKUP))
            else:
                worded[name] = self._seats(value) if isinstance(value, list) else self._word(value)
        return self._phrases[section][key].format_map(worded)

    def _event_lines(self, event: Event) -> Iterator[str]:
        """Yield an event's line of history, or nothing if the language file has no phrase."""
        kind, more = event["type"], dict[str, Any]()
        if kind == "vote":
            cast = (
                f"{b['seat']}>{self._word(b['choice'])}" + f" x{b['votes']}" * (b["votes"] > 1)
                for b in event["ballots"]
            )
            more = {"ballots": ", ".join(cast)}
        if kind == "move":
            more = event["rooms"]
        flag = event.get("whisper") or event.get("accepted")
        key = (
            f"{kind} yes"
            if flag
            else f"{kind} alone"
            if kind == "search" and event["to"] is None
            else kind
        )
        if key in self._phrases["events"]:
            shown = {
                name: value for name, value in event.items() if name not in ("ballots", "drawn")
            }
            yield self._line("events", key, shown | more)

    def _teams(self, view: View) -> str:
        """Say which seat the model has, and who is on each team."""
        teams: dict[int, list[int]] = {}
        for seat, player in enumerate(view.players):
            teams.setdefault(player.team, []).append(seat)
        ours = teams.pop(view.players[view.seat].team)
        others = "; ".join(map(self._seats, teams.values()))
        return self._line("position", "you", {"seat": view.seat, "ours": ours, "others": others})

    def _position(self, view: View) -> Iterator[str]:
        """Yield lines on the game as it stands: rooms, cards, broken promises and the vote."""

        def line(key: str, **fields: Any) -> str:
            return self._line("position", key, fields)

        def seats_where(wanted: Callable[[Any], bool]) -> list[int]:
            return [seat for seat, player in enumerate(view.players) if wanted(player)]

        for room, zombies in view.zombies:
            inside = seats_where(lambda player: player.alive and player.room == room)  # noqa: B023
            yield line("room", room=room, survivors=inside, zombies=zombies)
        if eaten := seats_where(lambda player: not player.alive):
            yield line("eaten", eaten=eaten)
        yield line("hand", **dict(view.hand))
        if view.cards and (hands := [f"{s}: {n}" for s, n in enumerate(view.cards.hands) if n]):
            yield line("hands", hands=", ".join(hands))
        if view.history and view.history.used:
            yield line("used", used=view.history.used)
        if view.forecast:
            yield line("forecast", card=view.forecast)
        breaches = [
            (
                each.claims_false,
                each.pledges_broken,
                each.team_deals_broken + each.other_deals_broken,
            )
            for each in view.ledger or ()
        ]
        if ledger := ["{}: {}/{}/{}".format(s, *n) for s, n in enumerate(breaches) if any(n)]:
            yield line("ledger", ledger=", ".join(ledger))
        if view.talk and view.talk.truces:
            yield line("truces", pairs=", ".join(f"{a}+{b}" for a, b in view.talk.truces))
        question = view.question
        if isinstance(question, Voting):
            yield line(
                "vote",
                kind=f"for {question.kind}",
                round=question.round,
                candidates=question.candidates,
            )
            pledges = enumerate(view.talk.pledges if view.talk else [])
            if pledged := [f"{seat}>{choice}" for seat, choice in pledges if choice is not None]:
                yield line("pledges", pledges=", ".join(pledged))
            if question.ballots:
                yield line(
                    "ballots",
                    ballots=", ".join(f"{b.seat}>{self._word(b.choice)}" for b in question.ballots),
                )
        if isinstance(question, AnswerQuestion):
            yield line("offer", **dict(question.offer))

    def _menu_entry(self, view: View, moves: list[Move]) -> str:
        """Describe a move, or what several moves that share a number have in common."""
        move, known = moves[0], self._phrases["moves"]
        kind = kind_of(move, view)
        key = f"{move.type} some" if moves[1:] else kind if kind in known else move.type
        aim = f"for {view.question.kind}" if isinstance(view.question, Voting) else ""
        return self._line("moves", key, vars(move) | {"kind": aim})


def _tokens_in(paragraphs: list[list[str]]) -> int:
    """Estimate the tokens of paragraphs of lines, with the line breaks between them."""
    return sum(_cached_tokens("\n".join(lines)) + 2 for lines in paragraphs)
