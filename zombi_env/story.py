"""A record told in words: whole, or as one seat could know it."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from zombi_env.errors import ZombiError
from zombi_env.events import FIELDS, Event
from zombi_env.record import Header, Record
from zombi_env.words import (
    CARDS,
    ROOMS,
    TEAMS,
    TERMS,
    VOTES,
    Cast,
    attic_card,
    count,
    listed,
    options,
)

__all__ = ["tell"]

OUTCOMES = {"search": "Searcher", "victim": "Victim", "block": "Chosen"}
REASONS = {"hall_empty": "The hall was empty", "day_limit": "The last night was over"}
IN_ONE_LINE = ("apply", "pledge", "haunt", "shoot")
LOOK_AHEAD = 200  # more events than three laps of talk can hold


def _as_known(event: Event, before: Event | None, seat: int, team: list[int]) -> Event | None:
    kind, own = event["type"], event.get("seat") == seat
    if kind == "deck" or (kind == "act" and not own):
        return None
    if kind == "claim" and event["whisper"] and event["seat"] not in team:
        return None
    if kind == "forecast" and not own:
        return event | {"card": None}
    if kind == "search" and not own:
        given = event["given"] if event["to"] == seat else None
        return event | {"drawn": [None] * len(event["drawn"]), "kept": None, "given": given}
    if kind == "give" and not own and event["to"] != seat and not _pays(before, event):
        return event | {"card": None}
    return event


def _pays(before: Event | None, gift: Event) -> bool:
    """Whether the gift is a deal's payment, whose card the deal has named."""
    deal = {"type": "offer", "accepted": True, "seat": gift["seat"], "terms": gift["card"]}
    return before is not None and deal.items() <= before.items() and before["to"] == gift["to"]


def _offered(event: Event, after: Event) -> bool:
    """Whether this is a pledge that the offer after it will tell."""
    if event["type"] != "pledge":
        return False
    return {"type": "offer", "seat": event["seat"]}.items() <= after.items()


def known_events(record: Record, seat: int | None) -> list[Event]:
    """The events that a seat saw, with None for each card that it did not see."""
    last = record.header.rules.players - 1
    if seat is None:
        return record.events
    if not isinstance(seat, int) or not 0 <= seat <= last:
        raise ZombiError(f"seat must be a number from 0 to {last}, not {seat!r:.40}")
    team = next(team for team in record.header.teams if seat in team)
    befores = [None, *record.events]
    known = (_as_known(*pair, seat, team) for pair in zip(record.events, befores, strict=False))
    return [event for event in known if event]


def _title(vote: Event) -> str:
    where = f" in the {vote['room']}" if vote["kind"] in ("victim", "block") else ""
    return f"{'vote' if vote['round'] == 1 else 're-vote'} {VOTES[vote['kind']]}{where}"


