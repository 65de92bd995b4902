"""Games in which a learner has a seat, and bots play on until it has a choice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

from zombi_env import spaces
from zombi_env.agents.interface.agent import Caller, derive_seed
from zombi_env.agents.loading import Entrant
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.line_up import as_list, load_for, number_entrants
from zombi_env.arrays import Bytes, Ints
from zombi_env.batch import Batch
from zombi_env.core.inputs import read_dtype, replaces
from zombi_env.core.result import result_of
from zombi_env.errors import IllegalMoveError, RulesError, ZombiError
from zombi_env.rules import Rules, make_seed
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View

Pool = Entrant | Sequence[Entrant]
LEARNER = 0  # its index among the arena's bots


class LearnerGames:
    """What `SeatEnv` and `SeatVecEnv` share.

    Between calls each game is over or waits for the learner, so `core` shows the learner's arrays.
    """

    def __init__(
        self,
        games: int,
        rules: Rules,
        opponents: Pool,
        teammates: Pool | None,
        seat: int | None,
        whole_team: bool,
        illegal: str,
        dtype: Any,
    ) -> None:
        whole = isinstance(seat, int | np.integer) and not isinstance(seat, bool)
        if seat is not None and not (whole and 0 <= seat < rules.players):
            raise RulesError(f"seat must be from 0 to {rules.players - 1}, not {seat!r:.40}")
        if whole_team not in (False, True):
            raise RulesError(f"whole_team must be True or False, not {whole_team!r:.40}")
        self.core = Batch(games, seed=0, autoreset=False, rules=rules).core
        self.seats = np.zeros(games, np.int64)  # the learner's; of a whole team, the last asked
        self._seat, self._whole_team = seat, whole_team
        self.replaces, self.dtype = replaces(illegal), read_dtype(dtype)
        self.replaced = np.zeros(games, np.int64)  # illegal actions so far in each game
        self.rng = np.random.default_rng()
        self._arena, self._ready = Arena(self.core, [Caller()]), False
        self.set_opponents(opponents)
        self.set_teammates(teammates)

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        players = self.core.rules.players
        observed = spaces.observation_space(players, self.dtype)["observation"]
        return observed, spaces.action_space(players)

    def check_ready(self) -> None:
        """Refuse to go on before a reset or after a bot failed: `core` shows another's secrets."""
        if not self._ready:
            raise ZombiError("no game is under way: call reset() first")

    def set_opponents(self, pool: Pool) -> None:
        self._opponents = self._load_pool(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        if pool is not None and self._whole_team:
            raise RulesError("with whole_team=True the learner has no bots as teammates")
        self._teammates = np.zeros(0, np.int64) if pool is None else self._load_pool(pool)

    def reset(self, seed: int | None) -> None:
        """Start every game anew. The deals come from `rng`, and a seed also restarts the bots."""
        self._ready, arena = False, self._arena
        arena.seating[:] = LEARNER
        self._drop_unused_bots()
        if seed is not None:
            seeds = (derive_seed(make_seed(seed), number) for number in range(len(arena.bots)))
            arena.bots = [bot.seeded(own) for bot, own in zip(arena.bots, seeds, strict=True)]
            arena.steps[:] = 0
        self.restart(np.arange(len(self.core)))

    def restart(self, games: Ints) -> None:
        """Deal these games again, and draw the learner's seat and a bot for each team."""
        rng, rules, rows = self.rng, self.core.rules, np.arange(len(games))
        self._ready = False
        self.core.restart(games, rng.integers(2**63, size=len(games)))
        seats = rng.integers(rules.players, size=len(games))
        if self._seat is not None:
            seats[:] = self._seat
        own_teams = self.core.seat_teams()[games, seats]
        bots = rng.choice(self._opponents, (len(games), len(rules.teams)))
        if self._whole_team:
            bots[rows, own_teams] = LEARNER
        elif len(self._teammates):
            bots[rows, own_teams] = rng.choice(self._teammates, len(games))
        self.seats[games], self.replaced[games] = seats, 0
        self._arena.seat(bots[:, :, None], games=games, own_seats=seats)
        self._drop_unused_bots()
        self._play_to_learner()

    def step(self, actions: ArrayLike) -> None:
        """Take the learner's action in each game. If any is illegal, no game changes."""
        self.check_ready()
        legal, illegal = self.core.made_legal(actions)
        if illegal.any() and not self.replaces:
            game = int(illegal.argmax())
            refusal = self.core.refusal(game, np.ravel(actions)[game].item())
            raise IllegalMoveError(f"game {game}: {refusal}" if len(illegal) > 1 else refusal)
        self.replaced += illegal
        self._arena.actions[:], self._ready = legal, False
        self._arena.advance()
        self._play_to_learner()

    def score(self, game: int) -> float:
        """Return what the learner's team scored in a game that is over."""
        return result_of(self.core.rows[game]).rewards[self.seats.item(game)]

    def look(self, game: int) -> tuple[NDArray[Any], Bytes]:
        """Return the learner's observation and mask in new arrays, after the end too."""
        self.check_ready()
        _, observation, mask = self.core.look(game, self.seats.item(game))
        return observation.astype(self.dtype, copy=False), mask

    def view(self, game: int) -> View:
        self.check_ready()
        return view_of(self.core, game, self.seats.item(game))

    def _play_to_learner(self) -> None:
        """Let the bots move until each game is over or the learner has a choice in it."""
        self._arena.finish()
        self.seats = np.where(self.core.done, self.seats, self.core.seats)
        self._ready = True

    def _load_pool(self, pool: Pool) -> Ints:
        """Add a pool's bots to the arena, and return each entry's index among the arena's bots."""
        entrants, numbers = number_entrants(as_list(pool))
        first = len(self._arena.bots)
        self._arena.bots += [load_for(each, [self.core.rules]) for each in entrants]
        return np.array([first + number for number in numbers])

    def _drop_unused_bots(self) -> None:
        """Remove the bots that are in no pool and at no table, and renumber the rest."""
        arena = self._arena
        kept = np.zeros(len(arena.bots), np.bool_)
        kept[arena.seating] = kept[self._opponents] = kept[self._teammates] = True
        if not kept.all():
            numbers = kept.cumsum() - 1
            arena.seating = numbers[arena.seating]
            self._opponents, self._teammates = numbers[self._opponents], numbers[self._teammates]
            arena.bots = [arena.bots[at] for at in np.flatnonzero(kept)]
