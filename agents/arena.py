"""A batch of games with a bot in each seat."""

from collections.abc import Sequence

import numpy as np

from zombi_env.agents.bot import Bot, is_ours
from zombi_env.batch import Batch
from zombi_env.engine import kernels
from zombi_env.engine.chance import Purpose, mix
from zombi_env.engine.codes import NONE, Part
from zombi_env.engine.jit import entry
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.observe import look
from zombi_env.engine.primitives import lowest_bit
from zombi_env.engine.sights import Handicap, hinder
from zombi_env.engine.state import BOARD_BYTES, as_sight, as_state
from zombi_env.errors import BotError
from zombi_env.move import Move, to_actions
from zombi_env.view import View
from zombi_env.view_from_sight import to_view

TALK_MOVES = {"claim", "whisper", "pledge", "offer", "accept"}
DEAL_MOVES = {"offer", "accept"}


@entry
def _call_seats(
    games: Bytes,
    status: Ints,
    seating: Ints,
    handicaps: Ints,
    spared: Ints,
    key: int,
    actions: Ints,
    ends: Ints,
    queue: Ints,
    sights: Bytes,
    luck: Ints,
) -> None:
    """Queue the games bot by bot, each with its sight. A `spared` bot's forced moves are made."""
    at = 0
    for bot in range(len(spared)):
        for index in range(len(games)):
            seat = int(status[kernels.SEAT, index])
            if seat == NONE or seating[index, seat] != bot:
                continue
            game, sight = as_state(games[index]), as_sight(sights[at])
            look(game, seat, sight)
            hinder(sight, int(handicaps[index, seat]))
            if spared[bot] and not sight.legal & (sight.legal - 1):
                actions[index] = lowest_bit(sight.legal)
            else:
                queue[at], luck[at] = index, mix(mix(game.seed, Purpose.BOT), key)
                at += 1
        ends[bot] = at


@entry
def _write_teams(games: Bytes, teams: Ints) -> None:
    for index in range(len(games)):
        for seat in range(teams.shape[1]):
            teams[index, seat] = as_state(games[index]).board.seats[seat].team


def seat_teams(batch: Batch) -> Ints:
    """Each seat's team, a row for each game."""
    teams = np.empty((len(batch), batch.rules.players), np.int64)
    _write_teams(batch._games, teams)
    return teams


class Arena:
    """`seating[game, seat]` indexes `bots`, and `handicaps` holds that seat's Handicap bits.

    The caller may change all three between steps, and moves for any bot that is None. A
    BatchBot's luck follows from the game's seed and the step, not from the rest of the batch.
    """

    def __init__(self, batch: Batch, bots: Sequence[Bot | None]) -> None:
        self.batch, self.bots = batch, list(bots)
        self.seating = np.zeros((len(batch), batch.rules.players), np.int64)
        self.handicaps = np.zeros_like(self.seating)
        self.actions = np.zeros(len(batch), np.int64)
        self._queue, self._luck = np.zeros((2, len(batch)), np.int64)
        self._sights = np.zeros((len(batch), BOARD_BYTES), np.int8)
        self._begun: dict[int, list[int]] = {}
        self._steps = 0

    def ask(self) -> dict[int, tuple[Ints, Bytes, Ints]]:
        """Fill in `actions`. Gives the games, sights and luck of each None that has a choice."""
        batch, ends = self.batch, np.zeros(len(self.bots), np.int64)
        spared = np.array([b is None or is_ours(b) for b in self.bots], np.int64)
        self._steps += 1
        _call_seats(
            batch._games, batch._status, self.seating, self.handicaps, spared, self._steps,
            self.actions, ends, self._queue, self._sights, self._luck,
        )  # fmt: skip
        waiting, start = {}, 0
        for number, (bot, end) in enumerate(zip(self.bots, ends.tolist(), strict=True)):
            if end == start:
                continue
            part, start = slice(start, end), end
            games, sights, luck = self._queue[part], self._sights[part], self._luck[part]
            if bot is None:
                waiting[number] = games, sights, luck
            elif is_ours(bot):
                self.actions[games] = bot._choose(sights, luck)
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
            view = self._view(game)
            move = bot.act(view)
            if not isinstance(move, Move) or move not in view.legal_moves:
                raise BotError(f"{type(bot).__name__} gave {move!r:.80}, which is not a legal move")
            holds = view.hand.weapons + view.hand.ammo > 0
            self._begun[game] = list(to_actions(move, view.seat, len(view.players), holds))
        return self._begun[game].pop(0)

    def _view(self, game: int) -> View:
        """Made from the whole sight, since a seat that is deaf has the same legal moves."""
        batch, seat = self.batch, int(self.batch.seats[game])
        row, sight = batch._games[game], np.zeros(BOARD_BYTES, np.int8)
        kernels.observe(row, seat, sight, batch.observations[game], batch.masks[game])
        view, handicap = (
            to_view(sight, as_state(row).tally, batch.rules, None),
            self.handicaps[game, seat],
        )
        changes: dict[str, object] = {part.word: None for part in Part if handicap >> part & 1}
        if handicap & (Handicap.MUTE | Handicap.NO_DEALS):
            barred = TALK_MOVES if handicap & Handicap.MUTE else DEAL_MOVES
            changes["legal_moves"] = [move for move in view.legal_moves if move.type not in barred]
        return view.model_copy(update=changes) if changes else view
