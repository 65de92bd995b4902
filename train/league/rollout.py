"""Rollouts: games that go on between updates, and the learner's decisions in them."""

from dataclasses import replace
from typing import Any

import numpy as np

from zombi_env.agents.bots.neural.critic_features import (
    CRITIC_WIDTH,
    DEFECTOR,
    as_critic_features,
    describe_secrets,
    prior_logit,
)
from zombi_env.agents.bots.neural.features import DEFECTOR_COLUMN
from zombi_env.agents.bots.neural.manners import with_manners
from zombi_env.agents.bots.neural.policy import LeaguePolicy, masked_softmax, sample
from zombi_env.agents.interface.agent import Agent, Caller, Turns
from zombi_env.agents.table.arena import Arena
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import (
    Action,
    Handicap,
    Phase,
    Purpose,
    as_sight,
    as_state,
    below,
    entry,
    mix,
)
from zombi_env.core.games import Core
from zombi_env.rules import Rules
from zombi_env.train.league.matchmaking import LEARNER, League, Matchmaker, at_frontends
from zombi_env.train.league.samples import SampleBuffer, Samples
from zombi_env.train.league.shaping import add_pledge_noise, label_actions
from zombi_env.train.settings.config import Config

# Each option's values, listed in proportion to how often a variant game has them.
VARIANTS: dict[str, list[Any]] = {
    "talk": ["public", "none", "whispers"],
    "talk_rounds": [1, 1, 1, 1, 1, 2, 2, 3],
    "ballots": ["sealed", "sealed", "open"],
    "binding": [False, False, False, True],
    "victory": ["plurality"] * 4 + ["majority"],
    "attic_deck": ["reshuffled"] * 3 + ["drawn_down"],
    "applications": ["open", "open", "sealed"],
    "revote": ["all", "all", "tied"],
    "ledger": [True] * 5 + [False],
}
# The same for the games of `tables.frontends`.
FRONTENDS: dict[str, list[Any]] = {
    "applications": ["sealed", "open"],
    "ballots": ["sealed"] * 3 + ["open"] * 2,
    "revote": ["all", "all", "tied"],
    "ledger": [True] * 3 + [False],
    "talk": ["public"] * 3 + ["none"] * 2 + ["whispers"],
    "attic_deck": ["reshuffled"] * 3 + ["drawn_down"],
}
WHIMS = 0, 0, 0, 0, 0, 10, 25, 50  # in those, another bot's seat draws one: its percentage of rooms


def training_rules(config: Config) -> list[Rules]:
    """Return rules that between them have every option's every value in the config's games."""
    shares = (VARIANTS, config.tables.variants), (FRONTENDS, config.tables.frontends)
    drawn = [options for options, share in shares if round(config.tables.games * share)]
    changes = [{name: value} for options in drawn for name in options for value in options[name]]
    tables = config.table_rules()
    return tables + [tables[0].model_copy(update=change) for change in changes]


@entry
def _describe_decisions(
    games: Bytes,
    seating: Ints,
    handicaps: Ints,
    asked: Ints,
    sights: Bytes,
    critic_features: Bytes,
    priors: Floats,
    kinds: Bytes,
) -> None:
    """Fill in the critic's inputs, and the actions' kinds, for each of the `asked` games."""
    for place, game in enumerate(asked):
        sight, secrets = as_sight(sights[place]), as_critic_features(critic_features[place])
        describe_secrets(as_state(games[game]), seating[game], handicaps[game], secrets)
        priors[place] = prior_logit(as_state(games[game]))
        label_actions(sight, handicaps[game, sight.table.me] & DEFECTOR != 0, kinds[place])


@entry
def _add_whims(games: Bytes, which: Ints, seating: Ints, actions: Ints) -> None:
    """In these games, send other bots on a whim to their seat's favourite room, or to any."""
    for index in which:
        game = as_state(games[index])
        seat = game.board.table.turn
        if game.board.table.phase == Phase.APPLY and seating[index, seat] != LEARNER:
            own = mix(mix(game.seed, Purpose.WHIM), seat)
            today = mix(mix(own, 0), game.tally.day)
            if below(today, 100) < WHIMS[below(own, len(WHIMS))]:
                source = own if below(mix(today, 0), 2) else today
                actions[index] = Action.HALL + below(mix(source, 1), 3)


class _LearnerSeats(Caller):
    """Holds the learner's seats, and keeps the turns that the arena last gave it."""

    turns: Turns | None = None

    def decide(self, turns: Turns) -> Ints:
        self.turns = turns
        return super().decide(turns)


