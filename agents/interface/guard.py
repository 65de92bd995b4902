"""Calling a user's bot. Every command does it here, so all treat its faults alike."""

import contextlib
from collections.abc import Iterator

from zombi_env.agents.interface.agent import Bot
from zombi_env.compiled import Code
from zombi_env.errors import BotError, IllegalMoveError
from zombi_env.move import Move, find_move, read_move
from zombi_env.views.view import View


class Fault(Code):
    """How a bot failed. In a match's arrays, the field's faults are negative."""

    RAISED = 1
    ILLEGAL = 2
    HUNG = 3
    CRASHED = 4
    ABANDONED = 5


class FaultError(BotError):
    """A bot's own failure. It costs a game in a tournament, and is an error anywhere else."""

    def __init__(self, bot: str, fault: Fault, detail: str) -> None:
        super().__init__(bot, fault, detail)
        self.bot, self.fault, self.detail = bot, fault, detail

    def __str__(self) -> str:
        did = "raised" if self.fault == Fault.RAISED else "moved illegally: it"
        return f"{self.bot} {did} {self.detail}"


class OutageError(BotError):
    """What a bot depends on is down or spent. It stops a run, and costs no game."""


@contextlib.contextmanager
def guarding(bot: object) -> Iterator[None]:
    """Turn whatever the bot raises into a FaultError."""
    try:
        yield
    except (KeyboardInterrupt, FaultError, OutageError):
        raise
    except BaseException as error:  # sys.exit() too
        detail = " ".join(f"{type(error).__name__}: {error!s:.200}".split())
        raise FaultError(type(bot).__name__, Fault.RAISED, detail) from error


def ask_move(bot: Bot, view: View) -> Move:
    """Call `bot.act` and check the move. The bot may return a dict, or change the view's list."""
    legal, asked = view.legal_moves[:], view.question.type if view.question else None
    with guarding(bot):
        given: object = bot.act(view)
    view.legal_moves[:] = legal
    with contextlib.suppress(IllegalMoveError):
        if move := find_move(read_move(given), legal):
            return move
    detail = f"gave {given!r:.120} to the question {asked!r}, and not one of view.legal_moves"
    raise FaultError(type(bot).__name__, Fault.ILLEGAL, " ".join(detail.split()))
