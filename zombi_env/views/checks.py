"""Why a view cannot be true. A message starts with the field at fault."""

from collections.abc import Iterable, Iterator
from itertools import chain

from zombi_env.move import ANSWERS
from zombi_env.views.parts import AnswerQuestion, Ballot, Position, SearchQuestion, Talk, Voting

CAPACITY = {"attic": 1, "basement": 3}
BY_SEAT = {
    "talk": ("pledges",),
    "history": ("ammo_spent", "entered", "gift_to", "gift_from"),
    "cards": ("hands", "weapons_shown", "ammo_shown"),
    "habits": ("applied", "last_applied", "backed", "condemned"),
}


class FieldError(ValueError):
    """A value that cannot be, with the dotted path to it."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field, self.reason = field, reason

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}"


def require(holds: object, field: str, reason: str) -> None:
    """Raise a FieldError for `field` unless the condition `holds`."""
    if not holds:
        raise FieldError(field, reason)


def vote_room(view: Position, vote: Voting) -> str | None:
    if vote.kind == "victim":
        return view.players[vote.candidates[0]].room
    return "basement" if vote.kind == "search" else "hall"


def places(view: Position, vote: Voting) -> int:
    """Return how many candidates this round of the vote chooses."""
    return vote.places or _places_left(view, vote)


def _places_left(view: Position, vote: Voting) -> int:
    """Return how many places the vote has to give, less those of seats already admitted."""
    taken = sum(p.admitted and p.applied == vote.kind for p in view.players)
    return CAPACITY.get(vote.kind, 1) - taken


def standing_deals(talk: Talk) -> list[tuple[int, int]]:
    """Return the deals whose sides still pledge one candidate. At a table, people leave deals."""
    return [
        (a, b)
        for a, b in talk.deals
        if talk.pledges and talk.pledges[a] == talk.pledges[b] is not None
    ]


def _seats_in_ballots(ballots: list[Ballot]) -> list[int | None]:
    return [seat for ballot in ballots for seat in (ballot.seat, ballot.choice)]


def _seat_numbers_by_field(view: Position) -> Iterator[tuple[str, Iterable[int | None]]]:
    question, talk, history, order = view.question, view.talk, view.history, view.order
    yield "seat", [view.seat]
    yield "scout", [view.scout]
    yield "question.seat", [view.asked]
    if isinstance(question, Voting):
        yield "question.candidates", question.candidates
        yield "question.blocked", [question.blocked]
        yield "question.ballots", _seats_in_ballots(question.ballots)
    if isinstance(question, AnswerQuestion):
        yield "question.offer", [question.offer.seat, question.offer.choice]
    if talk:
        yield "talk.pledges", talk.pledges
        yield "talk.deals", chain(*talk.deals)
        yield "talk.truces", chain(*talk.truces)
    for seat, line in enumerate(view.ledger or ()):
        if line.broke_with:
            yield f"ledger.{seat}.broke_with", line.broke_with
    if history:
        yield "history.gave", chain(*history.gave)
    if history and history.last_vote:
        yield "history.last_vote.ballots", _seats_in_ballots(history.last_vote.ballots)
    if order:
        yield "order.first", [order.first]
        yield "order.again", order.again
        yield "order.voted", order.voted
    yield "legal_moves", {s for move in view.legal_moves for s in (move.choice, move.to)}


def check_sizes(view: Position) -> None:
    """Check that every seat number exists, and that each list by seat has the table's length."""
    # Here and below, loops build no message until it is needed: every request runs them.
    count = len(view.players)
    for field, seats in _seat_numbers_by_field(view):
        for seat in seats:
            if seat is not None and seat >= count:
                raise FieldError(field, f"no seat {seat} among {count} players")
    for name, fields in BY_SEAT.items():
        for field in fields if (part := getattr(view, name)) else ():
            if len(getattr(part, field)) not in (0, count):
                raise FieldError(f"{name}.{field}", f"needs {count} entries")
    for field in ("backed", "condemned") if view.habits else ():
        if not {len(row) for row in getattr(view.habits, field)} <= {count}:
            raise FieldError(f"habits.{field}", f"each row needs {count} entries")
    require(view.ledger is None or len(view.ledger) == count, "ledger", f"needs {count} entries")
    require(not view.cards or view.cards.hands, "cards.hands", f"needs {count} entries")
    sized = not view.rules or view.rules.players == max(count, 6)
    require(sized, "rules.players", f"must be {count}")


