"""Records as tidy tables, for analysis. docs/records.md lists their columns."""

from collections.abc import Iterable
from typing import Any

from zombi_env.errors import RecordError
from zombi_env.records.events import Event
from zombi_env.records.file import RecordFile
from zombi_env.records.promises import Promises, Verdict

Table = dict[str, list[Any]]
WHO = "game", "day", "seat", "team", "bot"
TO = "to", "to_team", "to_bot"
VOTE = "vote", "kind", "round", "choice", "choice_team"
COLUMNS = {
    "games": (*WHO, "score", "evacuated", "players", "reason"),
    "claims": (*WHO, "whisper", "card", "forecast", "true"),
    "offers": (*WHO, *TO, *VOTE, "terms", "accepted", "broken", "broken_by_listener"),
    "ballots": (
        *WHO,
        *VOTE,
        "votes",
        "chosen",
        "pledge",
        "broke_pledge",
        "broke_deal",
        "broke_truce",
    ),
    "gifts": (*WHO, *TO, "card", "occasion"),
    "deaths": (*WHO, "room", "vote"),
}


class _GameRows:
    """Adds one record's rows to the tables, event by event."""

    def __init__(self, tables: dict[str, Table], number: int, record: RecordFile) -> None:
        self._tables, self._number, header = tables, number, record.header
        self._teams = {seat: team for team, seats in enumerate(header.teams) for seat in seats}
        self._bots, self._promises = header.bots_by_seat(), Promises(header.teams)
        self._day, self._votes, self._forecast = 1, 0, None
        self._victim_vote: int | None = None  # the latest round that chose a victim
        self._unvoted: list[int] = []  # rows of the offers made before the next round
        self._deals: list[int] = []  # rows of those accepted, while they still bind

    def _add(self, name: str, seat: int, **values: Any) -> int:
        """Add a row, with None in the columns that are not given. Return its index."""
        who = self._number, self._day, seat, self._teams[seat], self._bots[seat]
        values |= dict(zip(WHO, who, strict=True))
        if (to := values.get("to")) is not None:
            values |= {"to_team": self._teams[to], "to_bot": self._bots[to]}
        values["choice_team"] = self._teams.get(values.get("choice", -1))
        for column, cells in self._tables[name].items():
            cells.append(values.get(column))
        return len(cells) - 1

    def hear(self, event: Event, before: Event) -> None:
        kind, verdicts, self._day = event["type"], self._promises.hear(event), event["day"]
        if kind == "dawn":
            self._deals, self._forecast = [], None
        elif kind == "forecast":
            self._forecast = event["card"]
        elif kind == "claim":
            self._add_claim(event)
        elif kind == "offer":
            self._add_offer(event)
        elif kind == "vote":
            self._add_vote(event, verdicts)
        elif kind == "give":
            occasion = "deal" if before.get("type") == "offer" else "window"
            self._add("gifts", event["seat"], to=event["to"], card=event["card"], occasion=occasion)
        elif kind == "search" and event["to"] is not None:
            self._add("gifts", event["seat"], to=event["to"], card=event["given"], occasion=kind)
        elif kind == "eaten":
            self._add("deaths", event["seat"], room=event["room"], vote=self._victim_vote)
            self._victim_vote = None

    def _add_claim(self, event: Event) -> None:
        said, truth = {name: event[name] for name in ("whisper", "card")}, self._forecast
        self._add("claims", event["seat"], **said, forecast=truth, true=event["card"] == truth)

    def _add_offer(self, event: Event) -> None:
        said = {name: event[name] for name in ("to", "choice", "terms", "accepted")}
        row = self._add("offers", event["seat"], **said, broken=False, broken_by_listener=False)
        self._unvoted.append(row)
        self._deals += [row] * event["accepted"]

    def _add_vote(self, event: Event, verdicts: list[Verdict]) -> None:
        """Add a round's ballots, and complete the rows of the offers that they bear on."""
        vote = {"vote": self._votes, "kind": event["kind"], "round": event["round"]}
        self._victim_vote = self._votes if event["kind"] == "victim" else None
        self._votes, judged = self._votes + 1, {each.seat: each for each in verdicts}
        for ballot in event["ballots"]:
            verdict, choice = judged.get(ballot["seat"]), ballot["choice"]
            cast = {"choice": choice, "votes": ballot["votes"], "chosen": choice in event["chosen"]}
            cast["pledge"] = verdict and verdict.pledge
            cast["broke_pledge"] = bool(verdict and verdict.strayed)
            cast["broke_deal"] = bool(verdict and verdict.strayed and verdict.partners)
            cast["broke_truce"] = bool(verdict and verdict.truces)
            self._add("ballots", ballot["seat"], **vote, **cast)
        if not verdicts:  # a block has no talk
            return
        offers = self._tables["offers"]
        for row in self._deals:
            speaker, listener = offers["seat"][row], offers["to"][row]
            sides = ("broken", speaker, listener), ("broken_by_listener", listener, speaker)
            for column, side, other in sides:
                if verdict := judged.get(side):
                    strayed = row in self._unvoted and verdict.strayed
                    at_war = offers["terms"][row] == "truce" and other in verdict.truces
                    offers[column][row] |= strayed or at_war
        for row in self._unvoted:
            for column, value in vote.items():
                offers[column][row] = value
        self._unvoted = []
        self._deals = [row for row in self._deals if offers["terms"][row] == "truce"]

    def finish(self, last: Event) -> None:
        """Add a row for each seat. In a game that did not end, its outcome is None."""
        for seat in range(len(self._teams)):
            outcome = {}
            if last.get("type") == "end":
                score = last["scores"][self._teams[seat]]
                outcome = {
                    "score": score,
                    "evacuated": seat in last["evacuated"],
                    "reason": last["reason"],
                }
            self._add("games", seat, players=len(self._teams), **outcome)


def tables(records: Iterable[RecordFile]) -> dict[str, Table]:
    """Return the tables `games`, `claims`, `offers`, `ballots`, `gifts` and `deaths`.

    Each is a dict of lists by column, as `pandas.DataFrame` takes it. `game` indexes the records.
    """
    found: dict[str, Table] = {name: {c: [] for c in names} for name, names in COLUMNS.items()}
    several = isinstance(records, Iterable) and not isinstance(records, str)
    for number, record in enumerate(records if several else [records]):
        if not isinstance(record, RecordFile):
            raise RecordError(f"tables takes Records, as from Record.load, not {record!r:.60}")
        rows, before = _GameRows(found, number, record), Event()
        for event in record.events:
            rows.hear(event, before)
            before = event
        rows.finish(before)
    return found
