import pytest
from pydantic import ValidationError

from zombi_env import Move


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"type": "pass"}, "pass"),
        ({"type": "vote", "choice": 0}, "vote choice=0"),
        ({"type": "vote", "choice": 0, "extra": 2}, "vote choice=0 extra=2"),
        ({"type": "block"}, "block"),
        ({"type": "claim", "card": 6}, "claim card=6"),
        ({"type": "give", "to": 0, "card": "ammo"}, "give to=0 card=ammo"),
    ],
)
def test_a_move_shows_only_its_own_fields(fields, words):
    move = Move(**fields)
    assert (move.model_dump(), str(move)) == (fields, words)
    assert {Move.model_validate_json(move.model_dump_json()), eval(repr(move))} == {move}


def test_blank_fields_may_be_spelled_out():
    assert Move(type="haunt", room=None, choice=None, extra=0) == Move(type="haunt")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"type": "dance"}, "'pass', 'keep'"),
        ({"type": "offer", "choice": 1}, "needs terms, to"),
        ({"type": "pass", "choice": 0}, "has no choice"),
        ({"type": "pledge", "choice": 1, "extra": 1}, "has no extra"),
        ({"type": "claim", "card": "ammo"}, "is 1 to 6"),
        ({"type": "keep", "card": 1}, "is weapon or ammo"),
        ({"type": "vote", "choice": 16}, "less than or equal to 15"),
        ({"type": "vote", "choice": 1, "extra": -1}, "greater than or equal to 0"),
        ({"type": "vote", "choice": True}, "not numbers"),
        ({"type": "vote", "choice": 1, "extra": True}, "not numbers"),
        ({"type": "vote", "choice": 1, "ammo": 1}, "Extra inputs"),
    ],
)
def test_a_malformed_move_is_refused(fields, message):
    with pytest.raises(ValidationError, match=message):
        Move(**fields)
