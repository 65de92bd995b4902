"""Choosing the bots and handicaps of each training game."""

from collections.abc import Callable

import numpy as np

from zombi_env.agents.bots.neural.critic_features import DEFECTOR
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.table.arena import PLACES
from zombi_env.agents.table.line_up import load_for
from zombi_env.arrays import Ints
from zombi_env.compiled import SCRAMBLED, UNTOLD, Handicap
from zombi_env.errors import BotError
from zombi_env.train.settings.config import EXPLOITER, SELF, SNAPSHOT, Config, LeagueSettings

SELVES = SELF, SNAPSHOT, EXPLOITER
LEARNER = 0


class League:
    """The learner, one snapshot, one exploiter and the fixed bots, numbered in that order."""

    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        self.settings, self.rng = config.league, rng
        names = [*SELVES, *self.settings.opponents]
        names += (
            self.settings.teammates if self.settings.strangers or config.tables.frontends else ()
        )
        self.names = list(dict.fromkeys(names))
        tables = config.table_rules()
        others = self.names[len(SELVES) :]
        self.fixed = [load_for(name, tables, int(rng.integers(2**63))) for name in others]
        for name, bot in zip(others, self.fixed, strict=True):
            if self.settings.scrambled and not bot.pure:
                raise BotError(f"league.scrambled needs built-in bots or policies, not {name}")
        self.history: dict[str, list[Weights]] = {SNAPSHOT: [], EXPLOITER: []}

    def admit(self, kind: str, weights: Weights, number: int) -> None:
        """Add the `number`th snapshot or exploiter. A run made longer drops every other old one."""
        kept = self.history[kind]
        if len(kept) >= (self.settings.snapshots if kind == SNAPSHOT else self.settings.exploiters):
            del kept[number % len(kept)]
        kept.append(weights)

    def line_up(self, learner: Agent, make: Callable[[Weights], Agent]) -> list[Agent]:
        """Return the bots for one rollout, with one snapshot and one exploiter from the history.

        One of each keeps their batches large. Later ones are drawn more often.
        """
        past = [
            make(kept[int(len(kept) * self.rng.power(2))]) if kept else learner
            for kept in self.history.values()
        ]
        return [learner, *past, *self.fixed]


def at_frontends(settings: LeagueSettings) -> LeagueSettings:
    """The league of `tables.frontends` games: more strangers, and views that often lack parts."""
    people = {"opponents": settings.teammates, "defectors": 0, "strangers": 0.8}
    return settings.model_copy(update=people | {"field_dropout": 0.2})


class Matchmaker:
    """Draws each new game's bots, as places in `names`, and their handicaps."""

    def __init__(
        self, settings: LeagueSettings, names: list[str], rng: np.random.Generator
    ) -> None:
        self.settings, self.names, self.rng = settings, names, rng
        self._opponents, self._teammates = (
            np.cumsum([pool.get(name, 0) for name in names])
            for pool in (settings.opponents, settings.teammates)
        )

    def _draw_bot(self, cumulative: Ints) -> int:
        """Draw a place in `names`, given the running sum of their weights."""
        return int(cumulative.searchsorted(self.rng.random() * cumulative[-1], "right"))

    def _draw_handicap(self) -> int:
        """Draw whether one of the learner's teams is muted, and which parts its views lack."""
        muted, forgets, hidden, bare, parts = self.rng.random(5).tolist()
        handicap = int(Handicap.MUTE) if muted < self.settings.mute else 0
        handicap |= Handicap.FORGETFUL if forgets < self.settings.forgetful else 0
        if hidden < self.settings.field_dropout:
            handicap |= Handicap.BARE if bare < 0.65 else int(parts * Handicap.BARE)
            handicap |= UNTOLD if bare < 0.45 else 0
        return handicap

    def _draw_teams(self, count: int, home: int) -> list[int]:
        """Draw a bot for each of `count` teams. The learner plays the team numbered `home`."""
        if self.rng.random() < self.settings.mixed:
            bots = [self._draw_bot(self._opponents) for _ in range(count)]
        elif self.names[bot := self._draw_bot(self._opponents)] == EXPLOITER:
            bots = [LEARNER] * count  # it was trained as one team among the learner's
            bots[home - 1] = bot
        else:
            bots = [bot] * count
        bots[home] = LEARNER
        return bots

    def _bring_strangers(self, line_up: Ints, home: int, size: int) -> None:
        """Give teammate bots all but one or two seats of the learner's team, or of the table."""
        rng = self.rng
        draws = rng.random(line_up.shape if rng.random() < self.settings.mixed else (1, 1))
        strangers = self._teammates.searchsorted(draws * self._teammates[-1], "right")
        kept = rng.permutation(size)[: 1 if rng.random() < 0.8 else 2]
        line_up[home] = strangers[0]
        if rng.random() < 0.6:
            line_up[:] = strangers
        line_up[home, kept] = LEARNER

    def draw(self, sizes: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Draw a new game's bots and handicaps, each teams x PLACES, as `Arena.seat` takes them."""
        rng, settings, count = self.rng, self.settings, len(sizes)
        home = int(rng.integers(count))
        defector = rng.random() < settings.defectors
        bots = [LEARNER] * count if defector else self._draw_teams(count, home)
        line_up = np.array([[bot] * PLACES for bot in bots])
        of_learners = [self._draw_handicap() for _ in range(count)]
        if defector:
            of_learners[home - 1] |= DEFECTOR
        elif rng.random() < settings.strangers:
            self._bring_strangers(line_up, home, sizes[home])
        handicaps = np.array(of_learners)[:, None] * (line_up == LEARNER)
        if not defector and rng.random() < settings.silent:
            handicaps[np.arange(count) != home] |= Handicap.MUTE
        if always := Handicap.MUTE * (settings.mute == 1) | SCRAMBLED * settings.scrambled:
            handicaps[line_up < len(SELVES)] |= always
        return line_up, handicaps
