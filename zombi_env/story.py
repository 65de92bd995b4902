"""A record told in English, in full or as one seat saw it."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from zombi_env.records.events import FIELDS, Event, as_told
from zombi_env.records.file import Header, RecordFile
from zombi_env.records.promises import Promises, Verdict
from zombi_env.render import words
from zombi_env.render.words import CARDS, ROOMS, TEAMS, TERMS, Cast, attic_card, count, listed

__all__ = ["tell"]
OUTCOMES = {"search": "Searcher", "victim": "Victim", "block": "Chosen"}
REASONS = {"hall_empty": "The hall was empty", "day_limit": "The last night was over"}
IN_ONE_LINE = ("apply", "pledge", "haunt", "shoot")
LOOK_AHEAD = 200  # more events than three laps of talk can hold


def _in_offer(event: Event, after: Event) -> bool:
    """Whether `event` is the pledge that goes with the offer `after` it, and is told with that."""
    kinds = event["type"], after.get("type")
    return kinds == ("pledge", "offer") and event["seat"] == after["seat"]


def _vote_title(vote: Event) -> str:
    where = f" in the {vote['room']}" if vote["kind"] in ("victim", "block") else ""
    return words.vote_name(vote["kind"], again=vote["round"] > 1) + where


class Narrator:
    """Tells events in order, and remembers promises until their ballots are shown."""

    def __init__(self, header: Header, seat: int | None) -> None:
        self.cast = Cast(header.names or [None] * header.rules.players, seat)
        self._header = header
        self._promises = Promises(header.teams)

    def opening(self) -> Iterator[str]:
        for team, seats in enumerate(self._header.teams):
            yield f"Team {TEAMS[team]}: {self.cast.names(seats)}."
        yield words.options(self._header.rules)

    def lines(self, events: list[Event]) -> Iterator[str]:
        """Yield the story's lines for these events. Unindented ones start a day or the ending."""
        told = as_told([event for event in events if event["type"] != "act"])
        told = [event for event, after in pairwise([*told, {}]) if not _in_offer(event, after)]
        runs = [(kind, list(run)) for kind, run in groupby(told, lambda event: event["type"])]
        for at, (kind, run) in enumerate(runs):
            if kind in ("pledge", "offer") and not self._promises.pledges:
                later = (runs[each][1][0] for each in range(at, min(at + LOOK_AHEAD, len(runs))))
                if vote := next((event for event in later if event["type"] == "vote"), None):
                    yield f"  Talk before the {_vote_title(vote)}."
            indent = "" if kind in ("deal", "deck", "dawn", "end") else "  "
            if kind in IN_ONE_LINE:
                yield indent + self._tell_in_one_line(kind, run)
            for event in run:
                yield from (indent + line for line in self._tell_event(event))
                if kind == "offer":  # its pledge was left out of the telling
                    self._promises.hear(event | {"type": "pledge"})
                for verdict in self._promises.hear(event):
                    if broken := self._broken_promises(verdict):
                        yield f"{indent}{self.cast.subject(verdict.seat)} broke {listed(broken)}."

    def _tell_in_one_line(self, kind: str, run: list[Event]) -> str:
        """Sum up consecutive events of one kind: pledges, shots, applications or haunts."""
        cast, parts = self.cast, []
        if kind == "pledge":
            pledges = {event["seat"]: event["choice"] for event in run}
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

    def _tell_event(self, event: Event) -> Iterator[str]:
        cast = self.cast
        seat = event["seat"] if "seat" in FIELDS.get(event["type"], ()) else None
        who = "" if seat is None else cast.subject(seat)
        match event["type"]:
            case "deal":
                yield f"{who} started with a weapon, for the smaller team."
            case "deck":
                yield f"The basement deck, top first: {', '.join(event['cards'])}."
            case "dawn":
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
            case "say":
                said = "whispered to teammates" if event["whisper"] else "said"
                yield f"{who} {said}: {words.quoted(event['text'])}"
            case "offer":
                yield self._tell_offer(event)
            case "block":
                yield f"Player-zombies in the {event['room']} blocked {cast.name(event['seat'])}."
            case "vote":
                yield from self._tell_vote(event)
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
                yield ""
                yield f"{REASONS[event['reason']]}. Evacuated: {cast.names(event['evacuated'])}."
                yield f"{self._tell_winners(event)} {words.scores(event['scores'])}"

    def _tell_offer(self, event: Event) -> str:
        cast, seat, to, choice = self.cast, event["seat"], event["to"], event["choice"]
        return (
            f"{cast.subject(seat)} pledged to vote for {cast.name(choice)} and asked "
            f"{cast.name(to)} to join, with {TERMS[event['terms']]}. "
            f"{cast.subject(to)} {'accepted' if event['accepted'] else 'declined'}."
        )

    def _tell_vote(self, vote: Event) -> Iterator[str]:
        cast, kind, chosen = self.cast, vote["kind"], vote["chosen"]
        ballots = [(each["seat"], each["choice"], each["votes"] - 1) for each in vote["ballots"]]
        outcome = [f"A lot was drawn among {cast.names(vote['lot'])}."] if vote["lot"] else []
        outcome += [f"{OUTCOMES.get(kind, 'Admitted')}: {cast.names(chosen)}."] if chosen else []
        outcome += ["A tie brought a re-vote."] if len(chosen) < vote["places"] else []
        yield f"{_vote_title(vote).capitalize()}: {cast.ballots(ballots)}. {' '.join(outcome)}"

    def _broken_promises(self, verdict: Verdict) -> list[str]:
        """Return a phrase for each promise that a ballot broke, such as "a deal with Ada"."""
        name, broken = self.cast.name, []
        if verdict.strayed:
            broken.append(f"a pledge to vote for {name(verdict.pledge)}")
            broken += [f"a deal with {name(partner)}" for partner in verdict.partners]
        return broken + [f"a truce with {name(partner)}" for partner in verdict.truces]

    def _tell_winners(self, end: Event) -> str:
        left = [len(set(team) & set(end["evacuated"])) for team in self._header.teams]
        most = max(left)
        if not most or (self._header.rules.victory == "majority" and 2 * most <= sum(left)):
            return "Nobody won."
        best = [TEAMS[team] for team, size in enumerate(left) if size == most]
        return f"Teams {listed(best)} tied." if best[1:] else f"Team {best[0]} won."


def tell(record: RecordFile, seat: int | None = None) -> str:
    """Return a recorded game as an English story: all of it, or only what `seat` could know."""
    events = record.known_events(seat)
    narrator = Narrator(record.header, seat)
    if seat is None:
        title = f"The whole story, with all secrets (seed {record.header.seed})."
    else:  # the seed would give away both decks
        title = f"The story as you, {narrator.cast.labels[seat]}, could know it."
    ended = events and events[-1]["type"] == "end"
    ending = [] if ended else ["", "The record stops here, before the end of the game."]
    return "\n".join([title, *narrator.opening(), *narrator.lines(events), *ending])
