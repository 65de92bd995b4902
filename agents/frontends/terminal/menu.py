"""A view's legal moves as a few short questions, since a table of 16 has hundreds of offers."""

from zombi_env.move import Move
from zombi_env.render.moves import Wording
from zombi_env.views.view import View

Menu = dict[str, "Menu | Move"]


def _submenu(paths: list[tuple[list[str], Move]], wording: Wording, depth: int) -> Menu:
    """Build the menu for step `depth`, from each move and the labels of its steps."""
    forks: dict[str, list[tuple[list[str], Move]]] = {}
    for steps, move in paths:
        forks.setdefault(steps[depth], []).append((steps, move))
    if len(forks) == 1 < len(paths):  # no choice at this step, so it joins the next
        paths = [
            ([*s[:depth], ". ".join(s[depth : depth + 2]), *s[depth + 2 :]], m) for s, m in paths
        ]
        return _submenu(paths, wording, depth)
    menu: Menu = {}
    for label, rest in forks.items():
        if len(rest) > 1:
            menu[label] = _submenu(rest, wording, depth + 1)
        else:  # nothing is left to ask, so say at once all that this choice does
            steps, move = rest[0]
            menu[". ".join(steps[depth:]) if depth else wording.order(move)] = move
    return menu


def make_menu(view: View) -> Menu:
    """Each entry is a move, or a further menu. Every legal move is in it once."""
    wording = Wording(view)
    return _submenu([(wording.steps(move), move) for move in view.legal_moves], wording, 0)
