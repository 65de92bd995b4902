"""What a bot is, and how one that reads sights also answers a view."""

import abc
import copy
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.engine.codes import MAX_PLAYERS, Action
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.sights import draft_action, read_sights
from zombi_env.engine.state import BOARD_BYTES, action_count, as_sight
from zombi_env.errors import BotError
from zombi_env.layout import check_observations
from zombi_env.move import Move, to_actions
from zombi_env.rules import make_seed
from zombi_env.view import View
from zombi_env.view_to_sight import to_sight

Floats = NDArray[np.float32]
ACTIONS = action_count(MAX_PLAYERS)
_TRIALS = np.random.default_rng(0).integers(2**63, size=64)


@runtime_checkable
class Bot(Protocol):
    """All that a bot must have."""

    def act(self, view: View) -> Move: ...


def _paths(view: View) -> list[tuple[int, ...]]:
    """The actions of each legal move."""
    if not view.legal_moves:
        raise BotError(f"seat {view.seat} has no legal move: it is not its turn")
    asked = view.seat, len(view.players), view.hand.weapons + view.hand.ammo > 0
    return [to_actions(move, *asked) for move in view.legal_moves]


def _after(sight: Bytes, begun: tuple[int, ...], options: set[int]) -> Bytes:
    """The sight part-way through a move. The view's own moves decide what is legal."""
    row = sight.copy()
    for action in begun:
        draft_action(row, action)
    as_sight(row).legal = sum(1 << action for action in options)
    return row


class BatchBot(abc.ABC):
    """A bot of ours. It decides on an array of sights, so one code serves a view and a batch."""

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(make_seed(seed))

    def seeded(self, seed: int | None) -> Self:
        """This bot as if just loaded with that seed. The two share their weights."""
        twin = copy.copy(self)
        BatchBot.__init__(twin, seed)
        return twin

    @abc.abstractmethod
    def _choose(self, sights: Bytes, luck: Ints) -> Ints:
        """A legal action for each sight of one table size. Its luck is its only chance."""

    def _chances(self, sights: Bytes) -> Floats:
        """Each action's chance in each sight, ACTIONS wide. Here it is estimated by trial."""
        actions = self._choose(sights.repeat(len(_TRIALS), 0), np.tile(_TRIALS, len(sights)))
        picked = actions.reshape(len(sights), -1, 1) == np.arange(ACTIONS)
        return np.asarray(picked.mean(1), np.float32)

    def act(self, view: View) -> Move:
        sight, left = to_sight(view), list(enumerate(_paths(view)))
        depth = 0
        while len(left) > 1 and all(len(path) > depth for _, path in left):
            row = _after(sight, left[0][1][:depth], {path[depth] for _, path in left})
            action = self._choose(row[None], self._rng.integers(2**63, size=1)).item()
            left = [(index, path) for index, path in left if path[depth] == action]
            depth += 1
        return view.legal_moves[left[0][0]]

    def probabilities(self, view: View) -> list[float]:
        """The chance of each of `view.legal_moves`."""
        sight, paths = to_sight(view), _paths(view)
        forks: dict[tuple[int, ...], set[int]] = {}
        for path in paths:
            for depth, action in enumerate(path):
                forks.setdefault(path[:depth], set()).add(action)
        rows = np.stack([_after(sight, begun, options) for begun, options in forks.items()])
        reach: dict[tuple[int, ...], float] = {(): 1.0}
        for (begun, options), chances in zip(forks.items(), self._chances(rows), strict=True):
            for action in options:
                reach[(*begun, action)] = reach[begun] * chances.item(action)
        return [reach[path] for path in paths]

    def act_batch(self, observations: ArrayLike, masks: ArrayLike) -> Ints:
        """An action for each row of a `Batch`'s arrays. A row with no legal action gets 0."""
        observations, masks = check_observations(observations, masks)
        asked = masks.any(1)
        actions = np.full(len(masks), Action.PASS, np.int64)
        if count := int(asked.sum()):
            sights = np.zeros((count, BOARD_BYTES), np.int8)
            read_sights(observations[asked], masks[asked], np.zeros(count, np.int64), sights)
            actions[asked] = self._choose(sights, self._rng.integers(2**63, size=count))
        return actions
