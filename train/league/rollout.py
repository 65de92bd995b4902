"""A training table: games that go on between updates, and the learner's decisions in them."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from zombi_env.agents.arena import Arena
from zombi_env.agents.bot import SightBot
from zombi_env.agents.neural.features import SEAT_WIDTH, TABLE_WIDTH
from zombi_env.agents.neural.featurize import featurize
from zombi_env.agents.neural.policy import masked_softmax, sample
from zombi_env.agents.neural.seat_policy import SeatPolicy
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import action_count, as_sight, as_state, clear_bytes, entry, has
from zombi_env.core.games import Core
from zombi_env.rules import Rules
from zombi_env.train.league.credit import LAST, OPEN
from zombi_env.train.league.critic_features import (
    CRITIC_WIDTH,
    as_critic_features,
    describe_secrets,
)
from zombi_env.train.league.matchmaking import LEARNER, League
from zombi_env.train.league.shaping import (
    DEFECTOR,
    add_pledge_noise,
    breaking,
    dissenting,
    lying,
    mark_defectors,
    withholding,
)
from zombi_env.train.settings.config import Config

# What `Samples.kinds` says of each action.
ILLEGAL, PLAIN, BREAKS, LIES, WITHHOLDS, DISSENTS = range(6)
# Each option's other values, listed in proportion to how often a variant game has them.
VARIANTS: dict[str, list[Any]] = {
    "talk": ["public", "none", "whispers"],
    "talk_rounds": [1, 1, 1, 1, 1, 2, 2, 3],
    "ballots": ["sealed", "sealed", "open"],
    "binding": [False, False, False, True],
    "victory": ["plurality"] * 4 + ["majority"],
    "attic_deck": ["reshuffled"] * 3 + ["drawn_down"],
}


@dataclass(frozen=True)
class Samples:
    """A row for each decision of the learner that had a choice."""

    tables: Bytes
    seats: Bytes
    critic_features: Bytes
    kinds: Bytes
    hidden: Floats
    actions: Ints
    probabilities: Floats
    taught: Ints
    following: Ints
    scores: Floats

    @classmethod
    def allocate(cls, count: int, players: int, hidden: int) -> Self:
        return cls(
            tables=np.zeros((count, TABLE_WIDTH), np.int8),
            seats=np.zeros((count, players, SEAT_WIDTH), np.int8),
            critic_features=np.zeros((count, CRITIC_WIDTH), np.int8),
            kinds=np.zeros((count, action_count(players)), np.int8),
            hidden=np.zeros((count, hidden), np.float32),
            actions=np.zeros(count, np.int64),
            probabilities=np.zeros(count, np.float32),
            taught=np.zeros(count, np.int64),
            following=np.full(count, OPEN, np.int64),
            scores=np.zeros(count, np.float32),
        )

    def first(self, count: int) -> Self:
        return type(self)(*(getattr(self, field.name)[:count] for field in fields(self)))


@entry
def _note_decisions(
    games: Bytes,
    seating: Ints,
    handicaps: Ints,
    asked: Ints,
    sights: Bytes,
    start: int,
    latest: Ints,
    following: Ints,
    kinds: Bytes,
    critic_features: Bytes,
) -> None:
    for place in range(len(asked)):
        game, sight, index = asked[place], as_sight(sights[place]), start + place
        if latest[game, sight.table.me] != OPEN:
            following[latest[game, sight.table.me]] = index
        latest[game, sight.table.me], following[index] = index, OPEN
        clear_bytes(critic_features[index], CRITIC_WIDTH)
        secrets = as_critic_features(critic_features[index])
        describe_secrets(as_state(games[game]), seating[game], handicaps[game], secrets)
        breaks, lies, withholds = breaking(sight), lying(sight), withholding(sight)
        dissents, defector = dissenting(sight), handicaps[game, sight.table.me] & DEFECTOR
        for action in range(kinds.shape[1]):
            kind = LIES if has(lies, action) else WITHHOLDS if has(withholds, action) else PLAIN
            kind = BREAKS if has(breaks, action) else DISSENTS if has(dissents, action) else kind
            kind = PLAIN if defector else kind
            kinds[index, action] = kind if has(sight.legal, action) else ILLEGAL


class Table:
    def __init__(self, rules: Rules, config: Config, league: League) -> None:
        self.config, self.league, rng = config, league, league.rng
        games = config.tables.games
        batch = Core(rules, np.zeros(games), autoreset=True)
        for game in range(round(games * config.tables.variants)):
            drawn = {name: values[rng.integers(len(values))] for name, values in VARIANTS.items()}
            batch.set_rules(game, rules.model_copy(update=drawn))
        batch.restart(np.arange(games), rng.integers(2**63, size=games))
        self.arena = Arena(batch, [])
        for game in range(games):
            self._seat(game)

    def _seat(self, game: int) -> None:
        arena = self.arena
        rows = arena.core.state(game).board.seats[: arena.core.rules.players]
        arena.seating[game], arena.handicaps[game] = self.league.seat([row.team for row in rows])

    def roll_out(self, learner: SeatPolicy, teacher: SightBot | None, out: Samples) -> Samples:
        """Play the configured steps, and give the part of `out` that they filled."""
        arena, batch, count = self.arena, self.arena.core, 0
        arena.bots = self.league.line_up(learner)
        latest = np.full(arena.seating.shape, OPEN, np.int64)
        for _ in range(self.config.tables.steps):
            if waiting := arena.ask().get(LEARNER):
                asked, sights, keys = waiting
                new = slice(count, count + len(asked))
                featurize(sights, out.tables[new], out.seats[new])
                mark_defectors(sights, asked, arena.handicaps, out.tables[new])
                logits, out.hidden[new] = learner.forward(out.tables[new], out.seats[new])
                probabilities = masked_softmax(sights, logits)
                if self.config.guidance.pledge_noise:
                    add_pledge_noise(
                        sights, self.config.guidance.pledge_noise, out.tables[new], probabilities
                    )
                out.actions[new] = arena.actions[asked] = sample(probabilities, keys)
                out.probabilities[new] = probabilities[np.arange(len(asked)), out.actions[new]]
                if teacher is not None:
                    out.taught[new] = teacher.choose_actions(sights, keys)
                _note_decisions(
                    batch.rows, arena.seating, arena.handicaps, asked, sights, count,
                    latest, out.following, out.kinds, out.critic_features,
                )  # fmt: skip
                count = new.stop
            arena.advance(arena.actions)
            for game in batch.done.nonzero()[0].tolist():
                played = latest[game] != OPEN
                out.following[latest[game, played]] = LAST
                out.scores[latest[game, played]] = batch.rewards[game, played]
                latest[game] = OPEN
                self._seat(game)
        return out.first(count)
