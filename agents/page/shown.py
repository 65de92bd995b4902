"""The events that the page draws."""

from zombi_env.events import FIELDS, Event
from zombi_env.record import Record
from zombi_env.story import known_events


def shown_to(record: Record, seat: int | None) -> dict[int, Event]:
    """Events by their place in the record, as the seat saw them (None: with their secrets).

    Moves are left out, as other events tell them. An open ballot becomes a `ballot` event.
    """
    drawn, in_the_open = [], record.header.rules.ballots == "open"
    for place, event in enumerate(record.events):
        kind, fields = event["type"], {"place": place, "day": event["day"]}
        if kind not in ("act", "deck"):
            drawn.append(fields | {name: event[name] for name in ("type", *FIELDS[kind])})
        elif kind == "act" and in_the_open and event["move"]["type"] == "vote":
            drawn.append(fields | event["move"] | {"type": "ballot", "seat": event["seat"]})
    return {event.pop("place"): event for event in known_events(Record(record.header, drawn), seat)}
