"""The six styles of the ladder's scripts, and whose word each of them believes."""

from zombi_env.agents.bots.scripted.base import my_team
from zombi_env.compiled import Bond, Code, Ledger, Sight, bonded, lowest_bit, rule


class Style(Code):
    TACTICIAN = 0
    STALLER = 1
    MARTYR = 2
    LIAR = 3
    DIPLOMAT = 4
    TRUSTING = 5


@rule
def uses_talk(style: int) -> bool:
    """Return whether this style speaks and listens."""
    return style >= Style.LIAR


@rule
def talks_honestly(style: int) -> bool:
    """Return whether this style speaks, and keeps its word."""
    return style >= Style.DIPLOMAT


@rule
def trust_in(sight: Sight, style: int, seat: int, column: int) -> float:
    """Return trust in a seat, from 0 to 1, by its ledger: `column` counts kept, the next broken."""
    if not uses_talk(style):
        return 0.0
    if style == Style.TRUSTING:
        return 1.0
    kept, broken = sight.seats[seat].ledger[column], sight.seats[seat].ledger[column + 1]
    return (kept + 1) / (kept + 1 + 4 * broken)


@rule
def keeps_pledges(sight: Sight, style: int, seat: int) -> bool:
    """Return whether this style believes that seat's pledges."""
    return trust_in(sight, style, seat, Ledger.PLEDGES_KEPT) > 0.5


@rule
def traitors(sight: Sight, style: int) -> int:
    """Return the set of opponents who broke a deal with the team. Only `diplomat` keeps it."""
    if style != Style.DIPLOMAT:
        return 0
    team, found = my_team(sight), 0
    for seat in range(sight.table.players):
        broke = sight.seats[seat].ledger[Ledger.OTHER_DEALS_BROKEN]
        if broke and bonded(sight, seat, Bond.BROKE) & team:
            found |= 1 << seat
    return found & ~team


@rule
def pledged_by(sight: Sight, style: int, seats: int) -> int:
    """Return the set of candidates that these seats have pledged, if it believes them."""
    found = 0
    while seats:
        seat = lowest_bit(seats)
        seats &= seats - 1
        if sight.seats[seat].pledge >= 0 and keeps_pledges(sight, style, seat):
            found |= 1 << sight.seats[seat].pledge
    return found
