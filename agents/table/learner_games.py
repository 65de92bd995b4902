"""Games in which a learner has a seat, and bots play on until it has a choice."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

from zombi_env import spaces
from zombi_env.agents.interface.bot import is_ours
from zombi_env.agents.loading import Entrant, load
from zombi_env.agents.table.arena import Arena
from zombi_env.arrays import Bytes, Ints
from zombi_env.batch import Batch
from zombi_env.compiled import NONE
from zombi_env.core.inputs import read_dtype, replaces
from zombi_env.core.result import result_of
from zombi_env.errors import BotError, IllegalMoveError, RulesError, ZombiError
from zombi_env.rules import MAX_SEED, Rules, make_seed
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View

Pool = Entrant | Sequence[Entrant]
LEARNER = 0  # its place among the arena's bots


class Seating:
    """What the Gymnasium environment and the VecEnv share. Between calls, each game is over or
    waits for the learner, so the batch's observations and masks are the learner's."""

    def __init__(
        self,
        games: int,
        rules: Rules,
        opponents: Pool,
        teammates: Pool | None,
        seat: int | None = None,
        whole_team: bool = False,
        illegal: str = "raise",
        dtype: Any = "int8",
    ) -> None:
        whole = isinstance(seat, int | np.integer) and not isinstance(seat, bool)
        if seat is not None and not (whole and 0 <= seat < rules.players):
            raise RulesError(f"seat must be from 0 to {rules.players - 1}, not {seat!r:.40}")
        self.core = Batch(games, seed=0, autoreset=False, rules=rules).core
        self.seats = np.zeros(games, np.int64)  # the learner's; of a whole team, the last asked
        if whole_team not in (False, True):
            raise RulesError(f"whole_team must be True or False, not {whole_team!r:.40}")
        self._seat, self._whole_team = seat, whole_team
        self.replaces, self.dtype = replaces(illegal), read_dtype(dtype)
        self.replaced = np.zeros(games, np.int64)  # illegal actions so far in each game
        self.rng = np.random.default_rng()
        self._arena, self._ready = Arena(self.core, [None]), False
        self._entries: list[Entrant | None] = [
            None
        ]  # what each of the arena's bots was loaded from
        self._opponents = self._teammates = np.zeros(0, np.int64)
        self.set_opponents(opponents)
        self.set_teammates(teammates)

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        players = self.core.rules.players
        observed = spaces.observation_space(players, self.dtype)["observation"]
        return observed, spaces.action_space(players)

    def check_ready(self) -> None:
        """Before a reset, and after a bot failed, the batch shows some other seat's secrets."""
        if not self._ready:
            raise ZombiError("no game is under way: call reset() first")

    def set_opponents(self, pool: Pool) -> None:
        self._opponents = self._admit(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        if pool is not None and self._whole_team:
            raise RulesError("with whole_team=True the learner has no bots as teammates")
        self._teammates = np.zeros(0, np.int64) if pool is None else self._admit(pool)

    def reset(self, seed: int | None) -> None:
        """Start every game anew. The deals come from `rng`, and a seed also restarts the bots."""
        self._ready = False
        self._arena.seating[:] = LEARNER
        self._dismiss()
        if seed is not None:
            bots = self._arena.bots
            for number, entry in enumerate(self._entries):
                # A SightBot's keys come from the game; any other keeps a generator of its own.
                if entry is not None and not is_ours(bots[number]):
                    bots[number] = load(entry, (make_seed(seed) + number) & MAX_SEED)
            self._arena = Arena(self.core, bots)
        self.restart(np.arange(len(self.core)))

    def restart(self, games: Ints) -> None:
        """Deal these games again, and draw the learner's seat and a bot for each team."""
        rng, rules, rows = self.rng, self.core.rules, np.arange(len(games))
        self.core.restart(games, rng.integers(2**63, size=len(games)))
        self._arena.renew(games)
        self.replaced[games] = 0
        seats = rng.integers(rules.players, size=len(games))
        if self._seat is not None:
            seats[:] = self._seat
        teams = self.core.seat_teams()[games]
        own = teams[rows, seats]
        bots = rng.choice(self._opponents, (len(games), len(rules.teams)))
        if self._whole_team:
            bots[rows, own] = LEARNER
        elif len(self._teammates):
            bots[rows, own] = rng.choice(self._teammates, len(games))
        seating = np.take_along_axis(bots, teams, 1)
        seating[rows, seats] = LEARNER
        self.seats[games], self._arena.seating[games] = seats, seating
        self._dismiss()
        self._play_on()

    def step(self, actions: ArrayLike) -> None:
        """The learner's action in each game. If any is illegal, no game changes."""
        self.check_ready()
        if self.replaces:
            actions, illegal = self.core.made_legal(actions)
            self.replaced += illegal
        self._ready = False
        try:
            self._arena.advance(actions)
        except IllegalMoveError:
            self._ready = True
            raise
        self._play_on()

    def score(self, game: int) -> float:
        """What the learner's team scored in a game that is over."""
        return result_of(self.core.rows[game]).rewards[self.seats.item(game)]

    def look(self, game: int) -> tuple[NDArray[Any], Bytes]:
        """The learner's observation and mask in new arrays, after the end too."""
        self.check_ready()
        _, observation, mask = self.core.look(game, self.seats.item(game))
        return observation.astype(self.dtype, copy=False), mask

    def view(self, game: int) -> View:
        self.check_ready()
        return view_of(self.core, game, self.seats.item(game))

    def _play_on(self) -> None:
        core, arena = self.core, self._arena
        seating, held = arena.seating.copy(), np.zeros(len(core), np.bool_)
        self._ready = False
        while True:
            for games, _, _ in arena.ask().values():
                held[games] = True
                arena.seating[games] = NONE  # so that the arena does not look at them again
            if (held | core.done).all():
                break
            core.hold(held)
            arena.advance(arena.actions)
        arena.seating, self._ready = seating, True
        self.seats[held] = core.seats[held]

    def _admit(self, pool: Pool) -> Ints:
        """Load a pool, and give each entry's place among the arena's bots."""
        listed: list[Any] = list(pool) if isinstance(pool, list | tuple) else [pool]
        if not listed:
            raise BotError("a pool needs at least one bot")
        places: dict[object, int] = {}
        keys = [each if isinstance(each, str | os.PathLike) else id(each) for each in listed]
        entries = dict(zip(keys, listed, strict=True))
        bots = {key: load(entry) for key, entry in entries.items()}
        for key, entry in entries.items():
            # A file is read anew, as it may have changed; an object is seated once.
            same = [at for at, bot in enumerate(self._arena.bots) if bot is bots[key]]
            places[key] = same[0] if same else len(self._entries)
            if not same:
                self._entries.append(entry)
                self._arena.bots.append(bots[key])
        return np.array([places[key] for key in keys])

    def _dismiss(self) -> None:
        """Let go of the bots that have left the pools and finished their games."""
        arena = self._arena
        kept = np.zeros(len(arena.bots), np.bool_)
        kept[arena.seating] = kept[self._opponents] = kept[self._teammates] = True
        if not kept.all():
            places = kept.cumsum() - 1
            arena.seating = places[arena.seating]
            self._opponents, self._teammates = places[self._opponents], places[self._teammates]
            arena.bots = [arena.bots[at] for at in np.flatnonzero(kept)]
            self._entries = [self._entries[at] for at in np.flatnonzero(kept)]
