"""The conduct that people at a table notice, counted from each game's log."""

from ctypes import Structure, sizeof
from typing import Annotated

from zombi_env.arrays import Ints
from zombi_env.compiled import (
    MAX_PLAYERS,
    Card,
    Code,
    Int32,
    Log,
    LogEntry,
    Phase,
    State,
    count_bits,
    has,
    members,
    reader,
    rule,
    struct,
    survivors_in,
)


class Habit(Code):
    GAMES_WATCHED = 0
    TABLE_OFFERS = 1
    CARDS_NAMED = 2
    USED_CARDS_NAMED = 3
    WINDOW_GIFTS = 4
    GIFTS_HANDED_BACK = 5
    TIMES_EATEN = 6
    EATEN_WITH_AMMO = 7
    OFFERS_FROM_BETRAYERS = 8
    TAKEN_FROM_BETRAYERS = 9
    OFFERS_FROM_OTHERS = 10
    TAKEN_FROM_OTHERS = 11


@struct
class Memory(Structure):
    """What the counts need of a game's past. Sets of seats are bits."""

    weapons_from: Annotated[list[Int32], MAX_PLAYERS]  # by receiver, in this window
    ammo_from: Annotated[list[Int32], MAX_PLAYERS]
    wronged: Annotated[list[Int32], MAX_PLAYERS]  # by team: the seats that it has betrayed
    could_shoot: Int32  # who could have stopped tonight's meal at their last turn
    window: Int32


MEMORY_BYTES, as_memory = sizeof(Memory), reader(Memory)


@rule
def count_gift(gift: LogEntry, mine: int, memory: Memory, counts: Ints) -> None:
    givers = memory.weapons_from if gift.b == Card.WEAPON else memory.ammo_from
    givers[gift.a] |= 1 << gift.seat
    if has(mine, gift.seat):
        counts[Habit.WINDOW_GIFTS] += 1
        counts[Habit.GIFTS_HANDED_BACK] += has(givers[gift.seat], gift.a)


@rule
def count_answer(game: State, offer: LogEntry, accepted: int, memory: Memory, counts: Ints) -> None:
    theirs, ours = game.board.seats[offer.seat].team, game.board.seats[offer.a].team
    if theirs != ours:
        betrayers = memory.wronged[theirs] & members(game.board, ours)
        counts[Habit.OFFERS_FROM_BETRAYERS if betrayers else Habit.OFFERS_FROM_OTHERS] += 1
        counts[Habit.TAKEN_FROM_BETRAYERS if betrayers else Habit.TAKEN_FROM_OTHERS] += accepted


@rule
def watch_window(game: State, memory: Memory) -> None:
    table = game.board.table
    window = 8 * game.tally.day + 4 * table.night + table.room if table.phase == Phase.WINDOW else 0
    if window != memory.window:
        memory.window = window
        for seat in range(table.players):
            memory.weapons_from[seat] = memory.ammo_from[seat] = 0
    if window and table.night:
        excess = table.zombies[table.room] - count_bits(survivors_in(game.board, table.room))
        own = game.secrets[table.turn]
        memory.could_shoot &= ~(1 << table.turn)
        memory.could_shoot |= (own.weapons > 0 and 0 < excess <= own.ammo) << table.turn


@rule
def count_habits(game: State, mine: int, memory: Memory, counts: Ints) -> None:
    counts[Habit.GAMES_WATCHED] = 1
    for at in range(game.logged):
        event = game.log[at]
        if event.type == Log.OFFER:
            counts[Habit.TABLE_OFFERS] += 1
            if has(mine, event.a):
                count_answer(game, event, game.log[at + 1].b, memory, counts)
        elif event.type == Log.PROMISES:
            memory.wronged[game.board.seats[event.seat].team] |= event.c
        elif event.type == Log.GIVE and at == 0:  # a deal's payment follows its offer
            count_gift(event, mine, memory, counts)
        elif event.type == Log.CLAIM and has(mine, event.seat):
            counts[Habit.CARDS_NAMED] += 1
            counts[Habit.USED_CARDS_NAMED] += game.board.table.used[event.a - 1]
        elif event.type == Log.EATEN and has(mine, event.seat):
            counts[Habit.TIMES_EATEN] += 1
            counts[Habit.EATEN_WITH_AMMO] += has(memory.could_shoot, event.seat)
        elif event.type == Log.DAWN:
            memory.could_shoot = 0
    watch_window(game, memory)
