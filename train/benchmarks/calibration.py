"""Whether positions are won as often as the viewer's chances say.

python train/benchmarks/calibration.py champion
"""

import itertools
import random
from typing import Any

import numpy as np

from zombi_env import cli
from zombi_env.agents.loading import load
from zombi_env.agents.table.chances import expected_scores, key_moments
from zombi_env.arrays import Floats
from zombi_env.commands.flags import Seed
from zombi_env.game import Game
from zombi_env.train.benchmarks import print_table

EDGES = 0, 0.2, 0.4, 0.6, 0.8, 1.01


def forecasts(bot: str, games: int, moments: int, seed: int) -> tuple[Floats, Floats]:
    """Return each team's chance at random moments of the bot's games, and its final score."""
    rng, player, given, won = random.Random(seed), load(bot, seed), list[Any](), list[Any]()
    for number in range(seed, seed + games):
        game = Game(seed=number)
        while (seat := game.seat) is not None:
            game.play(player.act(game.view(seat)))
        open_ones = [each for each in key_moments(game.record(), None) if not each.games[0].result]
        for moment in rng.choices(open_ones, k=moments):
            given += expected_scores(moment, None)
            won += game.result.scores if game.result else ()
    return np.array(given), np.array(won)


def calibration(bots: list[str], games: int = 500, moments: int = 3, seed: Seed = 1) -> None:
    """Print a Markdown table: for each band of chances, the mean given and the mean won."""
    bands = list(itertools.pairwise(EDGES))

    def row(bot: str) -> list[str]:
        given, won = forecasts(bot, games, moments, seed)
        each_band = [(low <= given) & (given < high) for low, high in bands]
        return [f"`{bot}`", *(f"{given[b].mean():.0%}, {won[b].mean():.0%}" for b in each_band)]

    header = ["games among", *(f"{low:.0%} to {min(high, 1):.0%}" for low, high in bands)]
    print_table(header, map(row, bots))


if __name__ == "__main__":
    cli.run(calibration)
