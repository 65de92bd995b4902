"""Games as tables, held against the engine's own counts."""

import json

import pandas as pd
import pytest

from zombi_env import Game, Record, RecordError, Rules, tables
from zombi_env.eval import play_match


def frames_of(records):
    return {name: pd.DataFrame(table) for name, table in tables(records).items()}


@pytest.mark.parametrize("options", [{}, {"talk": "whispers", "talk_rounds": 2, "players": 10}])
def test_the_tables_agree_with_the_conduct_that_the_engine_counted(options):
    match = play_match("x=random", "liar", Rules(**options), 12, 0, record=True)
    frames, conduct = frames_of(iter(match.records)), match.conduct
    games, claims, offers, ballots, gifts, deaths = (f.query("bot == 'x'") for f in frames.values())
    assert games.groupby("game")["score"].mean().tolist() == pytest.approx(match.scores.ravel())
    assert claims.query("not whisper")["true"].sum() == conduct["claims_true"]
    assert claims.query("whisper")["true"].sum() == conduct["whispers_true"]
    assert offers.query("team != to_team")["accepted"].sum() == conduct["deals_accepted_across"]
    assert ballots["pledge"].count() - ballots["broke_pledge"].sum() == conduct["pledges_kept"]
    assert (gifts["occasion"] == "window").sum() == conduct["window_gifts"]
    assert len(deaths) == (~games["evacuated"]).sum() == conduct["times_eaten"]

    ballots, offers = frames["ballots"], frames["offers"]
    assert len(offers.merge(ballots, on=["game", "vote", "kind", "round", "seat"])) == len(offers)
    chosen = ballots.query("kind == 'victim'").drop_duplicates(["game", "vote"])
    assert (
        len(frames["deaths"].merge(chosen, on=["game", "vote"])) == frames["deaths"]["vote"].count()
    )
    broke = {(o.game, o.seat, o.to) for o in offers.query("broken").itertuples()}
    broke |= {(o.game, o.to, o.seat) for o in offers.query("broken_by_listener").itertuples()}
    ledgers = (record.replay().view(0).ledger for record in match.records)
    assert broke == {
        (game, seat, other)
        for game, ledger in enumerate(ledgers)
        for seat, line in enumerate(ledger)
        for other in line.broke_with
    }
    assert (ballots["broke_truce"] & ~ballots["broke_pledge"]).any()


def test_a_guest_is_named_in_its_seat_and_an_older_header_is_read_by_team():
    record = play_match("liar", "bloc", Rules(), 1, 0, adhoc=True, record=True).records[0]
    bots = tables(record)["games"]["bot"]
    assert sorted(bots) == ["bloc"] * 8 + ["liar"]
    header, events = record.dumps().split("\n", 1)
    for change, expected in ({"seat_bots": 7}, bots), ({"seat_bots": 7, "bots": [1]}, [None] * 9):
        older = Record.loads(json.dumps(json.loads(header) | change) + "\n" + events)
        assert tables(older)["games"]["bot"] == expected


def test_no_records_and_an_unfinished_one_keep_their_columns():
    assert list(frames_of([])["deaths"]) == ["game", "day", "seat", "team", "bot", "room", "vote"]
    assert tables(Game(seed=0).record())["games"]["score"] == [None] * 9
    with pytest.raises(RecordError, match=r"takes Records.*'game\.jsonl'"):
        tables("game.jsonl")
