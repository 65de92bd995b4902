import re

import pytest

from tests.agents.service.serving import plain_view, real_views
from zombi_env import Move, View
from zombi_env.render.table_talk import table_talk


def public_part(view, move):
    """What the others learn of a move, by "Who knows what" in docs/rules.md."""
    asked = view.question.type
    if asked in ("keep", "whisper") or (
        asked in ("vote", "block") and view.rules.ballots != "open"
    ):
        return None
    return move.to if move.type == "give" else move


@pytest.mark.parametrize("language", ["en", "ru"])
def test_a_line_tells_all_that_is_public_and_nothing_else(language):
    for view in real_views()[::2]:
        told = {
            (public_part(view, move), table_talk(view, move, language)[0])
            for move in view.legal_moves
        }
        assert len(told) == len({part for part, _ in told}) == len({line for _, line in told})
        for _, line in told:
            assert not re.search("[a-z{}]" if language == "ru" else "[а-я{}]", line)


def test_a_line_does_not_depend_on_the_speakers_secrets():
    for view in real_views()[::5]:
        hand = view.hand.model_copy(update={"ammo": view.hand.ammo + 1})
        other = view.model_copy(update={"hand": hand, "forecast": 1 + (view.forecast or 0) % 6})
        for move in view.legal_moves[-3:]:
            assert table_talk(other, move, "en") == table_talk(view, move, "en")


def test_a_whisper_is_apart_from_what_the_table_hears():
    view = View.model_validate(plain_view(question={"type": "whisper"}))
    said, whispered = table_talk(view, Move(type="whisper", card=3), "en")
    assert whispered == "Three zombies are coming to the basement."
    assert table_talk(view, Move(type="pass"), "en") == (said, None)


def test_ballots_are_sealed_unless_the_view_says_otherwise():
    ballot = Move(type="vote", choice=3, extra=2)
    sealed, opened = (View(**plain_view(rules=rules)) for rules in (None, {"ballots": "open"}))
    assert table_talk(sealed, ballot, "en")[0] == "My ballot is in."
    assert table_talk(opened, ballot, "en")[0] == (
        "I vote to give Di to the zombies, and spend 2 ammo on it."
    )


def test_an_offer_names_its_candidate_listener_and_terms():
    view = View(**plain_view(question={"type": "talk", "kind": "victim", "candidates": [0, 3, 4]}))
    offer = Move(type="offer", choice=3, to=4, terms="ammo")
    assert [table_talk(view, offer, language)[0] for language in ("en", "ru")] == [
        "I'll vote to give Di to the zombies. Ed, join me and you get one ammo.",
        "Буду голосовать так: к зомби отправляется Di. Ed, поддержи — и получишь патрон.",
    ]
