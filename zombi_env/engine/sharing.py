"""One step's games, shared out among threads.

Each thread has its own part, which stays in its cache, and then helps with the others' parts. So a
step never waits for a thread to start, where OpenMP's barrier is 30 times slower on a busy machine.
"""

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.engine.jit.decorators import entry, rule
from zombi_env.engine.jit.primitives import shared_add, shared_read, shared_write
from zombi_env.engine.kernels import run_games

SHARE = 16  # the fewest games taken at a time
PATIENCE = 200_000  # looks at a counter before a thread sleeps: a fraction of a millisecond
# `counters` has a row for each part, with how many of its games are taken, and a last row with
# how many of all are finished. The rows are wide, so that no two share a cache line.
COUNTER_WIDTH = 16


@rule
def take(counter: Ints, begin: int, end: int) -> tuple[int, int]:
    """Claim half of the games left in a part for this thread, and return their index range."""
    left = end - begin - shared_read(counter)
    if left <= 0:
        return end, end
    size = max(left // 2, SHARE)
    first = begin + shared_add(counter, size)
    return first, min(first + size, end)


@entry
def work(
    games: Bytes,
    status: Ints,
    observations: Bytes,
    masks: Bytes,
    done: Flags,
    rewards: Floats,
    autoreset: bool,
    counters: Ints,
    thread: int,
) -> bool:
    """Step games until none is left. Thread 0 starts the step, and returns whether it is done."""
    threads = len(counters) - 1
    if thread == 0:
        for row in range(threads, -1, -1):
            shared_write(counters[row], 0)
    idle = 0
    while idle < PATIENCE:
        played = 0
        for turn in range(thread, thread + threads):
            part = turn % threads
            begin, end = len(games) * part // threads, len(games) * (part + 1) // threads
            first, last = take(counters[part], begin, end)
            while first < end:
                run_games(games, status, observations, masks, done, rewards, autoreset, first, last)
                played += last - first
                first, last = take(counters[part], begin, end)
        if played:
            shared_add(counters[threads], played)
        idle = 0 if played else idle + threads
        if thread == 0 and shared_read(counters[threads]) == len(games):
            return True
    return False


@entry
def games_finished(counters: Ints) -> int:
    return shared_read(counters[len(counters) - 1])
