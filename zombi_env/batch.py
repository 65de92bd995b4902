"""Many games stepped by one call."""

import os
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.crew import Crew, usable
from zombi_env.engine import kernels
from zombi_env.engine.codes import NONE, Talk
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.state import (
    STATE_BYTES,
    State,
    Table,
    action_count,
    as_state,
    observation_size,
    state_size,
)
from zombi_env.errors import IllegalMoveError, RulesError
from zombi_env.layout import describe_actions
from zombi_env.rules import Rules, make_rules, make_seed

MAX_GAMES = 1_000_000


def write_rules(table: Table, rules: Rules) -> None:
    table.players, table.teams = rules.players, len(rules.teams)
    table.sealed, table.binding = rules.ballots == "sealed", rules.binding
    table.talk, table.talk_rounds = Talk[rules.talk.upper()], rules.talk_rounds
    table.majority = rules.victory == "majority"
    table.drawn_down = rules.attic_deck == "drawn_down"


def write_options(game: State, rules: Rules) -> None:
    write_rules(game.board.table, rules)
    game.drawn_seating = rules.seating == "drawn"
    game.team_sizes[: len(rules.teams)] = rules.teams
    game.tally.max_days = rules.max_days


def _seeds(games: int | None, seed: int | None, seeds: Sequence[int] | None) -> Ints:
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
    """Games under one set of rules, each waiting for one seat's action.

    `step` refreshes these arrays in place, so copy what you keep:

    - `observations`, `masks`, `seats`, `teams`: for the seat whose turn it is in each game;
    - `done`: the game has just ended (without `autoreset`: it is over, its seat is -1, and its
      action is ignored);
    - `rewards`: each seat's score in a game that has just ended, else 0.
    """

    def __init__(
        self,
        games: int | None = None,
        *,
        seed: int | None = None,
        seeds: Sequence[int] | None = None,
        autoreset: bool = True,
        threads: int = 1,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        self.rules = make_rules(rules, **options)
        if not isinstance(threads, int) or not 1 <= threads <= 256:
            raise RulesError(f"threads must be a whole number from 1 to 256, not {threads!r}")
        firsts = _seeds(games, seed, seeds)
        count, players = len(firsts), self.rules.players
        self._autoreset, self._threads = bool(autoreset), threads
        self._crew: Crew | None = None
        self._key, self._picks = int(firsts[0]) ^ 0x5EED, 0
        self._games = np.zeros((count, STATE_BYTES), np.int8)
        self._status = np.zeros((kernels.STATUS_ROWS, count), np.int64)
        self._observations = np.zeros((count, observation_size(players)), np.int8)
        self._masks = np.zeros((count, action_count(players)), np.int8)
        self._done = np.zeros(count, np.bool_)
        self._rewards = np.zeros((count, players), np.float32)
        write_options(as_state(self._games[0]), self.rules)
        self._games[1:] = self._games[0]
        self._restart(np.arange(count), firsts)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_crew": None}  # a copy starts threads of its own

    def __len__(self) -> int:
        return len(self._games)

    @property
    def observations(self) -> Bytes:
        return self._observations

    @property
    def masks(self) -> Bytes:
        return self._masks

    @property
    def seats(self) -> Ints:
        return self._status[kernels.SEAT]  # type: ignore[no-any-return]

    @property
    def teams(self) -> Ints:
        return self._status[kernels.TEAM]  # type: ignore[no-any-return]

    @property
    def done(self) -> NDArray[np.bool_]:
        return self._done

    @property
    def rewards(self) -> NDArray[np.float32]:
        return self._rewards

    def step(self, actions: ArrayLike) -> None:
        """Take one action in each game. If any is illegal, no game changes."""
        given = np.asarray(actions)
        if given.shape != (len(self._games),) or given.dtype.kind not in "iu":
            raise IllegalMoveError(
                f"actions must be {len(self)} integers, one for each game, "
                f"not {given.dtype} of shape {given.shape}"
            )
        bad = kernels.take_orders(np.ascontiguousarray(given, np.int64), self._status)
        if bad != NONE:
            raise IllegalMoveError(f"game {bad}: {self._refusal(bad, given[bad].item())}")
        self._run()

    def random_actions(self) -> Ints:
        """One uniformly random legal action for each game."""
        actions = np.empty(len(self._games), np.int64)
        self._picks += 1
        kernels.pick_actions(self._status, self._key, self._picks, actions)
        return actions

    def states(self) -> Bytes:
        """Each game with its secrets, for a critic. A policy must not see this."""
        states = np.empty((len(self), state_size(self.rules.players)), np.int8)
        kernels.write_states(self._games, states)
        return states

    def _refusal(self, index: int, action: object) -> str:
        legal, seat = self._status[[kernels.LEGAL, kernels.SEAT], index].tolist()
        allowed = describe_actions(legal, seat, self.rules.players)
        return f"action {action!r:.40} is illegal for seat {seat} now. Legal actions: {allowed}"

    def _restart(self, games: Ints, seeds: Ints) -> None:
        """Start these games anew. It clears `done` and `rewards` as a step does."""
        self._games.view(np.int64)[games, State.seed.offset // 8] = seeds  # type: ignore[attr-defined]
        self._status[kernels.ORDER] = kernels.SHOW
        self._status[kernels.ORDER, games] = kernels.START
        self._run()

    def _show(self) -> None:
        """Refresh the arrays after the games were changed by hand."""
        self._status[kernels.ORDER] = kernels.SHOW
        self._run()

    def _run(self) -> None:
        arguments = (
            self._games,
            self._status,
            self._observations,
            self._masks,
            self._done,
            self._rewards,
            self._autoreset,
        )
        if self._threads == 1 or usable(self._threads) == 1:
            return kernels.run(*arguments)
        if self._crew is None or self._crew.process != os.getpid():
            self._crew = Crew(usable(self._threads), arguments)
        self._crew.run()
