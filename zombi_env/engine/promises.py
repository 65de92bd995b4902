"""Which promises a ballot breaks. The ledger, stories, the page and the trainer all ask here."""

from zombi_env.arrays import Bytes
from zombi_env.engine.board import bonded, has, members, protected
from zombi_env.engine.codes import NONE, Bond
from zombi_env.engine.jit.decorators import entry, rule
from zombi_env.engine.state import Board, as_sight


@rule
def strays(board: Board, seat: int, choice: int) -> bool:
    """Whether the ballot breaks the seat's pledge, and with it each of its deals in this round."""
    pledge = board.seats[seat].pledge
    return pledge != NONE and pledge != choice


@rule
def deal_partners(board: Board, seat: int) -> int:
    return bonded(board, seat, Bond.DEAL) if board.seats[seat].committed else 0


@rule
def truces_broken(board: Board, seat: int, choice: int) -> int:
    """The partners whose truce the ballot breaks."""
    if not has(protected(board, seat), choice):
        return 0
    return bonded(board, seat, Bond.TRUCE) & members(board, board.seats[choice].team)


@entry
def judge_ballot(row: Bytes, seat: int, choice: int) -> tuple[bool, int]:
    """Return `strays` and `truces_broken` for one ballot."""
    board = as_sight(row)
    return strays(board, seat, choice), truces_broken(board, seat, choice)
