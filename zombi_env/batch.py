"""Many games stepped by one call."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import NONE
from zombi_env.core.games import Core
from zombi_env.core.inputs import read_dtype, replaces
from zombi_env.errors import RecordError, RulesError
from zombi_env.game import Record
from zombi_env.rules import Rules, make_rules, make_seed

MAX_GAMES = 1_000_000


def _game_seeds(games: int | None, seed: int | None, seeds: Sequence[int] | None) -> Ints:
    """Check `Batch`'s arguments, and return each game's seed: given, or drawn from `seed`."""
    if seeds is not None and not isinstance(seeds, Sized):
        raise RulesError(f"seeds must be a list with one for each game, not {seeds!r:.40}")
    count = games if seeds is None else len(seeds)
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_GAMES:
        raise RulesError(f"games must be a whole number from 1 to {MAX_GAMES:,}, not {count!r}")
    if seeds is None:
        return np.random.default_rng(make_seed(seed)).integers(2**63, size=count)
    if seed is not None or games not in (None, count):
        raise RulesError("seeds=[...] gives one game for each seed: leave out seed and games")
    return np.array([make_seed(each) for each in seeds], np.int64)


class Batch:
    """Many games under the same rules, stepped together. In each, one seat acts at a time.

    `step` overwrites the arrays in place, so copy any that you keep.

    Args:
        games: How many games to run, from 1 to 1,000,000.
        seed: Seeds all the games, their restarts and `random_actions`.
        seeds: One seed for each game, in place of `games` and `seed`.
        autoreset: Whether a game that ends is replaced by a new one in the same step.
        threads: How many threads share each step. Results do not depend on it.
        record: Whether to keep finished games for `records`.
        dtype: "int8" or "float32", for observations and states.
        illegal, rules, **options: As for `zombi_env.env`.
    """

    def __init__(
        self,
        games: int | None = None,
        *,
        seed: int | None = None,
        seeds: Sequence[int] | None = None,
        autoreset: bool = True,
        threads: int = 1,
        dtype: Any = "int8",
        illegal: str = "raise",
        record: bool = False,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        if not isinstance(threads, int) or not 1 <= threads <= 256:
            raise RulesError(f"threads must be a whole number from 1 to 256, not {threads!r}")
        firsts = _game_seeds(games, seed, seeds)
        self._dtype, self._replaces = read_dtype(dtype), replaces(illegal)
        # Private to the project.
        self.core = Core(self.rules, firsts, bool(autoreset), threads, bool(record))
        self._observations = self.core.observations.astype(self._dtype, copy=False)
        self.illegal_actions = 0  # how many have been replaced
        self._key, self._picks = int(firsts[0]) ^ 0x5EED, 0

    def __len__(self) -> int:
        return len(self.core)

    @property
    def observations(self) -> NDArray[Any]:
        """The acting seat's observation in each game, shape (games, features). See `named`."""
        return self._observations

    @property
    def masks(self) -> Bytes:
        """The acting seat's action mask, int8 of shape (games, actions), with 1 for legal."""
        return self.core.masks

    @property
    def seats(self) -> Ints:
        """The acting seat in each game, int64 of shape (games,), or -1 if the game is over."""
        return self.core.seats

    @property
    def teams(self) -> Ints:
        """The acting seat's team, int64 of shape (games,), or -1 if the game is over."""
        return self.core.teams

    @property
    def done(self) -> Flags:
        """Whether each game just ended (without `autoreset`, is over), bool of shape (games,)."""
        return self.core.done

    @property
    def rewards(self) -> Floats:
        """Each seat's reward, float32 of shape (games, players). 0 unless the game just ended."""
        return self.core.rewards

    @property
    def evacuated(self) -> Flags:
        """Where a game is `done`, which seats survived it: bool of shape (games, players)."""
        return self.core.endings()[1] & self.done[:, None]

    @property
    def final_teams(self) -> Bytes:
        """Where a game is `done`, each seat's team in it, and else -1. Shape (games, players)."""
        return np.where(self.done[:, None], self.core.endings()[0], np.int8(NONE))

    def step(self, actions: ArrayLike) -> None:
        """Take integer `actions` of shape (games,). On an IllegalMoveError no game changes."""
        if self._replaces:
            actions, illegal = self.core.made_legal(actions)
            self.illegal_actions += int(illegal.sum())
        self.core.step(actions)
        if self._observations is not self.core.observations:
            self._observations[:] = self.core.observations

    def records(self) -> list[Record]:
        """Return the records of the games that ended since the last call, oldest first."""
        if not self.core.histories:
            raise RecordError("this batch keeps no games: make it with record=True")
        finished, self.core.finished = self.core.finished, []
        return [Record.of(history) for history in finished]

    def random_actions(self) -> Ints:
        """Return a uniformly random legal action for each game, int64 of shape (games,)."""
        self._picks += 1
        return self.core.random_actions(self._key, self._picks)

    def states(self) -> NDArray[Any]:
        """Return the global states, shape (games, state size). They hold secrets: critics only."""
        return self.core.states().astype(self._dtype, copy=False)
