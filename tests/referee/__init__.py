"""A second, slow reading of the rules, which shares no code with the engine.

`check` walks through a game record and raises `Foul` at the first event that the rules do not
explain. It takes moves and chance outcomes from the record and works out all else itself.
"""

from contextlib import suppress

from tests.referee.days import play
from tests.referee.table import Table
from tests.referee.tape import EndOfRecord, Foul, Tape

__all__ = ["Foul", "Table", "check"]


def check(header, events, watch=None):
    """Check a record, which may stop early, and return the table as the record leaves it.

    An `act` event with a `legal` key must list exactly the legal moves. `watch(table, question,
    event)` is called before each move takes effect, so a caller can compare states.
    """
    table = Table(header, Tape(events), watch)
    with suppress(EndOfRecord):
        play(table)
    return table
