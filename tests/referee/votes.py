"""Votes, re-votes, lots and blocks. "Nobody" is None."""

from collections import Counter
from dataclasses import dataclass, field

from tests.referee import talk


@dataclass
class Ballot:
    """One round of a vote."""

    kind: str
    room: str
    round: int
    places: int
    candidates: list
    voters: list
    blocked: int | None
    pledges: dict = field(default_factory=dict)
    deals: set = field(default_factory=set)  # of frozenset pairs
    cast: list = field(default_factory=list)
    level: list = field(default_factory=list)  # those at the cut

    def committed(self, seat):
        return any(seat in pair for pair in self.deals)


def ascending(candidates):
    return sorted(candidates, key=lambda seat: (seat is None, seat))


def elect(table, kind, room, candidates, places=1):
    """A vote of the survivors in a room; returns the winners."""
    if len(candidates) <= places:
        return candidates
    blocked = block(table, room)
    here = [seat for seat in table.survivors(room) if seat != blocked]
    everyone = [seat for seat in table.survivors() if seat != blocked]
    return two_rounds(table, kind, room, candidates, places, here, everyone, blocked)


def block(table, room):
    blockers = table.haunting[room]
    if not blockers:
        return None
    candidates = [*table.survivors(room), None]
    if len(blockers) == 1:
        blocked = ask_blocker(table, blockers[0], candidates)
    else:
        everyone = table.player_zombies()
        [blocked] = two_rounds(table, "block", room, candidates, 1, blockers, everyone, None)
    table.expect("block", room=room, seat=blocked)
    table.paths["blocked nobody" if blocked is None else "blocked a survivor"] += 1
    return blocked


def ask_blocker(table, seat, candidates):
    legal = [{"type": "block"} if c is None else {"type": "block", "choice": c} for c in candidates]
    return table.ask(seat, "block", legal).get("choice")


def two_rounds(table, kind, room, candidates, places, voters, revoters, blocked):
    first = Ballot(kind, room, 1, places, candidates, table.in_order(voters), blocked)
    chosen = hold(table, first)
    if len(chosen) < places:
        if chosen:
            table.paths["re-vote for the places left"] += 1
        rest = [seat for seat in candidates if seat not in chosen]
        if table.rules["revote"] == "tied" and rest != first.level:
            table.paths[f"fewer stand in the {kind} re-vote"] += 1
            rest = first.level
        left = places - len(chosen)
        chosen += hold(table, Ballot(kind, room, 2, left, rest, table.in_order(revoters), blocked))
    return chosen


def hold(table, ballot):
    """One round, from its talk to its count; returns those whom it settles."""
    table.ballot = ballot
    table.paths[f"{ballot.kind} vote, round {ballot.round}"] += 1
    if ballot.kind == "block":
        for seat in ballot.voters:
            choice = ask_blocker(table, seat, ballot.candidates)
            ballot.cast.append({"seat": seat, "choice": choice, "votes": 1})
    else:
        talk.discuss(table, ballot)
        cast_ballots(table, ballot)
        talk.settle(table, ballot)
    table.ballot = None
    return count(table, ballot)


def cast_ballots(table, ballot):
    in_sight = table.rules["ballots"] == "open"
    for seat in ballot.voters:
        legal = [
            {"type": "vote", "choice": choice} | ({"extra": extra} if extra else {})
            for choice in talk.permitted(table, ballot, seat)
            for extra in range(table.usable_ammo(seat) + 1)
        ]
        move = table.ask(seat, "vote", legal)
        extra = move.get("extra", 0)
        ballot.cast.append({"seat": seat, "choice": move["choice"], "votes": 1 + extra})
        if extra:
            table.paths["several extra votes" if extra > 1 else "an extra vote"] += 1
        if in_sight:
            table.spend(seat, extra)
    if not in_sight:
        for cast in ballot.cast:
            table.spend(cast["seat"], cast["votes"] - 1)


def count(table, ballot):
    tally = Counter()
    for cast in ballot.cast:
        tally[cast["choice"]] += cast["votes"]
    cut = sorted((tally[seat] for seat in ballot.candidates), reverse=True)[ballot.places - 1]
    chosen = [seat for seat in ballot.candidates if tally[seat] > cut]
    level = ballot.level = [seat for seat in ballot.candidates if tally[seat] == cut]
    lot = []
    if len(chosen) + len(level) == ballot.places:
        chosen += level
    elif ballot.round == 2:
        lot = level
        lucky = [seat for seat in lot if seat in table.tape.peek("vote")["chosen"]]
        table.tape.require(len(chosen) + len(lucky) == ballot.places, "an impossible lot")
        chosen += lucky
        table.paths[f"{ballot.kind} lot"] += 1
        if len(lucky) > 1:
            table.paths["lot for several places"] += 1
    elif cut == 0:
        table.paths["tie at zero votes"] += 1
    table.expect(
        "vote",
        kind=ballot.kind,
        room=ballot.room,
        round=ballot.round,
        places=ballot.places,
        candidates=ascending(ballot.candidates),
        ballots=ballot.cast,
        chosen=ascending(chosen),
        lot=ascending(lot),
    )
    return chosen
