"""Line-ups: a different bot on each team, and in each seat of a team."""

import os
from collections.abc import Sequence

import numpy as np

from zombi_env.arrays import Ints
from zombi_env.errors import BotError


def _whole(text: str) -> bool:
    """Whether it is one bot, whatever marks it holds."""
    return os.path.isfile(text.strip().split("@", 1)[-1])  # noqa: PTH113


def read_line_up(text: str) -> list[list[str]]:
    """Teams apart by commas, and a team's seats by plus signs, as in "a+b+b,c"."""
    teams = [text] if _whole(text) else text.split(",")
    seats = [[team] if _whole(team) or "://" in team else team.split("+") for team in teams]
    names = [[name.strip() for name in team] for team in seats]
    if not all(map(all, names)):
        raise BotError(f"a bot's name is missing in {text!r:.80}")
    return names


def seat_line_up(line_up: Sequence[Sequence[int]], teams: Ints) -> Ints:
    """Each seat's bot, given each seat's team in each game. Both kinds of list start again."""
    largest = np.bincount(teams[0]).max()
    if (longest := max(map(len, line_up))) > largest:
        raise BotError(f"a team has at most {largest} seats, and the line-up gives one {longest}")
    earlier = np.tril(teams[:, :, None] == teams[:, None, :], -1).sum(2)
    table = np.array([np.resize(team, 4) for team in line_up])
    seating: Ints = table[teams % len(line_up), earlier]
    return seating
