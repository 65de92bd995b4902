"""Hold a game's record, and the view of each seat asked, against the referee's own table."""

import json

from tests.referee import check


def plain(move):
    fields = {name: value for name, value in vars(move).items() if value is not None}
    if not move.extra:
        del fields["extra"]
    return fields


def as_json(record):
    header, *events = json.loads(f"[{','.join(record.dumps().splitlines())}]")
    return header, events


def audit(game, turns, view_every=1):
    """Play the game, raise if the referee disagrees with anything, and return its table."""
    notes = []
    for number, moves in enumerate(turns, game.seed):
        view = None if number % view_every else game.view(game.seat)
        assert view is None or view.legal_moves == moves
        notes.append({"legal": [plain(move) for move in moves], "view": view})
    header, events = as_json(game.record())
    for act, note in zip([e for e in events if e["type"] == "act"], notes, strict=True):
        act.update(note)
    table = check(header, events, compare)
    assert table.scores == list(game.result.scores)
    assert game.result.rewards == tuple(table.scores[table.team[seat]] for seat in table.seats)
    assert game.result.days == table.day
    return table


def compare(table, question, act):
    if (view := act.pop("view")) is None:
        return
    seat, seats = view.seat, table.seats
    haunts = {zombie: room for room, zombies in table.haunting.items() for zombie in zombies}
    assert view.question.type == question
    assert (view.history.day, view.order.first) == (table.day, table.first)
    assert [(p.team, p.alive, p.room) for p in view.players] == [
        (table.team[s], s in table.room, table.room.get(s) or haunts.get(s)) for s in seats
    ]
    assert vars(view.zombies) == table.zombies
    hand = table.hands[seat]
    assert (view.hand.weapons, view.hand.ammo) == (hand["weapon"], hand["ammo"])
    assert view.cards.deck == len(table.deck)
    assert view.cards.hands == [hand.total() for hand in table.hands]
    assert view.cards.weapons_shown == table.shown
    assert view.history.ammo_spent == table.spent
    assert view.scout == table.scout
    assert view.forecast == (table.card if seat == table.scout and not table.revealed else None)
    assert view.history.horde == (table.card if table.revealed else None)
    assert view.talk.claim == table.claim
    hears = table.scout is not None and table.team[table.scout] == table.team[seat]
    assert view.talk.whisper == (table.whisper if hears else None)
    assert view.talk.truces == [(a, b) for a in seats for b in sorted(table.truces[a]) if a < b]
    sealed = table.rules["applications"] == "sealed" and question == "apply"
    assert [p.applied for p in view.players] == [
        None if sealed else table.applied.get(s) for s in seats
    ]
    assert (view.ledger is not None) == table.rules["ledger"]
    lines = zip(view.ledger, table.ledger, table.betrayed, strict=True) if view.ledger else ()
    for line, counts, betrayed in lines:
        ours = {**counts, "broke_with": sorted(betrayed)} if betrayed else counts
        assert {name: value for name, value in vars(line).items() if value} == ours
    if ballot := table.ballot:
        compare_vote(table, ballot, view)


def compare_vote(table, ballot, view):
    question = view.question
    in_sight = ballot.cast if table.rules["ballots"] == "open" else []
    assert [(b.seat, b.choice, b.extra + 1) for b in question.ballots] == sorted(
        (cast["seat"], cast["choice"], cast["votes"]) for cast in in_sight
    )
    assert view.order.voted == sorted(cast["seat"] for cast in ballot.cast)
    assert question.round == ballot.round
    if ballot.kind != "block":
        assert (question.kind, question.candidates) == (ballot.kind, ballot.candidates)
        assert question.blocked == ballot.blocked
        assert view.talk.pledges == [ballot.pledges.get(seat) for seat in table.seats]
        assert view.talk.deals == sorted(tuple(sorted(pair)) for pair in ballot.deals)
