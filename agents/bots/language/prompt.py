"""A turn's prompt, from a seat's view and events alone. The words are in a TOML file a language.

It is far terser than `zombi_env.text`, since every token of it is paid for at every turn.
"""

import functools
import itertools
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from zombi_env.move import Move
from zombi_env.records.events import SPOKEN, Event, as_told
from zombi_env.render.moves import kind_of
from zombi_env.render.words import quoted
from zombi_env.rules import Rules
from zombi_env.views.parts import AnswerQuestion, Voting
from zombi_env.views.view import View

MAX_HEARD = 6000  # characters; when there are more, the older half goes
Menu: TypeAlias = list[list[Move]]  # an entry with several moves leads to a second question


@functools.cache
def phrases_in(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))


class Prompter:
    """The start of its prompts stays the same from turn to turn, so that servers can cache it."""

    def __init__(self, language: str, own_prompt: str) -> None:
        self._phrases, self._own_prompt = phrases_in(language), own_prompt
        self._heard: list[str] = []

    def hear(self, events: list[Event]) -> None:
        self._heard += [line for event in as_told(events) for line in self._told(event)]
        if sum(map(len, self._heard)) > MAX_HEARD:
            while sum(map(len, self._heard)) > MAX_HEARD // 2:
                del self._heard[0]

    def turn(self, view: View, notes: str) -> tuple[list[dict[str, str]], Menu]:
        groups: dict[object, list[Move]] = {}
        for move in view.legal_moves:
            long = move.type == "offer" or move.extra
            groups.setdefault((move.type, move.choice) if long else move, []).append(move)
        menu, heads = list(groups.values()), self._phrases["heads"]
        moves = [f"[{n}] {self._move(view, *moves[:2])}" for n, moves in enumerate(menu)]
        spoken = view.question and view.question.type in SPOKEN
        parts = [
            self._sides(view),
            [heads["heard"], *self._heard] if self._heard else [],
            [heads["notes"], quoted(notes)] if notes else [],
            [heads["position"], *self._position(view)],
            [heads["moves"], *moves],
            [heads["answer_aloud" if spoken else "answer"].replace("{last}", str(len(menu) - 1))],
        ]
        user = "\n\n".join("\n".join(lines) for lines in parts if lines)
        system = "\n".join([*self._rules(view.rules or Rules()), self._own_prompt]).strip()
        return [{"role": "system", "content": system}, {"role": "user", "content": user}], menu

    def follow_up(self, view: View, moves: list[Move]) -> tuple[str, Menu]:
        lines = [self._phrases["heads"][f"which_{moves[0].type}"]]
        for to, run in itertools.groupby(enumerate(moves), lambda each: each[1].to):
            cells = ", ".join(f"[{n}] {self._word(move.terms or move.extra)}" for n, move in run)
            lines.append(cells if to is None else f"{self._seat(to)}: {cells}")
        lines.append(self._phrases["heads"]["answer"].replace("{last}", str(len(moves) - 1)))
        return "\n".join(lines), [[move] for move in moves]

    def complaint(self, why: str, choices: int) -> str:
        heads = self._phrases["heads"]
        return f"{heads[why]} {heads['answer'].replace('{last}', str(choices - 1))}"

    def _rules(self, rules: Rules) -> list[str]:
        """A paragraph named `option=value` is there only under that value."""
        in_force = {f"{name}={value}".lower() for name, value in rules}
        in_force |= {"talk=some"} if rules.talk != "none" else set()
        return [
            text.replace("{max_days}", str(rules.max_days))
            for name, text in self._phrases["rules"].items()
            if "=" not in name or name.partition(" ")[0] in in_force
        ]

    def _word(self, word: object) -> str:
        return self._phrases["words"].get(str(word), str(word))

    def _seat(self, seat: int | None) -> str:
        return self._word(None) if seat is None else self._word("seat").format(seat)

    def _seats(self, seats: Iterable[int | None]) -> str:
        return ", ".join(self._word(seat) for seat in seats) or self._word(None)

    def _line(self, section: str, key: str, fields: Mapping[str, Any]) -> str:
        """Seats, cards and the game's other words are put into the language."""
        worded = {}
        for name, value in fields.items():
            if name in ("seat", "to", "choice", "first"):
                worded[name] = self._seat(value)
            elif name in ("card", "kept", "given"):
                worded[name] = self._word(f"card {value}")
            elif name == "text":
                worded[name] = quoted(value)
            else:
                worded[name] = self._seats(value) if isinstance(value, list) else self._word(value)
        return self._phrases[section][key].format_map(worded)

    def _told(self, event: Event) -> Iterator[str]:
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

    def _sides(self, view: View) -> list[str]:
        teams: dict[int, list[int]] = {}
        for seat, player in enumerate(view.players):
            teams.setdefault(player.team, []).append(seat)
        ours = teams.pop(view.players[view.seat].team)
        others = "; ".join(map(self._seats, teams.values()))
        return [self._line("position", "you", {"seat": view.seat, "ours": ours, "others": others})]

    def _position(self, view: View) -> Iterator[str]:
        def line(key: str, **fields: Any) -> str:
            return self._line("position", key, fields)

        def where(wanted: Callable[[Any], bool]) -> list[int]:
            return [seat for seat, player in enumerate(view.players) if wanted(player)]

        for room, zombies in view.zombies:
            inside = where(lambda player: player.alive and player.room == room)  # noqa: B023
            yield line("room", room=room, survivors=inside, zombies=zombies)
        if eaten := where(lambda player: not player.alive):
            yield line("eaten", eaten=eaten)
        yield line("hand", **dict(view.hand))
        if view.cards and (hands := [f"{s}: {n}" for s, n in enumerate(view.cards.hands) if n]):
            yield line("hands", hands=", ".join(hands))
        if view.history and view.history.used:
            yield line("used", used=view.history.used)
        if view.forecast:
            yield line("forecast", card=view.forecast)
        for seat, entry in enumerate(view.ledger or ()):
            deals = entry.team_deals_broken + entry.other_deals_broken
            if entry.claims_false or entry.pledges_broken or deals:
                yield line(
                    "ledger",
                    seat=seat,
                    lies=entry.claims_false,
                    pledges=entry.pledges_broken,
                    deals=deals,
                )
        for pair in view.talk.truces if view.talk else ():
            yield line("truce", pair=list(pair))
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

    def _move(self, view: View, move: Move, *others: Move) -> str:
        kind, known = kind_of(move, view), self._phrases["moves"]
        key = f"{move.type} some" if others else kind if kind in known else move.type
        aim = f"for {view.question.kind}" if isinstance(view.question, Voting) else ""
        return self._line("moves", key, vars(move) | {"kind": aim})
