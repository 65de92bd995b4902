"""A view, a move or a whole game in plain English, for a person or a language model."""

from collections.abc import Iterator
from itertools import groupby

from zombi_env.game import Game
from zombi_env.move import Move
from zombi_env.render.moves import Wording
from zombi_env.render.scene import Scene
from zombi_env.render.situation import cards, house, past, question, teams, today
from zombi_env.render.words import TEAMS, options, scores
from zombi_env.views.view import View

__all__ = ["describe", "describe_game", "describe_move"]
WIDTH = 100
OFFERS = (
    "Offers. Each makes that pledge, and asks one voter to vote the same way: as a request, "
    "in return for one ammo or a weapon, or for a truce until morning."
)


def describe_move(move: Move, view: View) -> str:
    """Return one of the view's legal moves in English, such as "Apply for the attic"."""
    return Wording(view).order(move)


def _pack_into_lines(cells: list[str]) -> Iterator[str]:
    """Join the cells with semicolons into indented lines of at most WIDTH, splitting no cell."""
    line = ""
    for cell in cells:
        if line and len(line) + len(cell) > WIDTH - len("; ;"):
            yield line + ";"
            line = ""
        line += f"; {cell}" if line else f"    {cell}"
    if line:
        yield line


def _list_moves(view: View) -> Iterator[str]:
    """Yield the numbered legal moves, a line each. Extra votes and offers share lines."""
    if not view.legal_moves:
        return
    wording = Wording(view)
    yield "Your legal moves (answer with a number):"
    numbered = list(enumerate(view.legal_moves))
    plain = [(number, move) for number, move in numbered if move.type != "offer"]
    for _, run in groupby(plain, lambda each: each[1].choice if each[1].type == "vote" else each):
        (number, move), *dearer = run
        yield f"[{number}] {wording.order(move)}"
        yield from _pack_into_lines([f"[{n}] the same with {m.extra} ammo" for n, m in dearer])
    offers = [(number, move) for number, move in numbered if move.type == "offer"]
    if offers:
        yield OFFERS
    for choice, same in groupby(offers, lambda each: each[1].choice):
        yield f"  To vote for {wording.aim(choice)}:"
        cells = [
            f"ask {wording.cast.name(to)}: " + ", ".join(f"[{n}] {move.terms}" for n, move in run)
            for to, run in groupby(same, lambda each: each[1].to)
        ]
        yield from _pack_into_lines(cells)


def _describe_scene(scene: Scene, opening: str, ending: Iterator[str] | list[str]) -> str:
    rules = [options(scene.view.rules)] if scene.view.rules else []
    parts = [[opening, *rules], teams(scene), house(scene), cards(scene), past(scene)]
    paragraphs = ["\n".join(lines) for lines in (*parts, today(scene), question(scene), ending)]
    return "\n\n".join(filter(None, paragraphs))


def describe(view: View) -> str:
    """Return the view in English, with numbered moves. Move [n] is `view.legal_moves[n]`."""
    scene, me = Scene.from_seat(view), view.players[view.seat]
    state = "a survivor" if me.alive else "a player-zombie"
    who = f"You are {scene.cast.labels[view.seat]}, {state} of team {TEAMS[me.team]}."
    return _describe_scene(scene, f"{scene.time}. {who}", _list_moves(view))


def describe_game(game: Game) -> str:
    """Return the game's current position in English, including every seat's secrets."""
    scene, ending = Scene.from_above(game), [scores(game.result.scores)] if game.result else []
    return _describe_scene(scene, f"{scene.time}, seen from above, with all secrets.", ending)
