"""A bot that looks ahead with `Game.from_view` and `Game.copy`, and sees only its own view.

python examples/rollout_search.py [WORLDS]
"""

import random
import sys

from zombi_env import Game, Move, View
from zombi_env.agents import load


class LookAhead:
    """Picks its room by playing each choice out. It leaves all other moves to `bloc`."""

    def __init__(self, seed: int | None = None, worlds: int = 3) -> None:
        self.rng, self.worlds, self.script = random.Random(seed), worlds, load("bloc")

    def act(self, view: View) -> Move:
        if view.legal_moves[0].type != "apply":
            return self.script.act(view)
        # Each world redraws what this seat cannot know. Every move is tried in the same worlds.
        worlds = [Game.from_view(view, seed=self.rng.getrandbits(63)) for _ in range(self.worlds)]
        return max(view.legal_moves, key=lambda move: sum(self.score(w, move) for w in worlds))

    def score(self, world: Game, move: Move) -> float:
        game, seat = world.copy(), world.seat
        game.play(move)
        while game.result is None:
            game.play(self.script.act(game.view(game.seat)))
        return game.result.rewards[seat]


def main(worlds: int = 3) -> Game:
    game = Game(players=6, talk="none", max_days=3, seed=0)
    bots = [LookAhead(seed=0, worlds=worlds)] + [load("bloc")] * 5
    while game.result is None:
        game.play(bots[game.seat].act(game.view(game.seat)))
    print(f"Seat 0's team scored {game.result.rewards[0]:.2f}")
    return game


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
