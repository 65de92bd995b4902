"""How a game ended."""

from dataclasses import dataclass
from typing import Literal

from zombi_env.arrays import Bytes
from zombi_env.compiled import Room, as_state
from zombi_env.engine import kernels


@dataclass(frozen=True)
class Result:
    """How a game ended.

    Attributes:
        scores: Each team's score. They add up to 1.
        rewards: Each seat's reward, which is its team's score.
        evacuated: The seats that survived.
        reason: Whether the hall was left empty or the last day was reached.
        days: How many days were played.
    """

    scores: tuple[float, ...]
    rewards: tuple[float, ...]
    evacuated: tuple[int, ...]
    reason: Literal["hall_empty", "day_limit"]
    days: int


def result_of(row: Bytes) -> Result:
    """The result of a game that is over."""
    state = as_state(row)
    table = state.board.table
    scores = tuple(kernels.team_score(row, team) for team in range(table.teams))
    seats = state.board.seats[: table.players]
    held = any(seat.alive and seat.room == Room.HALL for seat in seats)
    return Result(
        scores=scores,
        rewards=tuple(scores[seat.team] for seat in seats),
        evacuated=tuple(seat.seat for seat in seats if seat.alive),
        reason="day_limit" if held else "hall_empty",
        days=state.tally.day,
    )
