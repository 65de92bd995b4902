"""A view, a move or a whole game in plain English, for a person or a language model."""

from collections.abc import Iterator
from itertools import groupby

from zombi_env.game import Game
from zombi_env.move import Move
from zombi_env.scene import Scene
from zombi_env.situation import cards, house, past, question, teams, today
from zombi_env.view import View, Voting
from zombi_env.words import CARDS, TEAMS, TERMS, Cast, attic_card, count, options

__all__ = ["describe", "describe_game", "describe_move"]

WIDTH = 100
AIMS = {
    "search": "{} as searcher",
    "attic": "{} to get the attic",
    "basement": "{} to get a place in the basement",
    "victim": "{} to be eaten",
}
PASSES = {"window": "Do nothing more with your cards", "talk": "Say nothing"}
OFFERS = (
    "Offers. Each makes that pledge, and asks one voter to vote the same way: as a request, "
    "in return for one ammo or a weapon, or for a truce until morning."
)


def _cast(view: View) -> Cast:
    return Cast([player.name for player in view.players], view.seat)


def _aim(choice: int | None, view: View, cast: Cast) -> str:
    who = "yourself" if choice == view.seat else cast.name(choice)
    return AIMS[view.question.kind].format(who) if isinstance(view.question, Voting) else who


def _move(move: Move, view: View, cast: Cast) -> str:
    to, card = cast.name(move.to), move.card
    match move.type:
        case "pass":
            return PASSES.get(view.question.type if view.question else "", "Stay silent")
        case "keep":
            return f"Keep {CARDS[str(card)]}"
        case "give":
            return f"Give {CARDS[str(card)]} to {to}"
        case "shoot":
            return "Shoot one zombie, for one ammo"
        case "claim" | "whisper":
            told = "Tell everyone" if move.type == "claim" else "Whisper to your team"
            return f"{told} that the card sends {attic_card(int(card or 0))}"
        case "apply":
            return "Stay in the hall" if move.room == "hall" else f"Apply for the {move.room}"
        case "pledge" | "offer":
            deal = f", and ask {to} to do the same, with {TERMS[move.terms]}" if move.terms else ""
            return f"Pledge to vote for {_aim(move.choice, view, cast)}{deal}"
        case "accept" | "decline":
            return f"{move.type.capitalize()} the offer"
        case "vote":
            extra = f", spending {move.extra} ammo on {count(move.extra, 'extra vote')}"
            return f"Vote for {_aim(move.choice, view, cast)}{extra if move.extra else ''}"
        case "block":
            return f"Block {cast.name(move.choice)}"
    return f"Haunt the {move.room}" if move.room else "Stay outside"


def describe_move(move: Move, view: View) -> str:
    """One of the view's legal moves, as an order to its player."""
    return _move(move, view, _cast(view))


def _packed(cells: list[str], indent: str) -> Iterator[str]:
    line = ""
    for cell in cells:
        if line and len(line) + len(cell) > WIDTH - len("; ;"):
            yield line + ";"
            line = ""
        line += f"; {cell}" if line else indent + cell
    if line:
        yield line


def _moves(view: View, cast: Cast) -> Iterator[str]:
    """Plain moves one to a line. Extra votes and offers, which run to hundreds, are packed."""
    if not view.legal_moves:
        return
    yield "Your legal moves (answer with a number):"
    numbered = list(enumerate(view.legal_moves))
    plain = [(number, move) for number, move in numbered if move.type != "offer"]
    for _, run in groupby(plain, lambda each: each[1].choice if each[1].type == "vote" else each):
        (number, move), *dearer = run
        yield f"[{number}] {_move(move, view, cast)}"
        yield from _packed([f"[{n}] the same with {m.extra} ammo" for n, m in dearer], "    ")
    offers = [(number, move) for number, move in numbered if move.type == "offer"]
    if offers:
        yield OFFERS
    for choice, same in groupby(offers, lambda each: each[1].choice):
        yield f"  To vote for {_aim(choice, view, cast)}:"
        cells = [
            f"ask {cast.name(to)}: " + ", ".join(f"[{n}] {move.terms}" for n, move in run)
            for to, run in groupby(same, lambda each: each[1].to)
        ]
        yield from _packed(cells, "    ")


def _page(scene: Scene, opening: str, ending: Iterator[str] | list[str]) -> str:
    rules = [options(scene.view.rules)] if scene.view.rules else []
    parts = [[opening, *rules], teams(scene), house(scene), cards(scene), past(scene)]
    paragraphs = ["\n".join(lines) for lines in (*parts, today(scene), question(scene), ending)]
    return "\n\n".join(filter(None, paragraphs))


def describe(view: View) -> str:
    """What this seat knows, then its moves. Move [n] is `view.legal_moves[n]`."""
    scene, me = Scene.from_seat(view), view.players[view.seat]
    state = "a survivor" if me.alive else "a player-zombie"
    who = f"You are {scene.cast.labels[view.seat]}, {state} of team {TEAMS[me.team]}."
    return _page(scene, f"{scene.time}. {who}", _moves(view, scene.cast))


def describe_game(game: Game) -> str:
    """The game from above, with every seat's secrets."""
    scene, scores = Scene.from_above(game), game.result.scores if game.result else ()
    shares = ", ".join(f"{TEAMS[team]} {score:.2g}" for team, score in enumerate(scores))
    ending = [f"Scores: {shares}."] if shares else []
    return _page(scene, f"{scene.time}, seen from above, with all secrets.", ending)
