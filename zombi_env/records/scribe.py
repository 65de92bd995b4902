"""From the engine's log to a record's events."""

from typing import Any

from pydantic_core import from_json, to_json

from zombi_env.compiled import NOBODY, Log, Step, Terms, Vote
from zombi_env.core.games import Core, GameHistory
from zombi_env.engine.codes import Phase
from zombi_env.engine.secrecy.events import as_known
from zombi_env.move import from_actions
from zombi_env.records.events import FIELDS, Event
from zombi_env.views.from_sight import CARDS, ROOMS, seat_or_null


def _seats_in_bit_set(bits: int) -> list[int | None]:
    return [seat_or_null(seat) for seat in range(NOBODY + 1) if bits >> seat & 1]


class Scribe:
    """Plays a game again from its start, in a core of its own, and writes its events."""

    def __init__(self, history: GameHistory) -> None:
        self.history, self.core = history, Core(history.rules, [history.seed])
        self.teams = self.core.rosters()
        self.events: list[Event] = []
        self._day, self._followed = 1, 0
        self._begun: list[int] = []
        self._parts: dict[str, Any] = {}  # of events that span several log entries
        self._known: dict[int, tuple[int, list[Event]]] = {}  # by seat: how many it has sifted
        self._write_logged()

    def catch_up(self) -> list[Event]:
        """Replay any actions added to the history since the last call, and return all events."""
        state = self.core.state()
        table = state.board.table
        for action in self.history.actions[self._followed :]:
            seat, phase = table.turn, table.phase
            self.core.take(action)
            self._followed += 1
            self._begun.append(action)
            if state.draft.step == Step.FIRST:
                move = from_actions(tuple(self._begun), phase, seat, table.players)
                self.write("act", seat, move.model_dump())
                if words := self.history.words.get(self._followed):
                    self.write("say", seat, words, phase == Phase.WHISPER)
                self._write_logged()
                self._begun.clear()
        return self.events

    def known_to(self, seat: int, start: int = 0, handicap: int = 0) -> list[Event]:
        """Copies of the events that a seat knows of, less the first `start` of those."""
        events, (sifted, known) = self.catch_up(), self._known.get(seat, (0, []))
        team = next(team for team in self.teams if seat in team)
        for at in range(sifted, len(events)):
            if event := as_known(events[at], events[at - 1] if at else None, seat, team, handicap):
                known.append(event)
        self._known[seat] = len(events), known
        copies: list[Event] = from_json(to_json(known[start:]))  # quicker than deepcopy
        return copies

    def write(self, kind: str, /, *values: Any) -> None:
        fields = zip(FIELDS[kind], values, strict=True)
        self.events.append({"type": kind, "day": self._day, **dict(fields)})

    def _write_logged(self) -> None:
        """Write the events that the last action caused, from the engine's log."""
        state = self.core.state()
        for entry in state.log[: state.logged]:
            self._write_log_entry(entry.type, entry.seat, entry.a, entry.b, entry.c)

    def _write_log_entry(self, kind: int, seat: int, a: int, b: int, c: int) -> None:
        """Write a log entry's event, or keep its fields if the event spans later entries too."""
        parts, write = self._parts, self.write
        match kind:
            case Log.DEAL:
                write("deal", seat)
            case Log.DAWN:
                state = self.core.state()
                self._day = state.tally.day
                if self._day == 1:
                    write("deck", [CARDS[card] for card in state.deck if card])
                write("dawn", seat)
            case Log.DRAW:
                parts["drawn"] = [CARDS[card] for card in (a, b, c) if card]
            case Log.KEEP:
                parts["kept"] = CARDS[a]
            case Log.SEARCH:
                write("search", seat, parts["drawn"], parts["kept"], CARDS[b], seat_or_null(a))
            case Log.FORECAST:
                write("forecast", seat, a)
            case Log.GIVE:
                write("give", seat, a, CARDS[b])
            case Log.SHOOT | Log.APPLY | Log.HAUNT | Log.EATEN:
                write(Log(kind).word, seat, ROOMS[a])
            case Log.CLAIM:
                write("claim", seat, a, bool(b))
            case Log.PLEDGE:
                write("pledge", seat, a)
            case Log.OFFER:
                parts["speaker"], parts["terms"] = seat, Terms(b).word
            case Log.ANSWER:
                write("offer", parts["speaker"], seat, a, parts["terms"], bool(b))
            case Log.BLOCK:
                write("block", ROOMS[a], seat_or_null(seat))
            case Log.BALLOT:
                ballot = {"seat": seat, "choice": seat_or_null(a), "votes": b}
                parts.setdefault("ballots", []).append(ballot)
            case Log.CANDIDATES:
                parts["contest"] = a, _seats_in_bit_set(c)
            case Log.LOT:
                parts["lot"] = _seats_in_bit_set(c)
            case Log.VOTE:
                outcome = parts.pop("ballots"), _seats_in_bit_set(c), parts.pop("lot", [])
                write("vote", Vote(seat).word, ROOMS[a], b, *parts["contest"], *outcome)
            case Log.OCCUPANTS:
                parts.setdefault("rooms", {})[ROOMS[a]] = _seats_in_bit_set(c)
                if len(parts["rooms"]) == 3:
                    write("move", parts.pop("rooms"))
            case Log.ZOMBIES:
                parts.setdefault("zombies", {})[ROOMS[a]] = c
            case Log.HORDE:
                write("horde", a, ROOMS[b], parts.pop("zombies"))
            case Log.END if result := self.core.result():
                write("end", list(result.evacuated), list(result.scores), result.reason)
