"""A batch of games with a bot in each seat."""

import contextlib
import operator
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from zombi_env.agents.interface.batched import Batched, as_batched
from zombi_env.agents.interface.bot import Bot, SightBot, is_ours
from zombi_env.agents.interface.guard import ask_move
from zombi_env.agents.interface.player import ModelPlayer, Player, Seated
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
)
from zombi_env.core.games import Core
from zombi_env.layout import observe_sights
from zombi_env.move import Move, to_actions
from zombi_env.records.scribe import Scribe
from zombi_env.views.from_sight import view_of


@entry
def _call_seats(
    games: Bytes,
    seats: Ints,
    seating: Ints,
    handicaps: Ints,
    spared: Ints,
    steps: Ints,
    actions: Ints,
    ends: Ints,
    queue: Ints,
    sights: Bytes,
    keys: Ints,
) -> None:
    """Queue the games bot by bot, each with its sight. A `spared` bot's forced moves are made."""
    at = 0
    for bot in range(len(spared)):
        for index in range(len(games)):
            seat = int(seats[index])
            if seat == NONE or seating[index, seat] != bot:
                continue
            game, sight = as_state(games[index]), as_sight(sights[at])
            look(game, seat, sight)
            hinder(sight, int(handicaps[index, seat]))
            if spared[bot] and not sight.legal & (sight.legal - 1):
                actions[index] = lowest_bit(sight.legal)
            else:
                queue[at], keys[at] = index, mix(mix(game.seed, Purpose.BOT), steps[index])
                at += 1
        ends[bot] = at


