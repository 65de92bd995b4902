import functools
import random
import re

import pytest

from tests.zombi_env.engine.secrecy import TABLES, positions
from zombi_env import Game, Record, ZombiError, cli
from zombi_env.records.events import FIELDS
from zombi_env.story import tell

NAMES = ["Ada", "Бо", "[red]Cy[/]", "Di", "Ed", "Flo"]
STORY = """\
The story as you, Flo, could know it.
Team Red: Ada, Бо and [red]Cy[/].
Team Blue: Di, Ed and you.
Rules: sealed ballots; public talk (1 lap before each ballot); any promise can be broken; the \
attic deck is reshuffled; the most evacuees win; at most 1 day.

Day 1. Turns start from Di.
  Rooms picked: attic ([red]Cy[/]), hall (Di, you, Ada and Бо), basement (Ed).
  For the night: attic ([red]Cy[/]), hall (Ada, Бо, Di and you), basement (Ed).
  The card sent 6 zombies to the hall, and one more to the crowded hall. Zombies: attic 0, hall \
7, basement 0.
  Talk before the vote for a victim in the hall.
  Ada pledged to vote for Di and asked you to join, with nothing in return. You accepted.
  Vote for a victim in the hall: 2 for Di (Ada, Бо); 1 for Ada (Di); 1 for Бо (you). Victim: Di.
  You broke a pledge to vote for Di and a deal with Ada.
  The zombies ate Di, and left the hall.

The last night was over. Evacuated: Ada, Бо, [red]Cy[/], Ed and you.
Team Red won. Scores: Red 1, Blue 0."""


@functools.cache
def games():
    return [game.copy() for each in TABLES for game in positions(each, 2) if game.seat is None]


def short_game():
    """Four stay in the hall, where six zombies come, and a deal is broken."""
    game = Game(players=6, seed=4, names=NAMES, seating="fixed", max_days=1)
    rooms = ["hall", "hall", "attic", "hall", "basement", "hall"]
    talk = {0: {"type": "offer", "choice": 3, "to": 5, "terms": "request"}}
    while (seat := game.seat) is not None:
        game.play(
            {
                "apply": {"type": "apply", "room": rooms[seat]},
                "talk": talk.get(seat, {"type": "pass"}),
                "answer": {"type": "accept"},
                "vote": {"type": "vote", "choice": 3 if seat < 3 else 0 if seat == 3 else 1},
            }[game.view(seat).question.type]
        )
    return game


def test_a_short_game_is_told_in_full():
    assert tell(short_game().record(), 5) == STORY


def test_every_event_is_told():
    kinds = {event["type"] for game in games() for event in game.record().events}
    assert kinds == FIELDS.keys() - {"say"}  # words have tests of their own
    for game in games():
        record = game.record()
        told = tell(record)
        assert "None" not in told + tell(record, 0)
        for kind, words in {
            "search": " searched ",
            "forecast": " scouted ",
            "offer": " to join, ",
            "horde": "The card sent",
            "eaten": "zombies ate",
            "block": " blocked ",
        }.items():
            assert told.count(words) == sum(event["type"] == kind for event in record.events)
        shots = sum(map(int, re.findall(r"shot (\d+)", told)))
        assert shots == sum(event["type"] == "shoot" for event in record.events)
        assert ("Team Red won" in told) == (game.result.scores[0] == 1)


def test_broken_promises_agree_with_the_ledger():
    truces = 0
    for game in games():
        told = tell(game.record())
        truces += told.count("a truce with")
        for seat, line in enumerate(game.view(0).ledger or ()):
            faults = re.findall(rf"Seat {seat} broke (.*)", told)
            assert sum("a pledge" in fault for fault in faults) == line.pledges_broken
            wronged = [set(map(int, re.findall(r"with Seat (\d+)", fault))) for fault in faults]
            assert sum(map(len, wronged)) == line.team_deals_broken + line.other_deals_broken
            assert set().union(*wronged) == set(line.broke_with)
    assert truces


def test_a_card_that_a_deal_named_is_known_to_all():
    paid = 0
    for game in games():
        deal = r"with (one ammo|a weapon) in return\. .* accepted\.\n.* gave (.*) to"
        for promised, given in re.findall(deal, tell(game.record(), 0)):
            assert promised == given
            paid += 1
    assert paid


def test_events_in_any_order_can_be_told():
    record = games()[4].record()
    for seed in range(5):
        events = random.Random(seed).sample(record.events, 300)
        for seat in (None, 1):
            assert len(tell(Record(record.header, events), seat).splitlines()) > 50


@pytest.mark.parametrize("seat", [-1, 6, "0"])
def test_a_seat_that_the_table_lacks_is_refused(seat):
    with pytest.raises(ZombiError, match="from 0 to 5"):
        tell(short_game().record(), seat)


def replay(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(["replay", *map(str, arguments)])
    return stop.value.code, capsys.readouterr().out


def test_replay_checks_and_tells(tmp_path, capsys):
    record, path = short_game().record(), tmp_path / "игра.jsonl"
    path.write_bytes(("\ufeff" + record.dumps().replace("\n", "\r\n\r\n")).encode())
    agreed = "\n\nThe engine agrees with every event.\n"
    assert replay(capsys, path) == (0, tell(record) + agreed)
    assert replay(capsys, path, "--seat", 5) == (0, STORY + agreed)


def test_replay_names_a_difference_and_can_tell_without_checking(tmp_path, capsys):
    path = tmp_path / "game.jsonl"
    eaten = '"type": "eaten", "day": 1, "seat": '
    path.write_text(short_game().record().dumps().replace(eaten + "3", eaten + "4"), "utf-8")
    error, told = replay(capsys, path)
    assert re.search(r"eaten.*seat is 4; the engine has 3.*--no-check", error)
    assert not told
    error, told = replay(capsys, path, "--no-check")
    assert not error
    assert "The zombies ate Ed" in told
    assert told.endswith("Not checked against the engine.\n")


def test_replay_of_a_missing_or_unfinished_record(tmp_path, capsys):
    path = tmp_path / "game.jsonl"
    assert "cannot read" in replay(capsys, path)[0]
    Game(seed=0).record().save(path)
    assert "The record stops here" in replay(capsys, path)[1]


def test_an_answers_words_come_after_the_offer():
    game = Game(seed=0, players=6)
    while (view := game.view(game.seat)).question.type != "answer":
        game.play(view.legal_moves[-1])
    game.play({"type": "decline"}, say="Never")
    assert re.search(r"declined\.\n  Seat \d said: .Never", tell(game.record()))
