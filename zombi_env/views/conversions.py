"""Between views and moves on one side, and observations, masks and actions on the other."""

from collections.abc import Mapping, Sequence
from typing import Any

from zombi_env.arrays import Bytes
from zombi_env.core.inputs import read_action
from zombi_env.engine.codes import NONE
from zombi_env.engine.drafts import begin_move
from zombi_env.engine.state import as_sight
from zombi_env.errors import IllegalMoveError
from zombi_env.layout import observe_sights
from zombi_env.move import Move, read_move
from zombi_env.views.paths import legal_paths
from zombi_env.views.to_sight import to_sight
from zombi_env.views.view import View


def _actions_of_each_legal_move(view: View) -> list[list[int]]:
    rows = legal_paths(view).tolist() if view.legal_moves else []
    return [[action for action in row if action != NONE] for row in rows]


def to_observation(view: View, begun: Sequence[int] = ()) -> tuple[Bytes, Bytes]:
    """Encode a view as the arrays that `Batch` gives.

    Args:
        view: What the seat knows.
        begun: The actions already taken in a move that needs several.

    Returns:
        The int8 observation, shape (features,), and action mask, shape (actions,). The mask
        follows `view.legal_moves`, so it is all zero off turn.
    """
    begun = list(map(read_action, begun))
    sight, depth, paths = to_sight(view), len(begun), _actions_of_each_legal_move(view)
    onward = {path[depth] for path in paths if path[:depth] == begun and path[depth:]}
    if begun and not onward:
        raise IllegalMoveError(f"no legal move goes on after the actions {begun}")
    for action in begun:
        begin_move(sight, action)
    as_sight(sight).legal = sum(1 << action for action in onward)
    observations, masks = observe_sights(sight[None])
    return observations[0], masks[0]


def move_to_actions(move: Move | Mapping[str, Any], view: View) -> list[int]:
    """Return the one to three action numbers that make `move`, a legal move of `view`."""
    move = read_move(move)
    if move not in view.legal_moves:
        raise IllegalMoveError(f"'{move}' is not among the view's legal moves")
    return _actions_of_each_legal_move(view)[view.legal_moves.index(move)]


def actions_to_move(actions: Sequence[int], view: View) -> Move | None:
    """Return the legal move of `view` that `actions` make, or None if it needs more actions."""
    given, paths = list(map(read_action, actions)), _actions_of_each_legal_move(view)
    if given in paths:
        return view.legal_moves[paths.index(given)]
    if not any(path[: len(given)] == given for path in paths):
        raise IllegalMoveError(f"no legal move starts with the actions {given}")
    return None
