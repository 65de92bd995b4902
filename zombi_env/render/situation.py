"""A scene in sentences, a paragraph to each function. What is unknown is left unsaid."""

from collections.abc import Iterator

from zombi_env.render.scene import Scene
from zombi_env.render.words import (
    CARDS,
    ROOMS,
    TEAMS,
    TERMS,
    VOTES,
    attic_card,
    count,
    hand,
    listed,
)
from zombi_env.views.checks import places, vote_room
from zombi_env.views.parts import AnswerQuestion, Ballot, LedgerLine, Voting


def teams(scene: Scene) -> Iterator[str]:
    for team, seats in enumerate(scene.teams()):
        living = [seat for seat in seats if scene.view.players[seat].alive]
        eaten = [seat for seat in seats if seat not in living]
        line = f"Team {TEAMS[team]} has {count(len(living), 'survivor')}"
        line += f": {scene.cast.names(living)}." if living else "."
        yield line + (f" Eaten: {scene.cast.names(eaten)}." if eaten else "")


def house(scene: Scene) -> Iterator[str]:
    names = scene.cast.names
    for room in ROOMS:
        haunting = scene.seats(room, alive=False)
        zombies = count(getattr(scene.view.zombies, room), "zombie")
        zombies += f", counting {names(haunting)}" if haunting else ""
        yield f"{room.capitalize()}: {names(scene.seats(room, alive=True))}; {zombies}."
    if outside := scene.seats(None, alive=False):
        yield f"Player-zombies outside: {names(outside)}."


def cards(scene: Scene) -> Iterator[str]:
    known, cast = scene.view.cards, scene.cast
    for seat, held in scene.hands.items():
        if seat == cast.viewer:
            yield f"You hold {hand(held.weapons, held.ammo)}."
        elif held.weapons or held.ammo:
            yield f"{cast.name(seat)} holds {hand(held.weapons, held.ammo)}."
    if known is None:
        return
    for seat, size in enumerate(known.hands):
        shown = [each[seat] if each else 0 for each in (known.weapons_shown, known.ammo_shown)]
        if size and seat not in scene.hands:
            seen = f", and has shown {hand(*shown)}" if any(shown) else ""
            yield f"{cast.name(seat)} holds {count(size, 'card')}{seen}."
    order = f", top first: {', '.join(map(str, scene.deck))}" if scene.deck else ""
    yield f"The basement deck has {count(known.deck, 'card')}{order}."


def _ballots_text(scene: Scene, ballots: list[Ballot]) -> str:
    return scene.cast.ballots((ballot.seat, ballot.choice, ballot.extra) for ballot in ballots)


def _ledger_phrases(line: LedgerLine) -> list[str]:
    """Return a phrase such as "2 of 3 pledges kept" for each kind of promise that was made."""
    columns = {
        "claims true": (line.claims_true, line.claims_false),
        "pledges kept": (line.pledges_kept, line.pledges_broken),
        "deals with teammates kept": (line.team_deals_kept, line.team_deals_broken),
        "deals with others kept": (line.other_deals_kept, line.other_deals_broken),
    }
    return [f"{good} of {good + bad} {what}" for what, (good, bad) in columns.items() if good + bad]


def past(scene: Scene) -> Iterator[str]:
    """Yield sentences on the ledger, ammo spent, gifts, used attic cards and the last vote."""
    cast, history = scene.cast, scene.view.history
    for seat, line in enumerate(scene.view.ledger or ()):
        broke = [f"broke a deal with {cast.names(line.broke_with)}"] if line.broke_with else []
        if entries := _ledger_phrases(line) + broke:
            yield f"Ledger for {cast.name(seat)}: {', '.join(entries)}."
    if history is None:
        return
    if spent := [f"{n} by {cast.name(seat)}" for seat, n in enumerate(history.ammo_spent) if n]:
        yield f"Ammo spent: {', '.join(spent)}."
    gifts = []
    for giver, to in history.gave:
        mine = history.gift_to if giver == cast.viewer else history.gift_from
        card = cast.viewer in (giver, to) and mine and mine[to if giver == cast.viewer else giver]
        gifts.append(f"{cast.name(giver)} to {cast.name(to)}" + (f" ({card})" if card else ""))
    if gifts:
        yield f"Cards given so far: {'; '.join(gifts)}."
    if history.used:
        yield f"Attic cards used up: {listed(map(str, history.used))}."
    if last := history.last_vote:
        yield f"The last vote, {VOTES[last.kind]}: {_ballots_text(scene, last.ballots)}."


def today(scene: Scene) -> Iterator[str]:
    """Yield sentences on today's turn order, scout, claims, applications and truces."""
    view, cast = scene.view, scene.cast
    if view.question is None:
        return
    if view.order:
        yield f"Today's turns start from {cast.name(view.order.first)}."
    if view.scout is not None:
        yield f"Today's scout: {cast.name(view.scout)}."
    for what, card in (
        ("Only the scout knows that the attic card sends", scene.forecast),
        ("The scout claimed that the card sends", view.talk and view.talk.claim),
        ("The scout whispered to teammates that it sends", scene.whisper),
        ("The card was revealed, and sent", view.history and view.history.horde),
    ):
        if card:
            yield f"{what} {attic_card(card)}."
    if not scene.night and view.question.type != "haunt":
        for room in ROOMS:
            asking = [seat for seat, each in enumerate(view.players) if each.applied == room]
            inside = [seat for seat in asking if view.players[seat].admitted]
            admitted = f" Admitted: {cast.names(inside)}." if inside else ""
            if asking:
                yield f"Picked the {room}: {cast.names(asking)}.{admitted}"
    if view.talk and view.talk.truces:
        yield f"Truces until morning: {'; '.join(map(cast.names, view.talk.truces))}."


def _describe_vote(scene: Scene, vote: Voting) -> Iterator[str]:
    view, cast = scene.view, scene.cast
    seats = count(places(view, vote), "place")
    stake = f"in the {vote_room(view, vote)}" if vote.kind == "victim" else f"for {seats}"
    yield f"Candidates {stake}: {cast.names(vote.candidates)}."
    if vote.blocked is not None:
        yield f"Blocked from this vote: {cast.name(vote.blocked)}."
    if talk := view.talk:
        pledges = [(seat, each, 0) for seat, each in enumerate(talk.pledges) if each is not None]
        if pledges:
            yield f"Pledged: {cast.ballots(pledges)}."
        if talk.deals:
            yield f"Deals for this ballot: {'; '.join(map(cast.names, talk.deals))}."
    if scene.ballots:
        yield f"Ballots cast: {_ballots_text(scene, scene.ballots)}."
    seen = {ballot.seat for ballot in scene.ballots}
    if sealed := [seat for seat in (view.order.voted if view.order else ()) if seat not in seen]:
        yield f"Sealed ballots are in from {cast.names(sealed)}."
    if isinstance(vote, AnswerQuestion):
        offer = vote.offer
        yield (
            f"{cast.subject(offer.seat)} asked {cast.name(view.asked)} to vote for "
            f"{cast.name(offer.choice)}, with {TERMS[offer.terms]}."
        )


def question(scene: Scene) -> Iterator[str]:
    if isinstance(scene.view.question, Voting):
        yield from _describe_vote(scene, scene.view.question)
    if any(scene.drawn):
        yield f"From the search: {listed(CARDS[card] for card in scene.drawn)}."
    yield scene.turn
