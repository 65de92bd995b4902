"""A training table: games that go on between updates, and the learner's decisions in them."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from zombi_env.agents.arena import Arena
from zombi_env.agents.bot import BatchBot
from zombi_env.agents.features import SEAT_WIDTH, TABLE_WIDTH
from zombi_env.agents.featurize import featurize
from zombi_env.agents.policy import draw, soften
from zombi_env.agents.seat_policy import SeatPolicy
from zombi_env.batch import Batch, write_options
from zombi_env.engine.board import has
from zombi_env.engine.jit import entry
from zombi_env.engine.memory import Bytes, Floats, Ints
from zombi_env.engine.primitives import clear_bytes
from zombi_env.engine.state import action_count, as_sight, as_state
from zombi_env.rules import Rules
from zombi_env.train.blanks import leave_blanks
from zombi_env.train.config import Config
from zombi_env.train.credit import LAST, OPEN
from zombi_env.train.hindsight import HINDSIGHT_WIDTH, as_hindsight, look_behind
from zombi_env.train.league import LEARNER, League
from zombi_env.train.promises import (
    ROGUE,
    add_whims,
    breaking,
    dissenting,
    lying,
    mark_rogues,
    withholding,
)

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
    hindsight: Bytes
    kinds: Bytes
    thoughts: Floats
    actions: Ints
    chances: Floats
    taught: Ints
    following: Ints
    scores: Floats

    @classmethod
    def allocate(cls, count: int, players: int, thought: int) -> Self:
        return cls(
            tables=np.zeros((count, TABLE_WIDTH), np.int8),
            seats=np.zeros((count, players, SEAT_WIDTH), np.int8),
            hindsight=np.zeros((count, HINDSIGHT_WIDTH), np.int8),
            kinds=np.zeros((count, action_count(players)), np.int8),
            thoughts=np.zeros((count, thought), np.float32),
            actions=np.zeros(count, np.int64),
            chances=np.zeros(count, np.float32),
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
    hindsight: Bytes,
) -> None:
    for place in range(len(asked)):
        game, sight, index = asked[place], as_sight(sights[place]), start + place
        if latest[game, sight.table.me] != OPEN:
            following[latest[game, sight.table.me]] = index
        latest[game, sight.table.me], following[index] = index, OPEN
        clear_bytes(hindsight[index], HINDSIGHT_WIDTH)
        hidden = as_hindsight(hindsight[index])
        look_behind(as_state(games[game]), seating[game], handicaps[game], hidden)
        breaks, lies, withholds = breaking(sight), lying(sight), withholding(sight)
        dissents, rogue = dissenting(sight), handicaps[game, sight.table.me] & ROGUE
        for action in range(kinds.shape[1]):
            kind = LIES if has(lies, action) else WITHHOLDS if has(withholds, action) else PLAIN
            kind = BREAKS if has(breaks, action) else DISSENTS if has(dissents, action) else kind
            kind = PLAIN if rogue else kind
            kinds[index, action] = kind if has(sight.legal, action) else ILLEGAL


class Table:
    def __init__(self, rules: Rules, config: Config, league: League) -> None:
        self.config, self.league, rng = config, league, league.rng
        games = config.tables.games
        batch = Batch(games, seed=0, rules=rules)
        for row in batch._games[: round(games * config.tables.variants)]:
            drawn = {name: values[rng.integers(len(values))] for name, values in VARIANTS.items()}
            write_options(as_state(row), rules.model_copy(update=drawn))
        batch._restart(np.arange(games), rng.integers(2**63, size=games))
        self.arena = Arena(batch, [])
        for game in range(games):
            self._seat(game)

    def _seat(self, game: int) -> None:
        arena = self.arena
        rows = as_state(arena.batch._games[game]).board.seats[: arena.batch.rules.players]
        arena.seating[game], arena.handicaps[game] = self.league.seat([row.team for row in rows])

    def roll_out(self, learner: SeatPolicy, teacher: BatchBot | None, out: Samples) -> Samples:
        """Play the configured steps, and give the part of `out` that they filled."""
        arena, batch, count = self.arena, self.arena.batch, 0
        arena.bots = self.league.line_up(learner)
        latest = np.full(arena.seating.shape, OPEN, np.int64)
        for _ in range(self.config.tables.steps):
            if waiting := arena.ask().get(LEARNER):
                asked, sights, luck = waiting
                new = slice(count, count + len(asked))
                leave_blanks(sights, asked, arena.handicaps)
                featurize(sights, out.tables[new], out.seats[new])
                mark_rogues(sights, asked, arena.handicaps, out.tables[new])
                logits, out.thoughts[new] = learner._forward(out.tables[new], out.seats[new])
                chances = soften(sights, logits)
                if self.config.guidance.whims:
                    add_whims(sights, self.config.guidance.whims, out.tables[new], chances)
                out.actions[new] = arena.actions[asked] = draw(chances, luck)
                out.chances[new] = chances[np.arange(len(asked)), out.actions[new]]
                if teacher is not None:
                    out.taught[new] = teacher._choose(sights, luck)
                _note_decisions(
                    batch._games, arena.seating, arena.handicaps, asked, sights, count,
                    latest, out.following, out.kinds, out.hindsight,
                )  # fmt: skip
                count = new.stop
            batch.step(arena.actions)
            for game in batch.done.nonzero()[0].tolist():
                played = latest[game] != OPEN
                out.following[latest[game, played]] = LAST
                out.scores[latest[game, played]] = batch.rewards[game, played]
                latest[game] = OPEN
                self._seat(game)
        return out.first(count)
