"""The bots that an operator offers. A client can name these and nothing else."""

import functools
import re
from collections.abc import Callable, Iterable

from zombi_env.agents.bots.search.policy_search import ChampionSearch
from zombi_env.agents.bots.search.race import Search
from zombi_env.agents.bots.shipped import FIRST_LEVELS, LEVELS, NAMES, SCRIPTS
from zombi_env.agents.interface.bot import Bot, is_ours
from zombi_env.agents.interface.player import Player
from zombi_env.agents.loading import load
from zombi_env.errors import BotError, suggest
from zombi_env.game import Game
from zombi_env.views.checks import FieldError, require
from zombi_env.views.parts import MAX_NAME


def _shipped() -> list[str]:
    """The trained levels from the strongest down, then the scripts."""
    return [*reversed(LEVELS), *SCRIPTS]


def _named(entry: str) -> tuple[str, str]:
    if entry.strip().lower() in NAMES:
        return entry.strip().lower(), entry
    if named := re.fullmatch(rf"\s*([\w-]{{1,{MAX_NAME}}})\s*=(.+)", entry):
        return named[1].lower(), named[2]
    load(entry)  # says what is wrong with a misspelt name
    raise BotError(f"give {entry!r:.80} a name for clients to use, as in mine={entry:.80}")


class Offer:
    """Loads each shipped name or NAME=BOT, and has ours move once so no client waits for that."""

    def __init__(self, entries: Iterable[str] | None, budget: int) -> None:
        self.makers: dict[str, Callable[[int | None], Bot]] = {}
        self.first_levels: dict[str, Callable[[int | None], Bot]] = {}  # for the page's old saves
        self.quick: set[str] = set()
        self._budget = budget
        game = Game(seed=0)
        view = game.view(game.seat or 0)
        for name, spec in map(_named, _shipped() if entries is None else entries):
            if name in self.makers:
                raise BotError(f"the name {name!r} is offered twice")
            bot = load(spec)
            if isinstance(bot, Player):
                raise BotError(
                    f"{spec.strip()} is a Player, which follows one whole game. The service keeps "
                    "nothing between requests, so it cannot seat one: use zombi play or eval"
                )
            if is_ours(bot):
                bot.probabilities(view)
            if first := FIRST_LEVELS.get(spec.strip().lower()):
                self.first_levels[name] = functools.partial(load, first)
            if type(bot) is Search:
                self.makers[name] = Search(rollouts=budget).seeded
            elif is_ours(bot):
                self.makers[name] = bot.seeded
                if type(bot) is not ChampionSearch:
                    self.quick.add(name)
            else:  # made anew each time, so that no request can affect the next
                self.makers[name] = functools.partial(load, spec)
        if not self.makers:
            raise BotError("offer at least one bot")

    def choose(self, bot: str | None, budget: int | None) -> str:
        """The name that a request means, if the operator allows what it asks."""
        name = next(iter(self.makers)) if bot is None else bot.strip().lower()
        if name not in self.makers:
            raise FieldError("bot", f"{bot!r} is not offered. {suggest(name, self.makers)}")
        require((budget or 0) <= self._budget, "budget", f"is over the limit of {self._budget:,}")
        return name

    def make(self, name: str, seed: int | None, budget: int | None) -> Bot:
        bot = self.makers[name](seed)
        return Search(seed, rollouts=budget) if budget and type(bot) is Search else bot
