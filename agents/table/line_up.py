"""Line-ups: which bot plays each team, and each seat of a team."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from zombi_env.agents.interface.agent import Agent, derive_seed
from zombi_env.agents.interface.names import distinct_names, name_of, unlabelled
from zombi_env.agents.loading import Entrant, class_and_file, load
from zombi_env.agents.table.arena import PLACES
from zombi_env.arrays import Ints
from zombi_env.errors import BotError, printable
from zombi_env.rules import Rules

MOST_MARKS = 32  # commas and plus signs in one file's path
_WARNED: dict[Any, Any] = {}


def training_notes(name: object, bot: Agent, tables: Iterable[Rules]) -> list[str]:
    """Return a line that says how these tables differ from the bot's training, if they do."""
    differences = dict.fromkeys(each for rules in tables for each in bot.unfamiliar(rules))
    shown = name_of(name) if isinstance(name, str | os.PathLike) else "The policy"
    return [printable(f"{shown}: {'; '.join(differences)}.")] if differences else []


def load_for(entrant: Entrant, tables: Iterable[Rules], seed: int | None = None) -> Agent:
    """Load a bot, and warn once if these tables differ from those of its training."""
    bot = load(entrant, seed)
    for note in training_notes(entrant, bot, tables):
        warnings.warn_explicit(note, UserWarning, "zombi-env", 0, registry=_WARNED)
    return bot


def _names_a_file(spec: str) -> bool:
    return os.path.isfile(class_and_file(spec.strip())[1])  # noqa: PTH113


def read_line_up(text: str) -> list[list[str]]:
    """Split "a+b+b,c" into teams at commas, and into a team's seats at plus signs.

    The path of a file that exists is never split, and an address is not split at plus signs.
    """
    pieces, teams, start = re.split("([,+])", text), [list[str]()], 0
    while start < len(pieces):
        ends = range(start + 1, min(start + 2 * MOST_MARKS + 2, len(pieces) + 1), 2)
        specs = {end: "".join(pieces[start:end]) for end in ends}
        whole = (
            end
            for end, spec in specs.items()
            if _names_a_file(unlabelled(spec)) or ("://" in spec and "," not in spec)
        )
        end = max(whole, default=start + 1)
        teams[-1].append(specs[end].strip())
        if pieces[end : end + 1] == [","]:
            teams.append([])
        start = end + 1
    if not all(map(all, teams)):
        raise BotError(f"a bot's name is missing in {text!r:.80}")
    return teams


def as_list(things: Any) -> list[Any]:
    """Return a list or tuple of bots as a list, and a single bot as a list of one."""
    listed = list(things) if isinstance(things, list | tuple) else [things]
    if not listed:
        raise BotError("a line-up or pool needs at least one bot")
    return listed


def number_entrants(listed: Sequence[Entrant]) -> tuple[list[Entrant], list[int]]:
    """Return the distinct entrants, and each listed one's index among them."""
    keys = [each if isinstance(each, str | os.PathLike) else id(each) for each in listed]
    distinct = dict(zip(keys, listed, strict=True))
    return list(distinct.values()), list(map(list(distinct).index, keys))


class LineUp(NamedTuple):
    """Distinct entrants, and `places[team, place]`, which indexes them as `Arena.seat` needs."""

    entrants: list[Entrant]
    places: Ints
    names: list[str]  # of the entrants, which have lost their labels

    @classmethod
    def of(cls, teams: Sequence[Sequence[Entrant]], count: int, rules: Rules) -> "LineUp":
        """Fill `count` teams. The list of teams, and each of seats, starts again if it runs out."""
        if len(teams) > count:
            raise BotError(f"the line-up has {len(teams)} teams, and the table room for {count}")
        if (longest := max(map(len, teams))) > max(rules.teams):
            raise BotError(
                f"a team has at most {max(rules.teams)} seats, and the line-up gives one {longest}"
            )
        cycled = (teams[team % len(teams)] for team in range(count))
        seated = [team[place % len(team)] for team in cycled for place in range(PLACES)]
        entrants, numbers = number_entrants(seated)
        places = np.reshape(numbers, (count, PLACES))
        return cls(list(map(unlabelled, entrants)), places, distinct_names(entrants))

    def load(self, seed: int, rules: Rules) -> list[Agent]:
        """Load each entrant with a seed that hides `seed`, and say if `rules` are new to it."""
        bots = [load(each, derive_seed(seed, at)) for at, each in enumerate(self.entrants)]
        for entrant, bot in zip(self.entrants, bots, strict=True):
            for note in training_notes(entrant, bot, [rules]):
                print(note, file=sys.stderr)
        return bots
