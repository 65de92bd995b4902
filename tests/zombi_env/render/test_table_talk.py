import collections
import itertools
import re

import pytest

from tests.agents.frontends.service.serving import plain_view, real_views
from zombi_env import Game, Move, Rules, View
from zombi_env.agents import load
from zombi_env.render.hints import hint
from zombi_env.render.table_talk import lines_in, table_talk
from zombi_env.train.benchmarks.service_speed import positions

both = pytest.mark.parametrize("language", ["en", "ru"])


def public_part(view, move):
    """What the others learn of a move, by "Who knows what" in docs/rules.md."""
    asked = view.question.type
    sealed = asked in ("vote", "block") and view.rules.ballots != "open"
    if (
        sealed
        or asked in ("keep", "whisper")
        or (asked, view.rules.applications) == ("apply", "sealed")
    ):
        return None
    return move.to if move.type == "give" else move


@both
def test_a_line_tells_all_that_is_public_and_nothing_else(language):
    sealed = Game(seed=0, applications="sealed")
    for view in [*real_views()[::2], sealed.view(sealed.seat)]:
        told = {
            (public_part(view, m), table_talk(view, m, language, 0)[0]) for m in view.legal_moves
        }
        assert len(told) == len({part for part, _ in told}) == len({line for _, line in told})
        for line in [line for _, line in told] + [
            hint(view, m, language) for m in view.legal_moves[:9]
        ]:
            assert not re.search("[a-z{}]" if language == "ru" else "[а-я{}]|None", line)


def test_a_line_does_not_depend_on_the_speakers_secrets():
    for view in real_views()[::5]:
        hand = view.hand.model_copy(update={"ammo": view.hand.ammo + 1})
        other = view.model_copy(update={"hand": hand, "forecast": 1 + (view.forecast or 0) % 6})
        for move in view.legal_moves[-3:]:
            assert table_talk(other, move, "en", 1) == table_talk(view, move, "en", 1)


@both
@pytest.mark.parametrize(
    ("bot", "seeds"), [("champion", "fresh"), ("bloc", "fresh"), ("champion", "one")]
)
def test_a_game_has_many_lines_and_none_is_worn_out(language, bot, seeds):
    player, said = load(bot, 0), collections.Counter()
    for number, view in enumerate(positions(player, Rules(), 0)):
        said[table_talk(view, player.act(view), language, number * (seeds == "fresh"))[0]] += 1
    assert len(said) >= 60 and max(said.values()) <= said.total() / 10


def test_both_languages_have_the_same_keys_and_the_russian_shows_no_gender():
    en, ru = lines_in("en"), lines_in("ru")
    assert en.keys() == ru.keys()
    for key in en:
        assert len({frozenset(re.findall(r"{\w+}", line)) for line in en[key] + ru[key]}) == 1
    past = set(
        re.findall(r"\b\w{2,}[аеиыяу]л(?:а|ся|ась)?\b", " ".join(itertools.chain(*ru.values())))
    )
    assert past <= {"подвал", "взяла"}  # "Наша взяла" is said by anyone


def test_a_whisper_is_apart_from_what_the_table_hears():
    view = View.model_validate(plain_view(question={"type": "whisper"}))
    said, whispered = table_talk(view, Move(type="whisper", card=3), "en", 0)
    assert whispered in lines_in("en")["claim 3"]
    assert table_talk(view, Move(type="pass"), "en", 0) == (said, None)


def test_ballots_are_sealed_unless_the_view_says_otherwise():
    ballot = Move(type="vote", choice=3, extra=2)
    sealed, opened = (View(**plain_view(rules=rules)) for rules in (None, {"ballots": "open"}))
    assert table_talk(sealed, ballot, "en")[0] in lines_in("en")["sealed"]
    assert re.search("Di.*2 ammo", table_talk(opened, ballot, "en")[0])


@pytest.mark.parametrize(
    ("line", "revived", "choice", "reason"),
    [
        ({"broke_with": [1], "claims_false": 1}, False, 3, "betrayer"),
        ({"broke_with": [4], "claims_false": 1}, False, 3, "liar"),
        ({"broke_with": [4]}, False, 3, "leader"),
        ({}, True, 3, None),
        ({"broke_with": [1]}, False, 0, None),
    ],
)
def test_a_line_gives_only_a_reason_that_the_position_bears_out(line, revived, choice, reason):
    given = plain_view(question={"type": "talk", "kind": "victim", "candidates": [0, 3, 4]})
    given["players"][2] |= {"alive": True, "room": "hall"} if revived else {}
    view = View(**given, ledger=[line if seat == 3 else {} for seat in range(6)])
    said = table_talk(view, Move(type="pledge", choice=choice), "en")[0]
    reasons = [
        key
        for key, lines in lines_in("en").items()
        if "because" in key and any(each.format(target="Di") in said for each in lines)
    ]
    assert reasons == [f"because {reason}"] * bool(reason)
