"""The events that the page draws."""

from typing import Any

from zombi_env.game import Record
from zombi_env.records.events import FIELDS, Event, as_told
from zombi_env.records.promises import Promises
from zombi_env.render.table_talk import Standing


def shown_to(record: Record, seat: int | None, promises: Promises) -> dict[int, Event]:
    """Return events by their place in the record, as the seat saw them (None: with secrets).

    Moves are left out, as other events tell them. An open ballot becomes a `ballot` event, and a
    vote carries the `verdicts` of `promises`, which hears every event. A pledge or a refusal
    carries the `grievance` that its speaker could give.
    """
    drawn, in_the_open = [], record.header.rules.ballots == "open"
    seats, against, claim = range(record.header.rules.players), False, None
    teams = [next(t for t, team in enumerate(record.header.teams) if s in team) for s in seats]
    standing = Standing(teams, [True] * len(seats), [[] for _ in seats], [False] * len(seats))
    for place, event in enumerate(record.events):
        kind, fields = event["type"], {"place": place, "day": event["day"]}
        verdicts: list[dict[str, Any]] = [
            each._asdict() | {"betrayed": each.betrayed} for each in promises.hear(event)
        ]
        if kind == "vote":
            fields["verdicts"] = verdicts
            for verdict in verdicts:
                standing.betrayed[verdict["seat"]] += verdict["betrayed"]
        elif kind == "claim" and not event["whisper"]:
            claim = event
        elif kind == "horde":
            against = True  # every vote from here to the dawn is for a victim
            if claim and claim["card"] != event["card"]:
                standing.lied[claim["seat"]] = True
        elif kind == "dawn":
            against, claim = False, None
        elif kind == "eaten":
            standing.alive[event["seat"]] = False
        elif kind == "pledge" and against:
            fields["grievance"] = standing.grievance(event["seat"], event["choice"])
        elif kind == "offer" and not event["accepted"]:
            fields["grievance"] = standing.grievance(event["to"], event["seat"])
        if kind not in ("act", "deck"):
            drawn.append(fields | {name: event[name] for name in ("type", *FIELDS[kind])})
        elif kind == "act" and in_the_open and event["move"]["type"] == "vote":
            drawn.append(fields | event["move"] | {"type": "ballot", "seat": event["seat"]})
    known = Record(record.header, drawn).known_events(seat)
    return dict(zip([event.pop("place") for event in known], as_told(known), strict=True))
