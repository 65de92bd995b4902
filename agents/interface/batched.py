"""A user's bot that has `act_batch(observations, masks)`."""

import contextlib
import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.bot import is_ours
from zombi_env.agents.interface.guard import Fault, FaultError, guarding
from zombi_env.agents.interface.player import Player
from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.core.inputs import read_actions
from zombi_env.errors import BotError, IllegalMoveError
from zombi_env.move import Move
from zombi_env.views.conversions import actions_to_move, to_observation
from zombi_env.views.view import View

CONTEXT = ("games", "seats", "new")  # what `act_batch` is told besides, if it names them


class Batched:
    """Asks such a bot about sights or a view, and checks its answers."""

    def __init__(self, bot: Any) -> None:
        self.bot, self.name = bot, type(bot).__name__
        self._met: set[int] = set()  # the seats that `act` has been asked for
        self.context: list[str] = []
        with contextlib.suppress(ValueError):  # compiled code may show no signature
            taken = inspect.signature(bot.act_batch).parameters
            self.context = [name for name in CONTEXT if name in taken]

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "bot"), name)

    def choose(
        self, observations: Bytes, masks: Bytes, *context: NDArray[Any]
    ) -> tuple[Ints, Flags]:
        """An action for each row, and whether it is legal. `context` is in CONTEXT's order."""
        told = {name: context[CONTEXT.index(name)].copy() for name in self.context}
        with guarding(self.bot):
            given = self.bot.act_batch(observations, masks.copy(), **told)
        try:
            actions = read_actions(given, len(masks))
        except IllegalMoveError as error:
            raise FaultError(self.name, Fault.ILLEGAL, f"gave a wrong batch: {error}") from None
        known = (actions >= 0) & (actions < masks.shape[1])
        return actions, known & (masks[np.arange(len(masks)), actions * known] != 0)

    def refusal(self, action: int, mask: Bytes) -> FaultError:
        detail = f"gave action {action}, where its mask allows {np.flatnonzero(mask).tolist()}"
        return FaultError(self.name, Fault.ILLEGAL, detail)

    def ask_one(self, observation: Bytes, mask: Bytes, seat: int) -> int:
        """A legal action in the one game that this object is taken to play."""
        context = np.array([0]), np.array([seat]), np.array([seat not in self._met])
        self._met.add(seat)
        actions, legal = self.choose(observation[None].copy(), mask[None], *context)
        if not legal[0]:
            raise self.refusal(actions.item(), mask)
        return actions.item()

    def act(self, view: View) -> Move:
        """One of `view.legal_moves`, asked for action by action."""
        if not view.legal_moves:
            raise BotError(f"seat {view.seat} has no legal move: it is not its turn")
        begun: list[int] = []
        while (move := actions_to_move(begun, view)) is None:
            begun.append(self.ask_one(*to_observation(view, begun), view.seat))
        return move


def as_batched(bot: object) -> Batched | None:
    """None unless it is a user's own, and no subclass has put an `act` over its `act_batch`."""
    if isinstance(bot, Batched):
        return bot
    if is_ours(bot) or isinstance(bot, Player) or not callable(getattr(bot, "act_batch", None)):
        return None
    for owner in (bot, *type(bot).__mro__):
        if names := getattr(owner, "__dict__", {}).keys() & {"act", "act_batch"}:
            return Batched(bot) if "act_batch" in names else None
    return Batched(bot)
