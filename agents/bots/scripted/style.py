"""The ladder's characters, and whose word each of them takes."""

from zombi_env.compiled import Bond, Code, Ledger, Sight, bonded, lowest_bit, members, rule


class Style(Code):
    TACTICIAN = 0
    STALLER = 1
    MARTYR = 2
    LIAR = 3
    DIPLOMAT = 4
    TRUSTING = 5


@rule
def talks(style: int) -> bool:
    """Whether it speaks and listens."""
    return style >= Style.LIAR


@rule
def honest(style: int) -> bool:
    """Whether it talks, and means what it says."""
    return style >= Style.DIPLOMAT


@rule
def my_team(sight: Sight) -> int:
    return members(sight, sight.seats[sight.table.me].team)


@rule
def credit(sight: Sight, style: int, seat: int, column: int) -> float:
    """Trust in a seat, from 0 to 1, by a ledger column of words kept and the next, of broken."""
    if not talks(style):
        return 0.0
    if style == Style.TRUSTING:
        return 1.0
    kept, broken = sight.seats[seat].ledger[column], sight.seats[seat].ledger[column + 1]
    return (kept + 1) / (kept + 1 + 4 * broken)


@rule
def keeps_pledges(sight: Sight, style: int, seat: int) -> bool:
    return credit(sight, style, seat, Ledger.PLEDGES_KEPT) > 0.5


@rule
def traitors(sight: Sight, style: int) -> int:
    """The opponents who have broken a deal with this team, if it bears grudges."""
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
    """The candidates that these seats have pledged, as far as their word is good."""
    found = 0
    while seats:
        seat = lowest_bit(seats)
        seats &= seats - 1
        if sight.seats[seat].pledge >= 0 and keeps_pledges(sight, style, seat):
            found |= 1 << sight.seats[seat].pledge
    return found
