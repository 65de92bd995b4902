"""A batch of games with a bot in each seat, and the one loop that plays them."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.agents.interface.agent import (
    WAIT,
    Agent,
    SeatInGame,
    Turns,
    claim_game_ids,
    derive_seed,
)
from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    NONE,
    Purpose,
    as_sight,
    as_state,
    entry,
    hinder,
    look,
    lowest_bit,
    mix,
    scramble,
)
from zombi_env.core.games import Core
from zombi_env.records.scribe import Scribe
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View

PLACES = 4  # seats in the largest team
UNASKED = -1  # in place of an action


@entry
def _spread_over_seats(games: Bytes, which: Ints, by_place: Ints, by_seat: Ints) -> None:
    """Give each seat its entry of `by_place[game, team, place]`. Places go in seat order."""
    for index in range(len(which)):
        seats = as_state(games[which[index]]).board.seats
        for seat in range(by_seat.shape[1]):
            place = 0
            for earlier in range(seat):
                place += seats[earlier].team == seats[seat].team
            by_seat[which[index], seat] = by_place[index, seats[seat].team, place]


@entry
def _queue_turns(
    games: Bytes,
    seats: Ints,
    seating: Ints,
    handicaps: Ints,
    sees_forced: Flags,
    steps: Ints,
    actions: Ints,
    ends: Ints,
    queue: Ints,
    sights: Bytes,
    keys: Ints,
    seat_keys: Ints,
) -> None:
    """Sort the games that need an action by bot, with their sights and keys; take forced actions.

    Bot `b`'s rows of `queue`, `sights` and both kinds of key end at `ends[b]`.
    """
    at = 0
    for bot in range(len(ends)):
        for index in range(len(games)):
            seat = int(seats[index])
            if seat == NONE or seating[index, seat] != bot or actions[index] != UNASKED:
                continue
            game, sight = as_state(games[index]), as_sight(sights[at])
            look(game, seat, sight)
            hinder(sight, int(handicaps[index, seat]))
            key = mix(mix(game.seed, Purpose.BOT), steps[index] + 1)
            scramble(sight, handicaps[index], key)
            if not sees_forced[bot] and not sight.legal & (sight.legal - 1):
                actions[index] = lowest_bit(sight.legal)
            else:
                queue[at], keys[at] = index, key
                seat_keys[at] = mix(mix(game.seed, Purpose.TEMPERAMENT), seat)
                at += 1
        ends[bot] = at


@entry
def _close_step(actions: Ints, steps: Ints, done: Flags, ended: Ints) -> int:
    """Count a step in each game that moved, and clear its action. List those that it ended."""
    count = 0
    for index in range(len(actions)):
        if actions[index] >= 0:
            actions[index] = UNASKED
            steps[index] += 1
            if done[index]:
                ended[count] = index
                count += 1
    return count


class Arena:
    """Games side by side. Call `seat`, and then `play` or `finish`.

    `seating[game, seat]` indexes `bots`, and `handicaps[game, seat]` has that seat's Handicap bits.
    A pure bot's play in one game does not depend on the rest of the batch.
    """

    def __init__(self, core: Core, bots: Sequence[Agent]) -> None:
        self.core, self.bots = core, list(bots)
        self.seating, self.handicaps = np.zeros((2, len(core), core.rules.players), np.int64)
        self.actions = np.full(len(core), UNASKED)
        self.steps, self._queue, self._ended = np.zeros((3, len(core)), np.int64)
        self._keys, self._seat_keys = np.zeros((2, len(core)), np.int64)
        self._sights = np.zeros((len(core), BOARD_BYTES), np.int8)
        self._pools: dict[Agent, ThreadPoolExecutor] = {}
        # Dropping finished games moves the others' rows, so the rest goes by a game's first row.
        self.numbers = np.arange(len(core))
        self.rewards = np.zeros(self.seating.shape, np.float32)  # of the games that have ended
        self._followed: dict[int, dict[int, SeatInGame]] = {}
        self._thinking: dict[Future[Ints], int] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pools": {}}  # a copy starts threads of its own

    def seat(
        self,
        line_ups: ArrayLike = 0,
        handicaps: ArrayLike = 0,
        games: Ints | None = None,
        own_seats: ArrayLike | None = None,
    ) -> None:
        """Seat bots at newly dealt `games` (by default all), and tell them that these begin.

        `line_ups` (indices into `bots`) and `handicaps` broadcast to games x teams x PLACES.
        `own_seats` names a seat in each game that the first bot takes, whatever the line-up says.
        """
        games = np.arange(len(self.core)) if games is None else games
        by_place = np.empty((len(games), len(self.core.rules.teams), PLACES), np.int64)
        for given, by_seat in (line_ups, self.seating), (handicaps, self.handicaps):
            by_place[:] = given
            _spread_over_seats(self.core.rows, games, by_place, by_seat)
        if own_seats is not None:
            self.seating[games, np.asarray(own_seats)] = 0
        self.actions[games] = UNASKED
        if self._followed or any(bot.follows_seats for bot in self.bots):
            for game in games.tolist():
                self._begin_game(game)

    def play(self, drop_finished: bool = False) -> Iterator[None]:
        """Step until each game is over or waits for the caller. Yields after each step.

        With `drop_finished`, `core` shrinks as games end, since a few last many times the usual.
        """
        while self.ask():
            self.advance()
            yield
            over = np.count_nonzero(self.core.done) if drop_finished else 0
            if max(len(self.core) // 5, 16) < over < len(self.core):
                keep = np.flatnonzero(~self.core.done)
                self.core = self.core.part(keep)
                for name in ("seating", "handicaps", "actions", "steps", "numbers"):
                    setattr(self, name, getattr(self, name)[keep])

    def finish(self, drop_finished: bool = False) -> None:
        """Run `play` to its end."""
        for _ in self.play(drop_finished):
            pass

    def ask(self, wait_for_all: bool = False) -> bool:
        """Have the bots fill in `actions`, and return whether any game can move.

        A game that waits on a server is left at WAIT while others can move, unless `wait_for_all`.
        """
        try:
            self._ask_bots()
            while self._thinking:
                must_wait = wait_for_all or self.actions.max() < 0
                self._collect_answers(must_wait)
                if not must_wait:
                    break
        except BaseException:
            wait([future for future in self._thinking if not future.cancel()])  # they are paid for
            self._thinking.clear()
            raise
        return bool(self.actions[self.actions.argmax()] >= 0)  # quicker than `max`

    def advance(self) -> None:
        """Take `actions` in the games that have one, and tell the bots of the games that end."""
        core = self.core
        core.hold(self.actions < 0)
        core.step(self.actions)
        ended = _close_step(self.actions, self.steps, core.done, self._ended)
        for game in self._ended[:ended].tolist():
            self.rewards[self.numbers[game]] = core.rewards[game]
            for seat in self._followed.pop(self.numbers.item(game), {}).values():
                with self.answering(bot := self.seating.item(game, seat.seat), [game]):
                    self.bots[bot].end_game([seat])

    def abandon(self, number: int) -> None:
        """Stop a game where it stands. It pays nobody, and its bots are not told."""
        game = int(self.numbers.searchsorted(number))
        self._followed.pop(number, None)
        self.core.end(game)
        self.actions[game] = UNASKED

    @contextlib.contextmanager
    def answering(self, bot: int, games: Sequence[int]) -> Iterator[None]:
        """Wraps each call of an impure bot, so that a subclass can time it and catch its faults."""
        yield

    @functools.cached_property
    def _game_ids(self) -> Ints:
        return claim_game_ids(self, len(self.rewards))

    def _begin_game(self, game: int) -> None:
        """Make a SeatInGame for each seat whose bot follows seats, and call `begin_game`."""
        core, number, seating = self.core, self.numbers.item(game), self.seating[game].tolist()
        followed = self._followed[number] = {}
        listens = any(self.bots[bot].listens for bot in seating)
        scribe = Scribe(core.remember(game)) if listens else None
        for seat, bot in enumerate(seating):
            if self.bots[bot].follows_seats and core.seat(game) != NONE:
                seed = derive_seed(core.state(game).seed, number, seat)
                known = self._game_ids.item(number), seat, self.handicaps.item(game, seat)
                followed[seat] = SeatInGame(*known, seed, scribe)
                with self.answering(bot, [game]):
                    self.bots[bot].begin_game([followed[seat]])

    def _ask_bots(self) -> None:
        """Ask each bot about the games in which it is to move, or submit them to its threads."""
        ends = np.zeros(len(self.bots), np.int64)
        sees_forced = np.array([bot.follows_seats for bot in self.bots])
        _queue_turns(
            self.core.rows, self.core.seats, self.seating, self.handicaps, sees_forced, self.steps,
            self.actions, ends, self._queue, self._sights, self._keys, self._seat_keys,
        )  # fmt: skip
        start = 0
        for number, (bot, end) in enumerate(zip(self.bots, ends.tolist(), strict=True)):
            size = max(end - start, 1) if bot.pure or bot.fast else 1
            for first in range(start, end, size):
                self._ask_bot(number, self._turns(bot, slice(first, first + size)))
            start = end

    def _turns(self, bot: Agent, rows: slice) -> Turns:
        """Gather these rows of the queue. Their views stay valid while the other games go on."""
        core, handicaps, games = self.core, self.handicaps, self._queue[rows].copy()

        def view(row: int) -> View:
            game, seat = games.item(row), core.seat(games.item(row))
            return view_of(core, game, seat, handicap=handicaps.item(game, seat))

        seats = []
        if bot.follows_seats:
            asked = zip(self.numbers[games].tolist(), core.seats[games].tolist(), strict=True)
            seats = [self._followed[number][seat] for number, seat in asked]
        arrays: tuple[Any, ...] = self._sights, self._keys, self._seat_keys
        sights, keys, seat_keys = (
            each[rows].copy() if bot.concurrency else each[rows]  # a thread outlasts this step
            for each in arrays
        )
        return Turns(games, sights, keys, seat_keys, seats, view)

    def _ask_bot(self, number: int, turns: Turns) -> None:
        """Store one bot's actions for these turns. One that waits on a server answers later."""
        bot = self.bots[number]
        if bot.pure:
            self.actions[turns.games] = bot.decide(turns)
        elif bot.concurrency:
            if bot not in self._pools:
                self._pools[bot] = ThreadPoolExecutor(bot.concurrency, "zombi-model")
            future = self._pools[bot].submit(bot.decide, turns)
            self._thinking[future] = self.numbers.item(turns.games.item())
            self.actions[turns.games] = WAIT
        else:
            with self.answering(number, turns.games.tolist()):
                self.actions[turns.games] = bot.decide(turns)
            for row, fault in turns.faults.items():
                with self.answering(number, [turns.games.item(row)]):
                    raise fault

    def _collect_answers(self, block: bool) -> None:
        """Store the actions that threads have finished. With `block`, wait for at least one."""
        for future in wait(self._thinking, None if block else 0, FIRST_COMPLETED).done:
            game = int(self.numbers.searchsorted(self._thinking.pop(future)))
            with self.answering(self.seating.item(game, self.core.seat(game)), [game]):
                self.actions[game] = future.result().item()
