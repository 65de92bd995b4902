import codecs
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.referee.styles import some_game
from zombi_env import Move, Record, View

FIXTURES = Path(__file__).parents[2] / "fixtures"
TEXT = (FIXTURES / "view.json").read_text("utf-8")


def edited(changes):
    """The saved view, with a value put at each dotted path."""
    view = json.loads(TEXT)
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        part = view
        for key in parents:
            part = part[key]
        part[last] = value
    return json.dumps(view)


def test_the_fixture_opens_and_is_a_moment_of_the_recorded_game():
    view = View.model_validate_json(TEXT)
    assert (view.players[0].name, view.seat, view.question.offer.seat) == ("Аня", 5, 3)
    assert view.legal_moves == [Move(type="decline"), Move(type="accept")]

    record = Record.load(FIXTURES / "game.jsonl")
    last_offer = max(at for at, event in enumerate(record.events) if event["type"] == "offer")
    today = Record(record.header, record.events[: last_offer - 1]).replay().view(5)
    assert today.model_copy(update={"version": 1, "habits": None}) == view


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        "\n" + TEXT.replace("\n", "\r\n\r\n"),
        edited({"rules.ballots": "SEALED"}),
    ],
    ids=["BOM in text", "BOM in bytes", "UTF-16", "CRLF and blank lines", "case and escapes"],
)
def test_a_view_reads_the_same_however_it_was_saved(saved):
    assert View.model_validate_json(saved) == View.model_validate_json(TEXT)


@pytest.mark.parametrize("seed", range(6))
def test_every_view_survives_json_and_its_legal_moves_follow_from_the_rest(seed):
    game, turns = some_game(seed, sizes=[6, 7, 10], days=[6])
    for number, _ in enumerate(turns):
        view = game.view(game.seat if number % 3 else number % game.rules.players)
        assert View.model_validate_json(view.model_dump_json(exclude={"legal_moves"})) == view
        if number % 10 == 0:
            assert View.model_validate_json(view.model_dump_json()) == view
    assert View.model_validate_json(game.view(0).model_dump_json()) == game.view(0)


def test_ones_own_legal_moves_are_kept():
    view = View.model_validate_json(edited({"legal_moves": [{"type": "accept"}]}))
    assert view.legal_moves == [Move(type="accept")]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "view is version 3, and this release reads up to version 2"),
        ({"seat": 6}, "seat: no seat 6"),
        ({f"players.{seat}.room": "basement" for seat in range(6)}, "players.room"),
        ({"players.5.room": None}, "players.5.room"),
        ({"players.0.team": 3}, "players.team"),
        ({"players.0.name": "x" * 41}, "players.0.name"),
        ({"zombies.hall": -1}, "zombies.hall"),
        ({"hand.weapons": 4}, "hand.weapons"),
        ({"hand.ammo": 12}, "cards.hands"),
        ({"forecast": 3, "scout": 1}, "forecast"),
        ({"question.candidates": [3, 3]}, "question.candidates"),
        ({"question.blocked": 5}, "question.blocked"),
        ({"question.offer.choice": 1}, "question.offer.choice"),
        ({"question.offer.seat": 5}, "question.offer.seat"),
        ({"talk.pledges": [3]}, "talk.pledges"),
        ({"ledger": []}, "ledger"),
        ({"legal_moves": [{"type": "shoot"}]}, "legal_moves.0"),
        ({"weather": "fog"}, "weather"),
    ],
)
def test_an_impossible_view_is_refused_by_field(changes, message):
    with pytest.raises(ValidationError) as caught:
        View.model_validate_json(edited(changes))
    error = caught.value.errors()[0]
    assert message in f"{'.'.join(map(str, error['loc']))} {error['msg']}"
