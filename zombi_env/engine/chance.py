"""Chance keyed by seed, purpose and day, so one lot never shifts another."""

import numpy as np

from zombi_env.engine.jit.decorators import Code, rule


class Purpose(Code):
    SEATING = 1
    WEAPON = 2
    DECK = 3
    FIRST_SEAT = 4
    ATTIC = 5
    LOT = 6
    NEXT_GAME = 7
    REDRAW = 8
    BOT = 9
    TEMPERAMENT = 10
    WHIM = 11


@rule
def mix(key: int, value: int) -> int:
    """63 well-mixed bits from two non-negative numbers (SplitMix64's constants)."""
    # Ufuncs wrap round without a warning when interpreted.
    x = np.add(np.uint64(key), np.multiply(np.uint64(value + 1), np.uint64(0x9E3779B97F4A7C15)))
    x = np.multiply(x ^ (x >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    x = np.multiply(x ^ (x >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return int(np.int64((x ^ (x >> np.uint64(31))) >> np.uint64(1)))


@rule
def below(key: int, count: int) -> int:
    """A number from 0 to count - 1, from the top bits of a `mix`."""
    return ((key >> 16) * count) >> 47


@rule
def draw(seed: int, purpose: int, day: int, index: int, count: int) -> int:
    """Return a random number below `count`, fixed by the seed, purpose, day and index."""
    return below(mix(mix(mix(seed, purpose), day), index), count)


@rule
def shuffle(items: list[int], count: int, seed: int, purpose: int) -> None:
    for last in range(count - 1, 0, -1):
        other = draw(seed, purpose, 0, last, last + 1)
        items[last], items[other] = items[other], items[last]