def _check_house(view: Position) -> None:
    """Check that teams, rooms, zombie counts and the viewer's hand are consistent."""
    players, count = view.players, len(view.players)
    teams = {player.team for player in players}
    numbered = len(teams) > 1 and teams == set(range(len(teams)))
    require(numbered, "players.team", "needs two or more teams, numbered from 0 with no gap")
    for seat, player in enumerate(players):
        if player.alive and not player.room:
            raise FieldError(f"players.{seat}.room", "a survivor is in a room")
        if player.admitted and player.applied not in CAPACITY:
            raise FieldError(f"players.{seat}.admitted", "needs `applied` to be attic or basement")
    survivors: list[str | None] = [player.room for player in players if player.alive]
    admitted: list[str | None] = [player.applied for player in players if player.admitted]
    haunted = [player.room for player in players if player.room and not player.alive]
    for room, most in CAPACITY.items():
        if (inside := survivors.count(room)) > most:
            raise FieldError(
                "players.room", f"{inside} survivors in the {room}, which holds {most}"
            )
        if (inside := admitted.count(room)) > most:
            raise FieldError("players.admitted", f"the {room} admits {most}, not {inside}")
    for room in haunted:
        if (haunting := haunted.count(room)) > getattr(view.zombies, room):
            raise FieldError(f"zombies.{room}", f"must count its {haunting} player-zombies")
    weapons = (count + 1) // 2  # some tables round up
    require(view.hand.weapons <= weapons, "hand.weapons", f"the game has at most {weapons} weapons")
    require(view.hand.ammo <= 2 * count, "hand.ammo", f"the game has {2 * count} ammo")
    held = view.hand.weapons + view.hand.ammo
    require(players[view.seat].alive or not held, "hand", "the eaten hold no cards")
    if view.cards:
        require(view.cards.hands[view.seat] == held, "cards.hands", f"the viewer holds {held}")
    require(
        not view.forecast or view.scout in (None, view.seat), "forecast", "is the scout's alone"
    )


def _check_vote(view: Position, vote: Voting) -> None:
    """Check a vote's candidates, pledges, deals and offer against the players."""
    require(
        vote.candidates, field := "question.candidates", "only a truce may be offered without any"
    )
    room = vote_room(view, vote)
    require(len(set(vote.candidates)) == len(vote.candidates), field, "names a seat twice")
    for seat in vote.candidates:
        player = view.players[seat]
        if not player.alive or player.room != room:
            raise FieldError(field, f"seat {seat} is no survivor in the {room or 'house'}")
    require(places(view, vote) > 0, "players.admitted", f"no place is left in the {vote.kind}")
    require(vote.blocked != view.asked, "question.blocked", "a blocked seat is not asked")
    if view.talk:
        pledges = view.talk.pledges or [None] * len(view.players)
        require(set(pledges) <= {None, *vote.candidates}, "talk.pledges", "must name candidates")
    if isinstance(vote, AnswerQuestion):
        offer = vote.offer
        require(offer.choice in vote.candidates, "question.offer.choice", "must be a candidate")
        speaker = offer.seat != view.asked and view.players[offer.seat].alive
        require(speaker, "question.offer.seat", "must be another survivor")


