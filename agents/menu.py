"""A view's legal moves as a few short questions, since a table of 16 has hundreds of offers."""

from zombi_env.move import Move
from zombi_env.text import describe_move
from zombi_env.view import View
from zombi_env.words import CARDS, TERMS, Cast

Menu = dict[str, "Menu | Move"]


def _steps(move: Move, view: View, cast: Cast) -> list[str]:
    if move.type in ("pledge", "offer"):
        pledge = describe_move(Move(type="pledge", choice=move.choice), view)
        if move.terms is None:
            return [pledge, "Offer no deal"]
        return [
            pledge,
            f"Ask {cast.name(move.to)} to vote the same way",
            f"Offer {TERMS[move.terms]}",
        ]
    if move.type == "vote":
        vote = describe_move(Move(type="vote", choice=move.choice), view)
        return [vote, f"Spend {move.extra} ammo on extra votes" if move.extra else "Spend no ammo"]
    if move.type == "give":
        return [f"Give a card to {cast.name(move.to)}", f"Give {CARDS[str(move.card)]}"]
    return [describe_move(move, view)]


def _branch(paths: list[tuple[list[str], Move]], view: View, depth: int) -> Menu:
    forks: dict[str, list[tuple[list[str], Move]]] = {}
    for steps, move in paths:
        forks.setdefault(steps[depth], []).append((steps, move))
    if len(forks) == 1 < len(paths):  # no choice at this step, so it joins the next
        paths = [
            ([*s[:depth], ". ".join(s[depth : depth + 2]), *s[depth + 2 :]], m) for s, m in paths
        ]
        return _branch(paths, view, depth)
    menu: Menu = {}
    for label, rest in forks.items():
        if len(rest) > 1:
            menu[label] = _branch(rest, view, depth + 1)
        else:  # nothing is left to ask, so say at once all that this choice does
            steps, move = rest[0]
            menu[". ".join(steps[depth:]) if depth else describe_move(move, view)] = move
    return menu


def make_menu(view: View) -> Menu:
    """Each entry is a move, or a further menu. Every legal move is in it once."""
    cast = Cast([player.name for player in view.players], view.seat)
    return _branch([(_steps(move, view, cast), move) for move in view.legal_moves], view, 0)
