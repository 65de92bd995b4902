"""One game, played move by move."""

import copy
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from zombi_env.batch import Batch
from zombi_env.engine import kernels
from zombi_env.engine.codes import NONE, Room, Step
from zombi_env.engine.memory import Bytes
from zombi_env.engine.state import BOARD_BYTES, State, as_state
from zombi_env.errors import IllegalMoveError, RecordError, RulesError, ZombiError, explain
from zombi_env.move import Move, to_actions
from zombi_env.resample import resample
from zombi_env.rules import Rules, make_rules, make_seed
from zombi_env.view import Name, View
from zombi_env.view_from_sight import to_view
from zombi_env.view_to_sight import legal_moves

if TYPE_CHECKING:
    from zombi_env.record import Record

_NAMES: TypeAdapter[list[str]] = TypeAdapter(Annotated[list[Name], Field(max_length=16)])


@dataclass(frozen=True)
class Result:
    """How a game ended. `scores` are by team, and `rewards` by seat."""

    scores: tuple[float, ...]
    rewards: tuple[float, ...]
    evacuated: tuple[int, ...]
    reason: Literal["hall_empty", "day_limit"]
    days: int


class Game:
    """A game with all its secrets. Hand a bot `view(seat)`, never the game."""

    def __init__(
        self,
        *,
        seed: int | None = None,
        names: Sequence[str] | None = None,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        rules = make_rules(rules, **options)
        self._batch = Batch(seeds=[make_seed(seed)], autoreset=False, rules=rules)
        self._actions: list[int] | None = []
        try:
            self._names = None if names is None else _NAMES.validate_python(names)
        except ValidationError as error:
            raise RulesError(f"names: {explain(error)}") from None
        if self._names is not None and len(self._names) != self.rules.players:
            raise RulesError(f"names needs {self.rules.players} entries, not {len(self._names)}")

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> Self:
        """A game that gives this same view. All that the viewer cannot know is redrawn."""
        if not isinstance(view, View):
            raise ZombiError(f"from_view needs a View, not a {type(view).__name__}")
        try:  # model_copy skips the checks, and compiled code relies on them
            view = View.model_validate(view.model_dump(exclude={"legal_moves"}, warnings=False))
        except ValidationError as error:
            raise ZombiError(f"no game gives this view: {explain(error)}") from None
        game = cls.__new__(cls)
        game._batch, game._actions = resample(view, [make_seed(seed)]), None
        names = [player.name or f"Seat {seat}" for seat, player in enumerate(view.players)]
        game._names = names if any(player.name for player in view.players) else None
        return game

    @property
    def rules(self) -> Rules:
        return self._batch.rules

    @property
    def seed(self) -> int:
        return self._state.seed

    @property
    def teams(self) -> list[list[int]]:
        """Each team's seats."""
        rows = self._state.board.seats[: self.rules.players]
        return [[r.seat for r in rows if r.team == team] for team in range(len(self.rules.teams))]

    @property
    def seat(self) -> int | None:
        """Whose turn it is; None once the game is over."""
        seat: int = self._batch._status.item(kernels.SEAT)
        return None if seat == NONE else seat

    @property
    def result(self) -> Result | None:
        if self.seat is not None:
            return None
        state, row = self._state, self._batch._games[0]
        scores = tuple(kernels.team_score(row, team) for team in range(len(self.rules.teams)))
        seats = state.board.seats[: self.rules.players]
        held = any(seat.alive and seat.room == Room.HALL for seat in seats)
        return Result(
            scores=scores,
            rewards=tuple(scores[seat.team] for seat in seats),
            evacuated=tuple(seat.seat for seat in seats if seat.alive),
            reason="day_limit" if held else "hall_empty",
            days=state.tally.day,
        )

    def view(self, seat: int) -> View:
        """What this seat knows now, on its turn or off it."""
        return to_view(self._look(seat)[0], self._state.tally, self.rules, self._names)

    def play(self, move: Move | Mapping[str, Any]) -> None:
        """Make a whole move for the seat whose turn it is. An illegal one changes nothing."""
        seat, state = self.seat, self._state
        if seat is None:
            raise IllegalMoveError("the game is over, so no move is legal")
        if state.draft.step != Step.FIRST:
            raise IllegalMoveError(f"seat {seat} has begun a move; finish it with actions")
        try:
            move = move if isinstance(move, Move) else Move.model_validate(move)
        except ValidationError as error:
            raise IllegalMoveError(f"not a move: {explain(error)}") from None
        legal = legal_moves(self._look(seat)[0])
        if not any(move.type == each.type and move.__dict__ == each.__dict__ for each in legal):
            plain = sorted(legal, key=lambda each: each.type == "offer")[:24]
            rest = f" and {len(legal) - 24} more in view.legal_moves" if len(legal) > 24 else ""
            raise IllegalMoveError(
                f"'{move}' is illegal for seat {seat} now. "
                f"Legal moves: {'; '.join(map(str, plain))}{rest}"
            )
        for action in to_actions(move, seat, self.rules.players, state.board.seats[seat].cards > 0):
            self._step(action)

    def copy(self) -> Self:
        """An independent game that goes on identically, future chance included."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._batch, twin._actions = copy.deepcopy(self._batch), copy.copy(self._actions)
        return twin

    __copy__ = copy

    def record(self) -> "Record":
        """The game so far, with its secrets."""
        from zombi_env.record import Record  # a Record replays itself through a Game

        if self._actions is None:
            raise RecordError("a game made by from_view has no past, so it has no record")
        return Record._of(Game(seed=self.seed, names=self._names, rules=self.rules), self._actions)

    @property
    def _state(self) -> State:
        return as_state(self._batch._games[0])

    def _look(self, seat: int) -> tuple[Bytes, Bytes, Bytes]:
        """A seat's sight, observation and mask."""
        batch, last = self._batch, self.rules.players - 1
        if type(seat) is bool or not isinstance(seat, int | np.integer) or not 0 <= seat <= last:
            over = " (the game is over)" if seat is None else ""
            raise ZombiError(f"seat must be a number from 0 to {last}, not {seat!r:.40}{over}")
        arrays = (
            np.zeros(BOARD_BYTES, np.int8),
            batch._observations[0].copy(),
            batch._masks[0].copy(),
        )
        kernels.observe(batch._games[0], int(seat), *arrays)
        return arrays

    def _step(self, action: Any) -> None:
        """Take one action of a move."""
        batch = self._batch
        try:
            number = operator.index(action)
        except TypeError:
            number = NONE
        if number < 0 or not batch._status.item(kernels.LEGAL) >> number & 1:
            raise IllegalMoveError(batch._refusal(0, action if number == NONE else number))
        batch._status[kernels.ORDER, 0] = number
        batch._run()
        if self._actions is not None:
            self._actions.append(number)
