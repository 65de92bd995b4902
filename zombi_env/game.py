"""A single game that is played move by move, and its record. Each can produce the other."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Annotated, Any, Self

from pydantic import Field, TypeAdapter, ValidationError

from zombi_env.compiled import NONE, Step
from zombi_env.core.games import Core, GameHistory
from zombi_env.core.result import Result
from zombi_env.engine.codes import Phase
from zombi_env.errors import IllegalMoveError, RecordError, RulesError, ZombiError, explain
from zombi_env.move import Move, find_move, read_move, to_actions
from zombi_env.records.events import Event, read_words
from zombi_env.records.file import RecordFile
from zombi_env.records.scribe import Scribe
from zombi_env.rules import Rules, check_seat, make_rules, make_seed
from zombi_env.views.from_sight import view_of
from zombi_env.views.parts import Name
from zombi_env.views.resample import resample
from zombi_env.views.to_sight import legal_moves
from zombi_env.views.view import View, notebook_picture

_NAMES: TypeAdapter[list[str]] = TypeAdapter(Annotated[list[Name], Field(max_length=16)])


class Game:
    """One game, including its hidden information. Give a bot `view(seat)`, never the game.

    Args:
        seed: Decides the teams, the decks and all other chance. By default it is random.
        names: The players' names, by seat.
        rules, **options: A `Rules`, or its fields as keywords. A bad one raises RulesError.
    """

    _scribe: Scribe | None = None  # until events are asked for
    _listed: tuple[int, list[Move]] = (NONE, [])  # the latest legal moves, and the core's changes

    def __init__(
        self,
        *,
        seed: int | None = None,
        names: Sequence[str] | None = None,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        rules = make_rules(rules, **options)
        self.core = Core(rules, [make_seed(seed)], remember=True)  # private to the project
        try:
            self._names = None if names is None else _NAMES.validate_python(names)
        except ValidationError as error:
            raise RulesError(f"names: {explain(error)}") from None
        if self._names is not None and len(self._names) != self.rules.players:
            raise RulesError(f"names needs {self.rules.players} entries, not {len(self._names)}")

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> Self:
        """Return a game that matches `view`, with hidden information sampled from `seed`.

        This is determinization, for search. A view that the rules cannot give raises ZombiError.
        """
        if not isinstance(view, View):
            raise ZombiError(f"from_view needs a View, not a {type(view).__name__}")
        try:  # model_copy skips the checks, and compiled code relies on them
            view = View.model_validate(view.model_dump(exclude={"legal_moves"}, warnings=False))
        except ValidationError as error:
            raise ZombiError(f"no game gives this view: {explain(error)}") from None
        game = cls.__new__(cls)
        game.core = resample(view, [make_seed(seed)])
        names = [player.name or f"Seat {seat}" for seat, player in enumerate(view.players)]
        game._names = names if any(player.name for player in view.players) else None
        return game

    @property
    def rules(self) -> Rules:
        """The game's options, with the defaults filled in."""
        return self.core.rules

    @property
    def seed(self) -> int:
        """The game's seed. It gives away both decks, so do not show it to a player."""
        return self.core.state().seed

    @property
    def teams(self) -> list[list[int]]:
        """The seats of each team, such as `[[0, 3, 4], [1, 2, 5]]`."""
        return self.core.rosters()

    @property
    def seat(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""
        seat = self.core.seat()
        return None if seat == NONE else seat

    @property
    def result(self) -> Result | None:
        """How the game ended, or None while it is running."""
        return self.core.result()

    def view(self, seat: int) -> View:
        """Return what `seat` knows now. It lists legal moves only on that seat's turn."""
        view = view_of(self.core, 0, check_seat(seat, self.rules), self._names)
        if view.legal_moves:
            self._listed = self.core.changes, view.legal_moves[:]
        return view

    def events(self, seat: int, start: int = 0) -> list[Event]:
        """Return the events that `seat` has observed, as dicts, skipping the first `start`.

        The list only grows, so pass the number already read as `start` to get only new events.
        """
        self._scribe = self._scribe or Scribe(self._history())
        return self._scribe.known_to(check_seat(seat, self.rules), start)

    def play(self, move: Move | Mapping[str, Any], say: str | None = None) -> None:
        """Make a move for the current seat. On an IllegalMoveError the game is unchanged.

        Args:
            move: One of the view's `legal_moves`, or its fields as a dict.
            say: Up to 280 characters of speech, with a claim, whisper, talk or answer move.
        """
        seat, state = self.seat, self.core.state()
        if seat is None:
            raise IllegalMoveError("the game is over, so no move is legal")
        if state.draft.step != Step.FIRST:
            raise IllegalMoveError(f"seat {seat} has begun a move; finish it with actions")
        move = read_move(move)
        changes, legal = self._listed
        if changes != self.core.changes:
            legal = legal_moves(self.core.look(0, seat)[0])
        if not find_move(move, legal):
            plain = sorted(legal, key=lambda each: each.type == "offer")[:24]
            rest = f" and {len(legal) - 24} more in view.legal_moves" if len(legal) > 24 else ""
            raise IllegalMoveError(
                f"'{move}' is illegal for seat {seat} now. "
                f"Legal moves: {'; '.join(map(str, plain))}{rest}"
            )
        words = "" if say is None else read_words(say, Phase(state.board.table.phase).word)
        for action in to_actions(move, seat, self.rules.players, state.board.seats[seat].cards > 0):
            self.core.take(action)
        if words and (history := self.core.histories.get(0)):
            history.words[len(history.actions)] = words

    def copy(self) -> Self:
        """Return an independent copy, in which future chance events are the same too."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.core, twin._scribe = copy.deepcopy(self.core), None
        return twin

    __copy__ = copy

    def _repr_png_(self) -> bytes | None:
        return notebook_picture(self)

    def record(self) -> "Record":
        """Return the record of the game so far, including all hidden information."""
        return Record.of(self._history(), self._names)

    def _history(self) -> GameHistory:
        if not self.core.histories:
            raise RecordError("a game made by from_view has no past, so it has no record")
        return self.core.histories[0]


class Record(RecordFile):
    """A game's full log: a `header` with its rules and seed, and `events`, a list of dicts."""

    def replay(self, until: int | None = None) -> Game:
        """Replay the moves and return the game. Raise RecordError if any event differs.

        With `until`, only the moves in `events[:until]` are played, with their consequences.
        """
        header, events = self.header, self.events
        if until is not None and not (
            isinstance(until, Integral) and until in range(len(events) + 1)
        ):
            raise RecordError(f"until must be from 0 to {len(events)}, not {until!r:.40}")
        game = Game(seed=header.seed, names=header.names, rules=header.rules)
        if game.teams != header.teams:
            raise RecordError(f"seed {header.seed} gives teams {game.teams}, not {header.teams}")
        scribe = Scribe(history := game.core.histories[0])
        for index, event in enumerate(events[:until]):
            where = f"event {index + 1} ({event['type']}, day {event['day']})"
            if index == len(scribe.events):
                if event["type"] != "act":
                    raise RecordError(f"{where}: the engine has no such event here")
                said = [e["text"] for e in events[index + 1 : index + 2] if e["type"] == "say"]
                try:
                    game.play(event["move"], "..." if said else None)
                except IllegalMoveError as error:
                    raise RecordError(f"{where}: {error}") from None
                if said:  # as they were written, since `play` would tidy their white space
                    history.words[len(history.actions)] = said[0]
                scribe.catch_up()[index]["move"] = event["move"]  # which may spell out its blanks
            for field, value in scribe.events[index].items():
                if event.get(field) != value:
                    found = event.get(field)
                    raise RecordError(f"{where}: {field} is {found!r}; the engine has {value!r}")
        if until is None and (missing := scribe.events[len(events) :]):
            raise RecordError(
                f"the record is cut short: its next event must be {missing[0]['type']!r}"
            )
        return game
