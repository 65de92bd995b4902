"""Games and saves for the page's tests."""

import random

from zombi_env import Game

NAMES = [f"P{seat}" for seat in range(16)]


def wander(game, seed=0):
    """Play at random, each kind of move alike. Gives each view before it is answered."""
    rng = random.Random(seed)
    while game.seat is not None:
        view = game.view(game.seat)
        yield view
        kind = rng.choice(sorted({move.type for move in view.legal_moves}))
        game.play(rng.choice([move for move in view.legal_moves if move.type == kind]))


def new_game(seed=0, players=6, **options):
    return Game(seed=seed, names=NAMES[:players], players=players, **options)


def finished(seed=0, **options):
    game = new_game(seed, **options)
    for _ in wander(game, seed):
        pass
    return game


def save_of(game, seat=0, bot="random"):
    return {
        "format": "zombi-save",
        "version": 1,
        "rules": game.rules.model_dump(mode="json"),
        "seed": game.seed,
        "names": game._names,
        "seat": seat,
        "bot": bot,
        "actions": list(game.core.histories[0].actions),
    }
