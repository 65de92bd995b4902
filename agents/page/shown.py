"""The events that the page draws."""

from zombi_env.game import Record
from zombi_env.records.events import FIELDS, Event
from zombi_env.records.promises import Promises


def shown_to(record: Record, seat: int | None, promises: Promises) -> dict[int, Event]:
    """Events by their place in the record, as the seat saw them (None: with their secrets).

    Moves are left out, as other events tell them. An open ballot becomes a `ballot` event, and a
    vote carries the `verdicts` of `promises`, which hears every event.
    """
    drawn, in_the_open = [], record.header.rules.ballots == "open"
    for place, event in enumerate(record.events):
        kind, fields = event["type"], {"place": place, "day": event["day"]}
        verdicts = [each._asdict() | {"betrayed": each.betrayed} for each in promises.hear(event)]
        if kind == "vote":
            fields["verdicts"] = verdicts
        if kind not in ("act", "deck"):
            drawn.append(fields | {name: event[name] for name in ("type", *FIELDS[kind])})
        elif kind == "act" and in_the_open and event["move"]["type"] == "vote":
            drawn.append(fields | event["move"] | {"type": "ballot", "seat": event["seat"]})
    return {event.pop("place"): event for event in Record(record.header, drawn).known_events(seat)}
