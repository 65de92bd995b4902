"""An estimate of how many requests a command will send to language models."""

import functools
import math
from collections import Counter

import numpy as np

from zombi_env.agents.bots.language.seat_file import is_seat_file, read_seat
from zombi_env.agents.interface.agent import Agent, Turns
from zombi_env.agents.interface.delegate import kind_in_sight
from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.line_up import LineUp
from zombi_env.arrays import Ints
from zombi_env.core.games import Core
from zombi_env.rules import Rules

GAMES = 30  # in which choices are counted


class _ChoiceCounter(Agent):
    """Plays as `bloc`, which makes no offers, and counts the decisions that had a choice."""

    pure = True

    def __init__(self) -> None:
        self.choices, self._bloc = Counter[str](), load("bloc")

    def decide(self, turns: Turns) -> Ints:
        self.choices.update(map(kind_in_sight, turns.sights))
        return self._bloc.decide(turns)


@functools.cache
def _choices_per_game(rules: Rules, kinds: tuple[str, ...] | None) -> float:
    Arena(Core(rules, range(GAMES)), [counter := _ChoiceCounter()]).finish()
    return sum(counter.choices[kind] for kind in kinds or counter.choices) / GAMES


def expected_requests(line_up: LineUp, rules: Rules, games: float) -> Counter[str]:
    """Return the requests that this many games will take, by seat file."""

    def each_game(spec: str) -> float:
        return _choices_per_game(rules, read_seat(spec).questions)

    seated = np.concatenate([line_up.places[team, :size] for team, size in enumerate(rules.teams)])
    return Counter({
        spec: math.ceil(games * np.mean(seated == number) * each_game(spec))
        for number, spec in enumerate(line_up.entrants)
        if isinstance(spec, str) and is_seat_file(spec)
    })  # fmt: skip