class RolloutWorker:
    """Games of one table size. It has its own random generator, so a seed repeats under threads."""

    def __init__(self, rules: Rules, config: Config, league: League) -> None:
        self.config, (rng,) = config, league.rng.spawn(1)
        games = config.tables.games
        self._matchmakers = [Matchmaker(config.league, league.names, rng)] * games
        frontend = Matchmaker(at_frontends(config.league), league.names, rng)
        core = Core(rules, np.zeros(games), autoreset=True, observed=False)
        self._muted = np.zeros(games, np.int64)
        variants = round(games * config.tables.variants)
        frontends = round(games * config.tables.frontends)
        for game, options in enumerate(([VARIANTS] * variants + [FRONTENDS] * frontends)[:games]):
            drawn = {name: values[rng.integers(len(values))] for name, values in options.items()}
            core.set_rules(game, rules.model_copy(update=drawn))
            if options is FRONTENDS:
                self._matchmakers[game] = frontend
                if rng.random() < 0.1:  # nobody speaks, and no rule says so
                    self._muted[game] = Handicap.MUTE
        core.restart(np.arange(games), rng.integers(2**63, size=games))
        self._learner = _LearnerSeats()
        self._buffer = SampleBuffer(core, config.tables.steps)
        self.games_ended = 0  # in the last rollout
        self.arena = Arena(core, [self._learner] * 3 + league.fixed)  # each rollout sets the three
        self._frontends = np.flatnonzero([each is frontend for each in self._matchmakers])
        self._seat(np.arange(games))

    def _seat(self, games: Ints) -> None:
        """Draw bots and handicaps for these newly dealt games."""
        sizes = self.arena.core.rules.teams
        bots, handicaps = np.stack([self._matchmakers[game].draw(sizes) for game in games], 1)
        self.arena.seat(bots, handicaps | self._muted[games, None, None], games)

    def _learners_choices(self, learner: LeaguePolicy) -> tuple[Turns, Bytes, Flags] | None:
        """Choose the other bots' actions, and those of the learner that its manners force.

        Returns the learner's remaining turns with the masks of its manners, their sights with the
        game's own masks, and which of these seats are defectors. None if no turn remains.
        """
        arena, self._learner.turns = self.arena, None
        arena.ask(wait_for_all=True)
        if (turns := self._learner.turns) is None:
            return None
        asked, sights = turns.games, turns.sights
        defectors = arena.handicaps[asked, arena.core.seats[asked]] & DEFECTOR != 0
        if not learner.has_manners:
            return turns, sights, defectors
        arena.actions[asked], free, seen, narrow = with_manners(sights, defectors)
        keys = {"keys": turns.keys[free], "seat_keys": turns.seat_keys[free]}
        left = replace(turns, games=asked[free], sights=narrow, **keys)
        return (left, seen, defectors[free]) if len(free) else None

    def _decide(
        self,
        learner: LeaguePolicy,
        teacher: Agent | None,
        turns: Turns,
        seen: Bytes,
        defectors: Flags,
    ) -> None:
        """Choose the learner's actions for what `_learners_choices` left, and keep the samples."""
        arena, asked, sights = self.arena, turns.games, turns.sights
        tables, rest = learner.encode(seen)
        # One network plays both parts, so the cheat is as skilled as those it cheats.
        tables[:, DEFECTOR_COLUMN] = defectors
        logits, hidden = learner.forward(tables, rest)
        probabilities = masked_softmax(sights, logits)
        if noise := self.config.guidance.pledge_noise:
            add_pledge_noise(sights, noise, defectors, probabilities)
        arena.actions[asked] = actions = sample(probabilities, turns.keys)
        drawn = probabilities[np.arange(len(asked)), actions]
        taught = teacher.decide(turns) if teacher else actions

        secrets = np.zeros((len(asked), CRITIC_WIDTH), np.int8)
        priors = np.empty(len(asked), np.float32)
        kinds = np.zeros((len(asked), arena.core.masks.shape[1]), np.int8)
        at_table = arena.core.rows, arena.seating, arena.handicaps
        _describe_decisions(*at_table, asked, sights, secrets, priors, kinds)
        if self.config.network.critic == "own":
            secrets[:] = 0
        values = learner.critic.values(secrets, hidden, priors)
        self._buffer.add(
            asked, tables, rest, secrets, priors, kinds, actions, drawn, taught, values
        )

    def roll_out(
        self, learner: LeaguePolicy, bots: list[Agent], teacher: Agent | None
    ) -> Samples | None:
        """Play the configured steps. Return None if the learner had no choice in them."""
        arena, self.games_ended = self.arena, 0
        arena.bots = [self._learner, *bots[1:]]
        for _ in range(self.config.tables.steps):
            if choices := self._learners_choices(learner):
                self._decide(learner, teacher, *choices)
            _add_whims(arena.core.rows, self._frontends, arena.seating, arena.actions)
            arena.advance()
            if len(ended := arena.core.done.nonzero()[0]):
                self._buffer.end_games()
                self._seat(ended)
                self.games_ended += len(ended)
        return self._buffer.take()
