"""The one filter of events. Stories, the page and bots with memory hear only what passes it."""

from typing import Any

from zombi_env.engine.codes import Part
from zombi_env.engine.secrecy.handicaps import Handicap

_Event = dict[str, Any]  # as a record holds it


def as_known(
    event: _Event, before: _Event | None, seat: int, team: list[int], handicap: int = 0
) -> _Event | None:
    """The event as `seat` saw it, with None for each card that it did not see."""
    kind, own = event["type"], event.get("seat") == seat
    if handicap >> Part.HISTORY & 1:
        return None
    talk = kind in ("claim", "pledge", "say") or (kind == "offer" and event["to"] != seat)
    if talk and handicap & Handicap.DEAF:
        return None
    if kind == "deck" or (kind == "act" and not own):
        return None
    if kind in ("claim", "say") and event["whisper"] and event["seat"] not in team:
        return None
    if kind == "forecast" and not own:
        return event | {"card": None}
    if kind == "search" and not own:
        given = event["given"] if event["to"] == seat else None
        return event | {"drawn": [None] * len(event["drawn"]), "kept": None, "given": given}
    if kind == "give" and not own and event["to"] != seat and not _pays(before, event):
        return event | {"card": None}
    return event


def _pays(before: _Event | None, gift: _Event) -> bool:
    """Whether the gift is a deal's payment, whose card the deal has named."""
    deal = {"type": "offer", "accepted": True, "seat": gift["seat"], "terms": gift["card"]}
    return before is not None and deal.items() <= before.items() and before["to"] == gift["to"]
