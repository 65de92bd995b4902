"""The engine's games behind one small interface, which `Game`, `Batch` and the arena share."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    MAX_PLAYERS,
    NONE,
    State,
    action_count,
    as_state,
    observation_size,
)
from zombi_env.core.inputs import read_action, read_actions
from zombi_env.core.result import Result, result_of
from zombi_env.core.threads import ThreadPool, usable
from zombi_env.engine import kernels
from zombi_env.engine.codes import Phase, Talk
from zombi_env.engine.jit.decorators import bound
from zombi_env.engine.state import SEAT_BYTES, SEATS_OFFSET, STATE_BYTES, Board, Column, state_size
from zombi_env.errors import IllegalMoveError
from zombi_env.layout import describe_actions
from zombi_env.rules import Rules

_FIRST_TEAM = vars(State)["board"].offset + SEATS_OFFSET + Column.team
_ENDING = vars(State)["ending"].offset
_INTEGERS = (int, np.int64)
_LEGAL, _SEAT, _ORDER = kernels.LEGAL, kernels.SEAT, kernels.ORDER


def write_rules(board: Board, rules: Rules) -> None:
    """Write the options that a sight shows."""
    house, table = board.house, board.table
    house.sealed_applications = rules.applications == "sealed"
    house.tied_revote, house.no_ledger = rules.revote == "tied", not rules.ledger
    table.players, table.teams = rules.players, len(rules.teams)
    table.sealed, table.binding = rules.ballots == "sealed", rules.binding
    table.talk, table.talk_rounds = Talk[rules.talk.upper()], rules.talk_rounds
    table.majority = rules.victory == "majority"
    table.drawn_down = rules.attic_deck == "drawn_down"


def write_options(game: State, rules: Rules) -> None:
    write_rules(game.board, rules)
    game.drawn_seating = rules.seating == "drawn"
    game.team_sizes[: len(rules.teams)] = rules.teams
    game.tally.max_days = rules.max_days


@dataclass
class GameHistory:
    """The rules, seed and actions from which one game can be replayed."""

    rules: Rules
    seed: int
    actions: list[int] = field(default_factory=list)
    words: dict[int, str] = field(default_factory=dict)  # by the actions up to their move's end
    requests: list[dict[str, Any]] = field(default_factory=list)  # that its seats made of models
    bots: list[str] | None = None  # their names by seat, if any is known

    def __deepcopy__(self, _: object) -> Self:
        # Search copies games often, and this is many times quicker than the default.
        return replace(self, actions=self.actions[:], words=self.words.copy())


class Core:
    """Games at one table size, with their secrets. It is private to the project.

    `rows` has a game's bytes in each row. The other arrays are those that `Batch` shows. With
    `remember`, `histories` has each game's actions so far, and `finished` those that have ended.
    Unless `observed`, `observations` has no rows, which saves time where only bots play.
    """

    _pool: ThreadPool | None = None  # until a step needs it

    def __init__(
        self,
        rules: Rules,
        seeds: ArrayLike,
        autoreset: bool = False,
        threads: int = 1,
        remember: bool = False,
        observed: bool = True,
    ) -> None:
        firsts = np.asarray(seeds, np.int64)
        count, players = len(firsts), rules.players
        self.rules, self.autoreset, self._threads = rules, autoreset, threads
        self.rows = np.zeros((count, STATE_BYTES), np.int8)
        self.observations = np.zeros((count if observed else 0, observation_size(players)), np.int8)
        self.masks = np.zeros((count, action_count(players)), np.int8)
        self.done = np.zeros(count, np.bool_)
        self.rewards = np.zeros((count, players), np.float32)
        self.histories: dict[int, GameHistory] = {}
        self.finished: list[GameHistory] = []
        self.changes = 0  # so that what was worked out from a game can be told to be stale
        self._remembers = remember
        self._status = np.zeros((kernels.STATUS_ROWS, count), np.int64)
        self._variants: dict[int, Rules] = {}
        write_options(self.state(0), rules)
        self.rows[1:] = self.rows[0]
        self.restart(np.arange(count), firsts)

    def __getstate__(self) -> dict[str, Any]:
        # A copy starts threads of its own, and binds its own arrays.
        return {k: v for k, v in vars(self).items() if k not in ("_run_bound", "_pool")}

    def __len__(self) -> int:
        return len(self.rows)

    # What the games show

    @property
    def seats(self) -> Ints:
        """Whose turn it is in each game, or NONE."""
        return self._status[kernels.SEAT]  # type: ignore[no-any-return]

    @property
    def teams(self) -> Ints:
        """That seat's team."""
        return self._status[kernels.TEAM]  # type: ignore[no-any-return]

    def seat(self, game: int = 0) -> int:
        return self._status.item(kernels.SEAT, game)

    def legal(self, game: int = 0) -> int:
        """The legal actions, as bits."""
        return self._status.item(kernels.LEGAL, game)

    def state(self, game: int = 0) -> State:
        """The game's fields, in place."""
        return as_state(self.rows[game])

    def rules_of(self, game: int) -> Rules:
        return self._variants.get(game, self.rules)

    def seat_teams(self) -> Ints:
        """Each seat's team, a row for each game."""
        columns = self.rows[:, _FIRST_TEAM::SEAT_BYTES]
        return columns[:, : self.rules.players].astype(np.int64)

    def rosters(self, game: int = 0) -> list[list[int]]:
        """Each team's seats."""
        rows = self.state(game).board.seats[: self.rules.players]
        return [[r.seat for r in rows if r.team == team] for team in range(len(self.rules.teams))]

    def look(self, game: int, seat: int) -> tuple[Bytes, Bytes, Bytes]:
        """A seat's sight, observation and mask, in new arrays."""
        observation = np.zeros(self.observations.shape[1], np.int8)
        arrays = np.zeros(BOARD_BYTES, np.int8), observation, self.masks[0].copy()
        kernels.observe(self.rows[game], seat, *arrays)
        return arrays

    def states(self) -> Bytes:
        """Each game with its secrets, for a critic."""
        states = np.empty((len(self), state_size(self.rules.players)), np.int8)
        kernels.write_states(self.rows, states)
        return states

    def result(self, game: int = 0) -> Result | None:
        return result_of(self.rows[game]) if self.seat(game) == NONE else None

    def endings(self) -> tuple[Bytes, Flags]:
        """For each row's latest game to end, the seats' teams and which seats were evacuated."""
        teams, alive = (self.rows[:, _ENDING + at :] for at in (0, MAX_PLAYERS))
        return teams[:, : self.rules.players], alive[:, : self.rules.players].view(np.bool_)

    def ending(self, game: int = 0) -> dict[str, Any]:
        """The same for one game, as an environment's info has it."""
        teams, evacuated = self.endings()
        return {"teams": teams[game].copy(), "evacuated": evacuated[game].copy()}

    def refusal(self, game: int, action: object) -> str:
        """Return the error message for an illegal action, which lists the legal ones."""
        seat = self.seat(game)
        allowed = describe_actions(self.legal(game), seat, self.rules.players)
        return (
            f"action {action!r:.40} is illegal for seat {seat} now. Sample under the action mask, "
            f'or pass illegal="replace". Legal actions: {allowed}'
        )

    def read(self, action: Any) -> int:
        """Parse one action for a single game. An error's message lists the legal actions."""
        try:
            return read_action(action)
        except IllegalMoveError as error:
            allowed = describe_actions(self.legal(0), self.seat(), self.rules.players)
            raise IllegalMoveError(f"{error}. Legal actions: {allowed}") from None

    def random_actions(self, key: int, turn: int) -> Ints:
        actions = np.empty(len(self), np.int64)
        kernels.pick_random_actions(self._status, key, turn, actions)
        return actions

    # Playing

    def step(self, actions: ArrayLike) -> None:
        """Take one action in each game. If any is illegal, no game changes."""
        given = read_actions(actions, len(self))
        bad = kernels.take_orders(given, self._status)
        if bad != NONE:
            refusal = self.refusal(bad, np.ravel(actions)[bad].item())
            raise IllegalMoveError(f"game {bad}: {refusal}")
        self._run()
        if self.histories:
            orders = self._status[kernels.ORDER].tolist()
            for game, history in self.histories.items():
                if orders[game] >= 0:
                    history.actions.append(orders[game])
            ended = np.flatnonzero(self.done & (self._status[kernels.ORDER] >= 0))
            if self._remembers:
                self.finished += [self.histories[game] for game in ended.tolist()]
            if self.autoreset:
                self._restart_histories(ended)

    def made_legal(self, actions: ArrayLike) -> tuple[Ints, Flags]:
        """The actions with the lowest legal one in place of each illegal one, and where that is."""
        given, legal = read_actions(actions, len(self)), self._status[kernels.LEGAL]
        illegal = (legal != 0) & ((given < 0) | (legal >> given.clip(0, 63) & 1 == 0))
        return np.where(illegal, self.masks.argmax(1), given), illegal

    def take(self, action: Any) -> int:
        """Take one action in a core of one game. Return whose turn it is then, or NONE."""
        number = int(action) if type(action) in _INTEGERS else self.read(action)
        status = self._status
        if number < 0 or not status.item(_LEGAL) >> number & 1:
            raise IllegalMoveError(self.refusal(0, number))
        status[_ORDER, 0] = number
        self._run_bound()
        self.changes += 1
        if self.histories:
            self.histories[0].actions.append(number)
        return status.item(_SEAT)

    @functools.cached_property
    def _run_bound(self) -> Callable[[], None]:
        """The engine's step on one thread, with the arrays bound to it, for the quickest call."""
        return bound(kernels.run, *self._kernel_arguments())

    def hold(self, games: Flags) -> None:
        """Have the next step leave these games as they are."""
        self._status[kernels.LEGAL][games] = 0

    def end(self, game: int) -> None:
        """Stop a game where it stands. It pays nobody."""
        table = self.state(game).board.table
        table.turn, table.phase = NONE, Phase.OVER
        self._status[[kernels.LEGAL, kernels.SEAT], game] = 0, NONE

    def set_rules(self, game: int, rules: Rules) -> None:
        """Give one game other options for the same table. Restart it before it is played."""
        write_options(self.state(game), rules)
        self._variants[game] = rules

    def restart(self, games: Ints, seeds: Ints) -> None:
        """Start these games anew. It clears `done` and `rewards` as a step does."""
        self.rows.view(np.int64)[games, vars(State)["seed"].offset // 8] = seeds
        self._status[kernels.ORDER] = kernels.SHOW
        self._status[kernels.ORDER, games] = kernels.START
        self._run()
        self._restart_histories(games)

    def refresh(self) -> None:
        """Bring the arrays up to date after `rows` were changed by hand."""
        self._status[kernels.ORDER] = kernels.SHOW
        self._run()

    def part(self, games: Ints) -> "Core":
        """Return a new Core with copies of these games in their current state."""
        observed = len(self.observations) > 0
        part = Core(self.rules, np.zeros(len(games)), self.autoreset, observed=observed)
        part.rows[:] = self.rows[games]
        part.refresh()
        kept = enumerate(games.tolist())
        part.histories = {at: self.histories[game] for at, game in kept if game in self.histories}
        return part

    def remember(self, game: int) -> GameHistory:
        """Keep the history of one game, in which no action has been taken yet."""
        return self.histories.setdefault(
            game, GameHistory(self.rules_of(game), self.state(game).seed)
        )

    def name_bots(self, games: Ints, names: NDArray[Any]) -> None:
        """Note who plays these games, for their records. `names` is games x seats."""
        for game, seated in zip(games.tolist(), names, strict=True) if self.histories else ():
            if history := self.histories.get(game):
                history.bots = seated.tolist()

    def _restart_histories(self, games: Ints) -> None:
        """Drop these games' histories, and start empty ones if every game is remembered."""
        for game in games.tolist() if self.histories or self._remembers else ():
            self.histories.pop(game, None)
            if self._remembers:
                self.remember(game)

    def _run(self) -> None:
        """Run the engine on each game's pending order, and refresh the arrays."""
        self.changes += 1
        if self._threads == 1 or usable(self._threads) == 1:
            return kernels.run(*self._kernel_arguments())
        if self._pool is None or self._pool.process != os.getpid():
            self._pool = ThreadPool(usable(self._threads), self._kernel_arguments())
        self._pool.run()

    def _kernel_arguments(self) -> tuple[Any, ...]:
        outputs = self.observations, self.masks, self.done, self.rewards
        return self.rows, self._status, *outputs, self.autoreset
