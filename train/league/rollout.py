"""Rollouts: games that go on between updates, and the learner's decisions in them."""

from dataclasses import replace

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
from zombi_env.agents.bots.neural.own_policy import RecurrentPolicy
from zombi_env.agents.bots.neural.policy import LeaguePolicy, masked_softmax, sample
from zombi_env.agents.interface.agent import Agent, Caller, Turns
from zombi_env.agents.table.arena import Arena
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import (
    Handicap,
    as_sight,
    as_state,
    entry,
)
from zombi_env.core.games import Core
from zombi_env.rules import Rules
from zombi_env.train.league.labels import Labeller
from zombi_env.train.league.matchmaking import League, Matchmaker, at_frontends
from zombi_env.train.league.network import Network
from zombi_env.train.league.outcomes import OutcomeLog
from zombi_env.train.league.own_reward import OwnReward
from zombi_env.train.league.samples import SampleBuffer, Samples
from zombi_env.train.league.shaping import add_pledge_noise, label_actions
from zombi_env.train.league.variety import FRONTENDS, VARIANTS, add_whims
from zombi_env.train.settings.config import Config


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


class _LearnerSeats(Caller):
    """Holds the learner's seats, and keeps the turns that the arena last gave it."""

    turns: Turns | None = None

    def decide(self, turns: Turns) -> Ints:
        self.turns = turns
        return super().decide(turns)


class _PastSelf(Agent):
    """A recurrent snapshot or exploiter. Its seats' memories outlast the rollout that it plays."""

    pure = fast = True

    def __init__(self, policy: RecurrentPolicy, memories: Floats) -> None:
        self._policy, self._memories = policy, memories

    def decide(self, turns: Turns) -> Ints:
        return self._policy.choose_remembering(
            turns.sights, turns.keys, turns.games, self._memories
        )


class RolloutWorker:
    """Games of one table size. It has its own random generator, so a seed repeats under threads."""

    def __init__(self, rules: Rules, config: Config, league: League, network: Network) -> None:
        self.config, (rng,) = config, league.rng.spawn(1)
        games = config.tables.games
        self._matchmakers = [Matchmaker(config.league, league.names, rng)] * games
        frontend = Matchmaker(at_frontends(config.league), league.names, rng)
        hooked = config.guidance.reward or network.has_extra_loss  # these see a game's last state
        core = Core(rules, np.zeros(games), autoreset=not hooked, observed=False)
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
        self._learner, self._rng = _LearnerSeats(), rng
        self._memories = np.zeros((games, rules.players, network.memory_size), np.float32)
        self._labeller = Labeller(core) if network.has_extra_loss else None
        self._reward = OwnReward(spec, core) if (spec := config.guidance.reward) else None
        self._buffer = SampleBuffer(core, config.tables.steps)
        self.arena = Arena(core, [self._learner] * 3 + league.fixed)  # each rollout sets the three
        self.outcomes = OutcomeLog(self.arena, league.names)
        self._frontends = np.flatnonzero([each is frontend for each in self._matchmakers])
        self._seat(np.arange(games))

    def _seat(self, games: Ints) -> None:
        """Draw bots and handicaps for these newly dealt games."""
        sizes, self._memories[games] = self.arena.core.rules.teams, 0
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
        whose = asked, arena.core.seats[asked]
        memories = self._memories[whose]
        logits, hidden, self._memories[whose] = learner.step(tables, rest, memories)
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
        if self._reward:  # the prior guesses at a score, and knows nothing of this reward
            priors[:] = 0
        judge = learner.critic.outputs if self._reward else learner.critic.values
        blank = np.zeros((len(asked), 0), np.int32), np.zeros((len(asked), 0), np.int8)
        self._buffer.add(
            asked, tables, rest, secrets, priors, kinds, actions, drawn, taught,
            judge(secrets, hidden, priors), memories,
            *(self._labeller.begin(asked) if self._labeller else blank),
        )  # fmt: skip

    def _advance(self) -> None:
        """Take the chosen actions, pay the rewards, and seat new games for those that end."""
        core, reward = self.arena.core, self._reward
        before = core.states() if reward else core.rows
        self.arena.advance()
        rewards, ended = reward.of_step(before) if reward else core.rewards, core.done.nonzero()[0]
        self._buffer.earn(rewards)
        self.outcomes.add(rewards, ended)
        if self._labeller:
            self._labeller.watch()
        if len(ended):
            if not core.autoreset:
                core.restart(ended, self._rng.integers(2**63, size=len(ended)))
            self._seat(ended)

    def roll_out(
        self, learner: LeaguePolicy, bots: list[Agent], teacher: Agent | None
    ) -> Samples | None:
        """Play the configured steps. Return None if the learner had no choice in them."""
        arena = self.arena
        arena.bots = [self._learner] + [
            _PastSelf(bot, self._memories) if isinstance(bot, RecurrentPolicy) else bot
            for bot in bots[1:]
        ]
        for _ in range(self.config.tables.steps):
            if choices := self._learners_choices(learner):
                self._decide(learner, teacher, *choices)
            add_whims(arena.core.rows, self._frontends, arena.seating, arena.actions)
            self._advance()
        if self._labeller and (labels := self._buffer.labels) is not None:
            self._labeller.finish(labels)
        return self._buffer.take()
