"""Counting what each seat is seen to do. It is public, and no rule depends on it."""

from zombi_env.engine.codes import MOST, NONE, Vote
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.state import Board


@rule
def add_one(counts: list[int], place: int) -> None:
    counts[place] = min(counts[place] + 1, MOST)


@rule
def note_applications(board: Board) -> None:
    """Count today's applications, once the doors are settled."""
    for seat in range(board.table.players):
        room, habits = board.seats[seat].applied, board.habits[seat]
        if room != NONE:
            add_one(habits.applied, room)
            habits.last_applied = room + 1


@rule
def note_ballot(board: Board, seat: int, choice: int) -> None:
    """Count a survivor's revealed ballot."""
    habits = board.habits[seat]
    add_one(habits.condemned if board.table.vote == Vote.VICTIM else habits.backed, choice)
