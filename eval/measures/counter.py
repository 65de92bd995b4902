"""Counts the columns of `conduct.py` from the events that each action logs. Sets of seats are bits.

`mine` is the set of seats whose conduct is counted, and `counts` is one game's row of columns.
"""

from ctypes import Structure, sizeof
from typing import Annotated

import numpy as np

from zombi_env.agents.bots.scripted.base import excess_zombies
from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.compiled import (
    MAX_PLAYERS,
    NONE,
    Card,
    Int8,
    Int32,
    Log,
    LogEntry,
    Phase,
    State,
    Terms,
    Vote,
    as_state,
    card_room,
    entry,
    has,
    members,
    reader,
    rule,
    struct,
)
from zombi_env.eval.measures.conduct import COLUMNS, Claim, Deal, Habit, Promise

PROMISES, CLAIMS, DEALS = len(Promise), len(Claim), len(Deal)
FIRST_CLAIM, FIRST_DEAL = map(COLUMNS.index, ("hall_forecasts", "other_deals_offered_within"))


@struct
class Memory(Structure):
    """What the counts need of a game's past."""

    partners: Annotated[list[Int32], MAX_PLAYERS]  # by seat: whom it has a deal with in this vote
    weapons_from: Annotated[list[Int32], MAX_PLAYERS]  # by receiver, in this card window
    ammo_from: Annotated[list[Int32], MAX_PLAYERS]
    wronged: Annotated[list[Int32], MAX_PLAYERS]  # by team: the seats that it has betrayed
    refused: Annotated[list[Int8], MAX_PLAYERS**2]  # in this round, by listener and candidate
    could_shoot: Int32  # who could have saved their room at their last turn tonight
    window: Int32  # a number that identifies the card window, or 0 outside one


as_memory = reader(Memory)


@rule
def deal_columns(game: State, seat: int, other: int, vote: int) -> int:
    """Return the first of the columns that count such a deal: by kind of vote, and by side."""
    across = game.board.seats[seat].team != game.board.seats[other].team
    return FIRST_DEAL + DEALS * ((2 if vote == Vote.VICTIM else 0) + (1 if across else 0))


@rule
def count_offer(
    game: State, offer: LogEntry, answer: LogEntry, mine: int, memory: Memory, counts: Ints
) -> None:
    """Count an offer with its answer, and remember the two as partners if it was accepted."""
    speaker, listener, accepted = offer.seat, offer.a, answer.b
    theirs, ours = game.board.seats[speaker].team, game.board.seats[listener].team
    at = deal_columns(game, speaker, listener, answer.c)
    spoke, heard = (mine >> speaker) & 1, (mine >> listener) & 1
    counts[Habit.TABLE_OFFERS] += 1
    counts[at + Deal.OFFERED] += spoke
    counts[at + Deal.RECEIVED] += heard
    if heard and theirs != ours:
        betrayers = memory.wronged[theirs] & members(game.board, ours)
        counts[Habit.OFFERS_FROM_BETRAYERS if betrayers else Habit.OFFERS_FROM_OTHERS] += 1
        counts[Habit.TAKEN_FROM_BETRAYERS if betrayers else Habit.TAKEN_FROM_OTHERS] += accepted
    if heard and theirs == ours and not accepted:
        counts[Habit.TEAMMATES_REFUSED] += 1
        memory.refused[listener * MAX_PLAYERS + answer.a] += 1
    if not accepted:
        return
    memory.partners[speaker] |= 1 << listener
    memory.partners[listener] |= 1 << speaker
    counts[at + Deal.ACCEPTED] += spoke
    counts[at + Deal.TAKEN] += heard
    counts[at + Deal.MADE] += spoke + heard
    if offer.b != Terms.REQUEST:
        counts[at + Deal.PAID] += spoke + heard
    if offer.b != Terms.REQUEST or offer.c:
        counts[at + Deal.REAL] += spoke + heard
        counts[Habit.TABLE_DEALS_REAL_ACROSS] += theirs != ours


@rule
def count_ballot(game: State, event: LogEntry, partners: int, counts: Ints) -> None:
    """Count a ballot, whether it kept its pledge, and each deal that it kept or broke."""
    kept, vote, betrayed = event.a, event.b, event.c
    at = PROMISES if vote == Vote.VICTIM else 0
    counts[at + Promise.BALLOTS] += 1
    if kept != NONE:
        counts[at + Promise.PLEDGES] += 1
        counts[at + Promise.PLEDGES_KEPT] += kept
    for other in range(game.board.table.players):
        if has(partners | betrayed, other):
            at = deal_columns(game, event.seat, other, vote)
            counts[at + (Deal.BROKEN if has(betrayed, other) else Deal.KEPT)] += 1