class Arena:
    """`seating[game, seat]` indexes `bots`, and `handicaps` holds that seat's Handicap bits.

    The caller may change all three between games, and moves for any bot that is None. A SightBot's
    key follows from the game's seed and the step, not from the rest of the batch.
    """

    def __init__(self, core: Core, bots: Sequence[Bot | None]) -> None:
        self.core, self.bots = core, list(bots)
        self.seating = np.zeros((len(core), core.rules.players), np.int64)
        self.handicaps = np.zeros_like(self.seating)
        self.actions, self.steps = np.zeros((2, len(core)), np.int64)
        self.numbers = np.arange(len(core))  # each game's place before any was dropped
        self._queue, self._keys = np.zeros((2, len(core)), np.int64)
        self._sights = np.zeros((len(core), BOARD_BYTES), np.int8)
        self._sorted: list[Bot | None] = []
        self._threads: dict[int, ThreadPoolExecutor] = {}  # by bot
        # The rest go by a game's number.
        self._met = np.zeros(self.seating.shape, np.bool_)
        self._unopened = set(range(len(core)))
        self._begun: dict[int, list[int]] = {}
        self._players: dict[int, dict[int, Seated]] = {}
        self._thinking: dict[int, Future[tuple[Move, str]]] = {}

    def ask(self, patient: bool = True) -> dict[int, tuple[Ints, Bytes, Ints]]:
        """Fill in `actions`. Gives the games, sights and keys of each None that has a choice.

        Unless `patient`, a game that waits on a model is held, so that the others can go on.
        """
        self.open_games()
        core, ends, seats = self.core, np.zeros(len(self.bots), np.int64), self.core.seats
        self.steps += 1
        if self._thinking:
            seats = np.where(held := self._held(), NONE, seats)
            self.steps -= held
        _call_seats(
            core.rows, seats, self.seating, self.handicaps, self._spared, self.steps,
            self.actions, ends, self._queue, self._sights, self._keys,
        )  # fmt: skip
        waiting, start = {}, 0
        for number, (bot, end) in enumerate(zip(self.bots, ends.tolist(), strict=True)):
            if end == start:
                continue
            part, start = slice(start, end), end
            games, sights, keys = self._queue[part], self._sights[part], self._keys[part]
            if bot is None:
                waiting[number] = games, sights, keys
            elif self._ours[number]:
                self.actions[games] = cast(SightBot, bot).choose_actions(sights, keys)
            elif batched := self._batched[number]:
                with self.answering(number, games):
                    self._ask_batch(number, batched, games, sights)
            else:
                for game in games.tolist():
                    self._ask_view(number, bot, game)
        if self._thinking:
            self._collect(patient)
        return waiting

    def advance(self, actions: ArrayLike) -> None:
        """Take these actions, and see off the games that they end."""
        self.core.step(actions)
        self.close_games()
        if self.core.autoreset:
            self.renew(np.flatnonzero(self.core.done))

    def step(self) -> None:
        """One action in each game, where every seat has a bot."""
        self.ask(patient=False)
        self.advance(self.actions)

    def renew(self, games: Ints) -> None:
        """Forget these games, which have been dealt anew."""
        for number in self.numbers[games].tolist():
            self._met[number] = False
            self._unopened.add(number)
            self._players.pop(number, None)
            self._begun.pop(number, None)

    def close_games(self) -> None:
        """Tell the Players of each game that is over how it ended."""
        for game in np.flatnonzero(self.core.done).tolist() if self._players else ():
            for seat, seated in self._players.pop(self.numbers.item(game), {}).items():
                with self.answering(self.seating.item(game, seat), [game]):
                    seated.finish()

    def drop_finished(self) -> None:
        """Stop stepping the games that are over. The longest game lasts many times the usual."""
        keep = np.flatnonzero(~self.core.done)
        self.core = self.core.part(keep)
        self.seating, self.handicaps = self.seating[keep], self.handicaps[keep]
        self.actions, self.steps = self.actions[keep], self.steps[keep]
        self.numbers = self.numbers[keep]

    @contextlib.contextmanager
    def answering(self, bot: int, games: Iterable[int]) -> Iterator[None]:
        """Stands round each call of a user's bot. A subclass may time it, and take its faults."""
        yield

    def _sort_bots(self) -> None:
        bots = self.bots
        if len(bots) == len(self._sorted) and all(map(operator.is_, bots, self._sorted)):
            return
        self._sorted, self._ours = bots[:], list(map(is_ours, bots))
        self._batched = [None if is_ours(bot) else as_batched(bot) for bot in bots]
        # One that keeps a hidden state sees its forced moves too, as it did in a Batch.
        self._spared = np.array(
            [
                bot is None or ours or (batched is not None and not batched.context)
                for bot, ours, batched in zip(bots, self._ours, self._batched, strict=True)
            ],
            np.int64,
        )
        self._any_player = any(isinstance(bot, Player) for bot in bots)

    def open_games(self) -> None:
        """Seat the Players of new games. `ask` does so, unless the caller has moved first."""
        self._sort_bots()
        for number in sorted(self._unopened) if self._any_player else ():
            game, scribe = int(self.numbers.searchsorted(number)), None
            for seat, bot in enumerate(self.seating[game].tolist()):
                if isinstance(like := self.bots[bot], Player) and self.core.seat(game) != NONE:
                    scribe = scribe or Scribe(self.core.remember(game))
                    with self.answering(bot, [game]):
                        seated = Seated(like, scribe, number, seat, self.handicaps.item(game, seat))
                        self._players.setdefault(number, {})[seat] = seated
        self._unopened.clear()

    def _ask_batch(self, number: int, bot: Batched, games: Ints, sights: Bytes) -> None:
        numbers, seats = self.numbers[games], self.core.seats[games]
        observations, masks = observe_sights(sights)
        new, self._met[numbers, seats] = ~self._met[numbers, seats], True
        self.actions[games], legal = bot.choose(observations, masks, numbers, seats, new)
        for row in np.flatnonzero(~legal).tolist():
            with self.answering(number, [games.item(row)]):
                raise bot.refusal(self.actions.item(games[row]), masks[row])

    def _ask_view(self, number: int, bot: Bot, game: int) -> None:
        key, seat = self.numbers.item(game), self.core.seat(game)
        if self.core.state(game).draft.step:
            self.actions[game] = self._begun[key].pop(0)
            return
        view = view_of(self.core, game, seat, handicap=self.handicaps.item(game, seat))
        if isinstance(bot, ModelPlayer):
            if number not in self._threads:
                self._threads[number] = ThreadPoolExecutor(bot.games_at_once, "zombi-model")
            self._thinking[key] = self._threads[number].submit(self._players[key][seat].move, view)
            return
        with self.answering(number, [game]):
            if isinstance(bot, Player):
                self._begin(game, *self._players[key][seat].move(view))
            else:
                self._begin(game, ask_move(bot, view), "")

    def _begin(self, game: int, move: Move, words: str) -> None:
        seat, board = self.core.seat(game), self.core.state(game).board
        actions = to_actions(move, seat, self.core.rules.players, board.seats[seat].cards > 0)
        self.actions[game], *self._begun[self.numbers.item(game)] = actions
        if words:
            history = self.core.histories[game]
            history.words[len(history.actions) + len(actions)] = words

    def _held(self) -> Flags:
        return np.isin(self.numbers, list(self._thinking))

    def _collect(self, patient: bool) -> None:
        futures = self._thinking.values()
        try:
            if patient or (self._held() | (self.core.seats == NONE)).all():
                wait(futures, return_when=FIRST_EXCEPTION if patient else FIRST_COMPLETED)
            for number in [number for number, future in self._thinking.items() if future.done()]:
                game = int(self.numbers.searchsorted(number))
                with self.answering(self.seating.item(game, self.core.seat(game)), [game]):
                    self._begin(game, *self._thinking.pop(number).result())
        except BaseException:
            for future in futures:
                future.cancel()
            wait(futures)  # replies that are paid for are kept
            self._thinking.clear()
            raise
        self.core.hold(self._held())
