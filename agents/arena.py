"""A batch of games with a bot in each seat."""

from collections.abc import Sequence

import numpy as np

from zombi_env.agents.bot import Bot, is_ours
from zombi_env.arrays import Bytes, Ints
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
from zombi_env.errors import BotError
from zombi_env.move import Move, to_actions
from zombi_env.views.from_sight import view_of


@entry
def _call_seats(
    games: Bytes,
    seats: Ints,
    seating: Ints,
    handicaps: Ints,
    spared: Ints,
    step: int,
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
                queue[at], keys[at] = index, mix(mix(game.seed, Purpose.BOT), step)
                at += 1
        ends[bot] = at


class Arena:
    """`seating[game, seat]` indexes `bots`, and `handicaps` holds that seat's Handicap bits.

    The caller may change all three between steps, and moves for any bot that is None. A SightBot's
    key follows from the game's seed and the step, not from the rest of the batch.
    """

    def __init__(self, batch: Core, bots: Sequence[Bot | None]) -> None:
        self.batch, self.bots = batch, list(bots)
        self.seating = np.zeros((len(batch), batch.rules.players), np.int64)
        self.handicaps = np.zeros_like(self.seating)
        self.actions = np.zeros(len(batch), np.int64)
        self._queue, self._keys = np.zeros((2, len(batch)), np.int64)
        self._sights = np.zeros((len(batch), BOARD_BYTES), np.int8)
        self._begun: dict[int, list[int]] = {}
        self.steps = 0

    def ask(self) -> dict[int, tuple[Ints, Bytes, Ints]]:
        """Fill in `actions`. Gives the games, sights and keys of each None that has a choice."""
        batch, ends = self.batch, np.zeros(len(self.bots), np.int64)
        spared = np.array([b is None or is_ours(b) for b in self.bots], np.int64)
        self.steps += 1
        _call_seats(
            batch.rows, batch.seats, self.seating, self.handicaps, spared, self.steps,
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
            elif is_ours(bot):
                self.actions[games] = bot.choose_actions(sights, keys)
            else:
                for game, sight in zip(games.tolist(), sights, strict=True):
                    self.actions[game] = self._ask_by_view(bot, game, sight)
        return waiting

    def step(self) -> None:
        """One action in each game, where every seat has a bot."""
        self.ask()
        self.batch.step(self.actions)

    def _ask_by_view(self, bot: Bot, game: int, sight: Bytes) -> int:
        if not as_sight(sight).table.draft.step:
            seat = self.batch.seat(game)
            view = view_of(self.batch, game, seat, handicap=self.handicaps.item(game, seat))
            move = bot.act(view)
            if not isinstance(move, Move) or move not in view.legal_moves:
                raise BotError(f"{type(bot).__name__} gave {move!r:.80}, which is not a legal move")
            holds = view.hand.weapons + view.hand.ammo > 0
            self._begun[game] = list(to_actions(move, view.seat, len(view.players), holds))
        return self._begun[game].pop(0)