class Narrator:
    """Tells events in order, and remembers promises until their ballots are shown."""

    def __init__(self, header: Header, seat: int | None) -> None:
        self.cast = Cast(header.names or [None] * header.rules.players, seat)
        self._header = header
        self._team = {seat: team for team in header.teams for seat in team}
        self._pledges: dict[int, int] = {}
        self._deals: set[tuple[int, int]] = set()
        self._truces: set[tuple[int, int]] = set()

    def opening(self) -> Iterator[str]:
        for team, seats in enumerate(self._header.teams):
            yield f"Team {TEAMS[team]}: {self.cast.names(seats)}."
        yield options(self._header.rules)

    def lines(self, events: list[Event]) -> Iterator[str]:
        """Go on with the story. A line that is not indented starts a day, or ends the game."""
        told = [event for event in events if event["type"] != "act"]
        told = [event for event, after in pairwise([*told, {}]) if not _offered(event, after)]
        runs = [(kind, list(run)) for kind, run in groupby(told, lambda event: event["type"])]
        for at, (kind, run) in enumerate(runs):
            if kind in ("pledge", "offer") and not self._pledges:
                later = (runs[each][1][0] for each in range(at, min(at + LOOK_AHEAD, len(runs))))
                if vote := next((event for event in later if event["type"] == "vote"), None):
                    yield f"  Talk before the {_title(vote)}."
            if kind in IN_ONE_LINE:
                yield "  " + self._together(kind, run)
            else:
                for event in run:
                    indent = "" if kind in ("deal", "deck", "dawn", "end") else "  "
                    yield from (indent + line for line in self._one(event))

    def _together(self, kind: str, run: list[Event]) -> str:
        cast, parts = self.cast, []
        if kind == "pledge":
            pledges = {event["seat"]: event["choice"] for event in run}
            self._pledges |= pledges
            for choice in dict.fromkeys(pledges.values()):
                first, *rest = [seat for seat in pledges if pledges[seat] == choice]
                who = listed([cast.subject(first), *map(cast.name, rest)])
                parts.append(f"{who} pledged to vote for {cast.name(choice)}.")
            return " ".join(parts)
        if kind == "shoot":
            for (seat, room), shots in groupby(run, lambda event: (event["seat"], event["room"])):
                killed = count(len(list(shots)), "zombie")
                parts.append(f"{cast.subject(seat)} shot {killed} in the {room}.")
            return " ".join(parts)
        for room in (*ROOMS, None):
            if seats := [event["seat"] for event in run if event["room"] == room]:
                parts.append(f"{room or 'outside'} ({cast.names(seats)})")
        return f"{'Rooms picked' if kind == 'apply' else 'Haunting'}: {', '.join(parts)}."

    def _one(self, event: Event) -> Iterator[str]:
        cast = self.cast
        seat = event["seat"] if "seat" in FIELDS.get(event["type"], ()) else None
        who = "" if seat is None else cast.subject(seat)
        match event["type"]:
            case "deal":
                yield f"{who} started with a weapon, for the smaller team."
            case "deck":
                yield f"The basement deck, top first: {', '.join(event['cards'])}."
            case "dawn":
                self._truces.clear()
                yield ""
                yield f"Day {event['day']}. Turns start from {cast.name(event['first'])}."
            case "search":
                drawn, to = event["drawn"], event["to"]
                found = listed(map(CARDS.__getitem__, drawn)) if any(drawn) else ""
                did = [f"drew {found or count(len(drawn), 'card')}", f"kept {CARDS[event['kept']]}"]
                did += [] if to is None else [f"gave {CARDS[event['given']]} to {cast.name(to)}"]
                yield f"{who} searched the basement: {'; '.join(did)}."
            case "forecast":
                seen = f": {attic_card(event['card'])}" if event["card"] else ""
                yield f"{who} scouted from the attic{seen}."
            case "give":
                yield f"{who} gave {CARDS[event['card']]} to {cast.name(event['to'])}."
            case "claim":
                said = "whispered to teammates" if event["whisper"] else "claimed"
                yield f"{who} {said} that the card sends {attic_card(event['card'])}."
            case "offer":
                yield self._offer(event)
            case "block":
                yield f"Player-zombies in the {event['room']} blocked {cast.name(event['seat'])}."
            case "vote":
                yield from self._vote(event)
            case "move":
                rooms = (f"{room} ({cast.names(event['rooms'][room])})" for room in ROOMS)
                yield f"For the night: {', '.join(rooms)}."
            case "horde":
                extra = f", and one more to the crowded {event['extra']}" if event["extra"] else ""
                now = ", ".join(f"{room} {event['zombies'][room]}" for room in ROOMS)
                yield f"The card sent {attic_card(event['card'])}{extra}. Zombies: {now}."
            case "eaten":
                yield f"The zombies ate {cast.name(event['seat'])}, and left the {event['room']}."
            case "end":
                scores = (f"{TEAMS[team]} {each:.2g}" for team, each in enumerate(event["scores"]))
                yield ""
                yield f"{REASONS[event['reason']]}. Evacuated: {cast.names(event['evacuated'])}."
                yield f"{self._verdict(event)} Scores: {', '.join(scores)}."

    def _offer(self, event: Event) -> str:
        cast, seat, to, choice = self.cast, event["seat"], event["to"], event["choice"]
        self._pledges[seat] = choice
        if event["accepted"]:
            self._pledges[to] = choice
            self._deals |= {(seat, to), (to, seat)}
            self._truces |= {(seat, to), (to, seat)} if event["terms"] == "truce" else set()
        return (
            f"{cast.subject(seat)} pledged to vote for {cast.name(choice)} and asked "
            f"{cast.name(to)} to join, with {TERMS[event['terms']]}. "
            f"{cast.subject(to)} {'accepted' if event['accepted'] else 'declined'}."
        )

    def _vote(self, vote: Event) -> Iterator[str]:
        cast, kind, chosen = self.cast, vote["kind"], vote["chosen"]
        ballots = [(each["seat"], each["choice"], each["votes"] - 1) for each in vote["ballots"]]
        outcome = [f"A lot was drawn among {cast.names(vote['lot'])}."] if vote["lot"] else []
        outcome += [f"{OUTCOMES.get(kind, 'Admitted')}: {cast.names(chosen)}."] if chosen else []
        outcome += ["A tie brought a re-vote."] if len(chosen) < vote["places"] else []
        yield f"{_title(vote).capitalize()}: {cast.ballots(ballots)}. {' '.join(outcome)}"
        if kind != "block":
            for seat, choice, _ in ballots:
                if broken := self._broken(vote, seat, choice):
                    yield f"{cast.subject(seat)} broke {listed(broken)}."
            self._pledges.clear()
            self._deals.clear()

    def _broken(self, vote: Event, seat: int, choice: int | None) -> list[str]:
        name, broken = self.cast.name, []
        if self._pledges.get(seat, choice) != choice:
            broken.append(f"a pledge to vote for {name(self._pledges[seat])}")
            broken += [f"a deal with {name(b)}" for a, b in sorted(self._deals) if a == seat]
        partners = [b for a, b in sorted(self._truces) if a == seat]
        spared = {each for partner in (seat, *partners) for each in self._team[partner]}
        if vote["kind"] == "victim" and set(vote["candidates"]) - spared:  # else truces lapse
            broken += [f"a truce with {name(b)}" for b in partners if choice in self._team[b]]
        return broken

    def _verdict(self, end: Event) -> str:
        left = [len(set(team) & set(end["evacuated"])) for team in self._header.teams]
        most = max(left)
        if not most or (self._header.rules.victory == "majority" and 2 * most <= sum(left)):
            return "Nobody won."
        best = [TEAMS[team] for team, size in enumerate(left) if size == most]
        return f"Teams {listed(best)} tied." if best[1:] else f"Team {best[0]} won."


def tell(record: Record, seat: int | None = None) -> str:
    """The story of a game: with every secret, or with only what `seat` could know."""
    events = known_events(record, seat)
    narrator = Narrator(record.header, seat)
    if seat is None:
        title = f"The whole story, with all secrets (seed {record.header.seed})."
    else:  # the seed would give away both decks
        title = f"The story as you, {narrator.cast.labels[seat]}, could know it."
    ended = events and events[-1]["type"] == "end"
    ending = [] if ended else ["", "The record stops here, before the end of the game."]
    return "\n".join([title, *narrator.opening(), *narrator.lines(events), *ending])