def _check_question(view: Position) -> None:
    """Check that the seat could be asked this question, and that the legal moves answer it."""
    question = view.question
    if question is None or view.asked != view.seat:
        require(not view.legal_moves, "legal_moves", "must be empty when the viewer is not asked")
    if not isinstance(question, Voting) and view.talk:
        idle = not view.talk.deals and set(view.talk.pledges) <= {None}
        require(idle, "talk", "pledges and deals exist only during a vote")
    if question is None or view.asked is None:
        return
    undead = question.type in ("block", "haunt")
    who = "a player-zombie" if undead else "a survivor"
    alive = view.players[view.asked].alive
    require(alive != undead, "question.type", f"only {who} is asked to {question.type}")
    if isinstance(question, SearchQuestion):
        known = [(card is not None) == (view.asked == view.seat) for card in question.drawn]
        require(all(known), "question.drawn", "the searcher sees all the cards, others none")
        room = view.players[view.asked].room
        company = sum(p.alive and p.room == room for p in view.players) > 1
        require(company or question.type == "keep", "question.type", "nobody to share with")
    if isinstance(question, Voting):
        _check_vote(view, question)
    answers = ("pass", *ANSWERS.get(question.type, (question.type,)))
    all_ammo = 2 * len(view.players)
    for index, move in enumerate(view.legal_moves):
        if move.type not in answers:
            raise FieldError(f"legal_moves.{index}", f"{move.type} does not answer {question.type}")
        if move.extra > all_ammo:
            raise FieldError(f"legal_moves.{index}.extra", f"the game has {all_ammo} ammo")


def check_possible(view: Position) -> None:
    """Refuse what no variant of the game could show. House rules may differ in the rest."""
    check_sizes(view)
    _check_house(view)
    _check_question(view)


def check_playable(view: Position) -> None:
    """Refuse also what our own rules could not go on from."""
    check_possible(view)
    players, question = view.players, view.question
    sizes = [sum(p.team == team for p in players) for team in range(5)]
    sizes = [size for size in sizes if size]
    require(set(sizes) <= {3, 4}, "players.team", f"teams have 3 or 4 players, not {sizes}")
    require(not view.rules or list(view.rules.teams) == sizes, "rules.teams", f"must be {sizes}")
    used = view.history.used if view.history else []
    require(len(set(used)) < 6, "history.used", "all six are shuffled again: leave them out")
    if view.cards:
        for seat, held in enumerate(view.cards.hands):
            shown = sum(s[seat] for s in (view.cards.weapons_shown, view.cards.ammo_shown) if s)
            require(shown <= held, "cards.hands", f"seat {seat} has shown more than it holds")
            require(players[seat].alive or not held, "cards.hands", "the eaten hold no cards")
    agreed = not view.talk or view.talk.deals == standing_deals(view.talk)
    require(agreed, "talk.deals", "both sides of a deal pledge its candidate")
    claimed = view.talk and (view.talk.claim or view.talk.whisper)
    require(view.scout is not None or view.forecast or not claimed, "scout", "a claim needs one")
    if question is None or view.asked is None:
        return
    asked = players[view.asked]
    if question.type in ("claim", "whisper"):
        require(view.scout in (None, view.asked), "scout", f"only the scout may {question.type}")
    if isinstance(question, SearchQuestion):
        require(asked.room == "basement", "question.seat", "the searcher is in the basement")
    gathered = question.type in ("claim", "whisper", "apply")
    gathered |= question.type == "window" and not question.night
    gathered |= isinstance(question, Voting) and question.kind in CAPACITY
    in_hall = all(p.room == "hall" for p in players if p.alive)
    require(in_hall or not gathered, "players.room", "by day all survivors are in the hall")
    if isinstance(question, Voting):
        require(question.round <= 2, "question.round", "a lot ends a vote after round 2")
        left = _places_left(view, question)
        require(question.places in (None, left), "question.places", f"our rules leave {left}")
        contest = len(question.candidates) > places(view, question)
        require(contest, "question.candidates", "a vote needs more candidates than places")
        here = question.round == 2 or asked.room == vote_room(view, question)
        require(here, "question.seat", "only those in the room vote in the first round")
        for ballot in question.ballots:
            named = question.type == "block" or ballot.choice in question.candidates
            require(named, "question.ballots", "must name candidates")
            early = question.type in ("vote", "block") and ballot.seat != view.asked
            require(early, "question.ballots", f"seat {ballot.seat} has not voted yet")
            sealed = not view.rules or view.rules.ballots == "sealed"
            own = ballot.seat == view.seat and ballot.extra <= view.hand.ammo
            require(own or not sealed, "question.ballots", "only one's own sealed ballot is known")