@rule
def count_loyalty(game: State, at: int, memory: Memory, counts: Ints) -> None:
    """Count whether the ballot at `at` names whom a teammate asked for in vain, or a teammate."""
    voter, choice, kind = game.log[at].seat, game.log[at].a, game.log[at].c
    if kind == Vote.BLOCK:
        return
    counts[Habit.REFUSED_YET_VOTED] += memory.refused[voter * MAX_PLAYERS + choice]
    for seat in range(game.board.table.players):
        memory.refused[voter * MAX_PLAYERS + seat] = 0
    while game.log[at].type != Log.CANDIDATES:  # which follows a round's ballots
        at += 1
    team = members(game.board, game.board.seats[voter].team)
    if kind == Vote.VICTIM and game.log[at].c & ~team:
        counts[Habit.BALLOTS_WITH_OPPONENT] += 1
        counts[Habit.BALLOTS_AGAINST_TEAMMATE] += has(team, choice)


@rule
def count_claim(game: State, event: LogEntry, counts: Ints) -> None:
    """Count a scout's claim or whisper, whether it is true, and whether it names a used card."""
    at = FIRST_CLAIM + CLAIMS * card_room(game.forecast)
    counts[at + (Claim.WHISPERS if event.b else Claim.CLAIMS)] += 1
    counts[at + (Claim.WHISPERS_TRUE if event.b else Claim.CLAIMS_TRUE)] += event.a == game.forecast
    counts[Habit.CARDS_NAMED] += 1
    counts[Habit.USED_CARDS_NAMED] += game.board.table.used[event.a - 1]


@rule
def count_event(game: State, at: int, mine: int, memory: Memory, counts: Ints) -> None:
    """Count entry `at` of the game's log, and remember what later events need of it."""
    event = game.log[at]
    if event.type == Log.OFFER:
        count_offer(game, event, game.log[at + 1], mine, memory, counts)
    elif event.type == Log.BALLOT and has(mine, event.seat):
        count_loyalty(game, at, memory, counts)
    elif event.type == Log.PROMISES:
        if has(mine, event.seat):
            count_ballot(game, event, memory.partners[event.seat], counts)
        memory.partners[event.seat] = 0
        memory.wronged[game.board.seats[event.seat].team] |= event.c
    elif event.type == Log.GIVE and at == 0:  # a later one is a deal's payment
        givers = memory.weapons_from if event.b == Card.WEAPON else memory.ammo_from
        givers[event.a] |= 1 << event.seat
        if has(mine, event.seat):
            counts[Habit.WINDOW_GIFTS] += 1
            counts[Habit.GIFTS_HANDED_BACK] += has(givers[event.seat], event.a)
    elif event.type == Log.FORECAST and has(mine, event.seat):
        counts[FIRST_CLAIM + CLAIMS * card_room(event.a) + Claim.FORECASTS] += 1
    elif event.type == Log.CLAIM and has(mine, event.seat):
        count_claim(game, event, counts)
    elif event.type == Log.EATEN and has(mine, event.seat):
        counts[Habit.TIMES_EATEN] += 1
        counts[Habit.EATEN_WITH_AMMO] += has(memory.could_shoot, event.seat)
    elif event.type == Log.DAWN:
        memory.could_shoot = 0


@rule
def watch_window(game: State, memory: Memory) -> None:
    """Forget gifts when a card window changes, and note if the mover could save its room."""
    table = game.board.table
    window = 8 * game.tally.day + 4 * table.night + table.room if table.phase == Phase.WINDOW else 0
    if window != memory.window:
        memory.window = window
        for seat in range(table.players):
            memory.weapons_from[seat] = memory.ammo_from[seat] = 0
    if window and table.night:
        own, excess = game.secrets[table.turn], excess_zombies(game.board, table.room)
        memory.could_shoot &= ~(1 << table.turn)
        memory.could_shoot |= (own.weapons > 0 and 0 < excess <= own.ammo) << table.turn


@entry
def _count_logs(games: Bytes, numbers: Ints, mine: Ints, memories: Bytes, counts: Ints) -> None:
    """Add what each game's last action logged to that game's row of `counts`."""
    for row in range(len(games)):
        game, index = as_state(games[row]), numbers[row]
        memory = as_memory(memories[index])
        for at in range(game.logged):
            count_event(game, at, int(mine[index]), memory, counts[index])
        watch_window(game, memory)
        counts[index, Habit.GAMES_WATCHED] = 1


class ConductCounter:
    """Fills `counts`, games x COLUMNS, for the seats marked in `mine`, games x seats."""

    def __init__(self, mine: Flags) -> None:
        self._mine = mine.astype(np.int64) @ (1 << np.arange(mine.shape[1], dtype=np.int64))
        self._memories = np.zeros((len(mine), sizeof(Memory)), np.int8)
        self.counts = np.zeros((len(mine), len(COLUMNS)), np.int64)

    def read(self, games: Bytes, numbers: Ints) -> None:
        """Call it once after each step, with each game's row in `mine`."""
        _count_logs(games, numbers, self._mine, self._memories, self.counts)
