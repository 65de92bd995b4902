"""The `guest` family plays legally, varies by temperament, plays to win, and never changes."""

import hashlib

import numpy as np
import pytest

from zombi_env import Rules
from zombi_env.agents.bots.stand_ins.guest.play import Guest, choose_action
from zombi_env.compiled import NO_PLEDGES, UNTOLD, Handicap, as_sight, entry, has, hinder
from zombi_env.eval import play_match

OPTIONS = {
    "default": {},
    "silent": {"talk": "none", "applications": "sealed", "ledger": False},
    "open": {"ballots": "open", "talk": "whispers", "talk_rounds": 2, "revote": "tied"},
    "binding": {"binding": True, "victory": "majority", "attic_deck": "drawn_down"},
    "short": {"max_days": 2, "seating": "fixed", "talk_rounds": 3},
}
HANDICAPS = [
    Handicap.DEAF,
    Handicap.MUTE,
    Handicap.NO_DEALS,
    Handicap.FORGETFUL,
    NO_PLEDGES,
    UNTOLD,
    Handicap.BARE | UNTOLD,
]
PINNED = [
    (6, "default", "1c6e4d0c593771d0"),
    (9, "default", "f9e079187f392864"),
    (7, "silent", "4436d14e4c1f755f"),
    (10, "open", "90aae07000cfad1c"),
    (16, "binding", "5ad235848d08587a"),
    (12, "short", "9f5a54c6c731a900"),
]


@entry
def count_illegal(sights, temperaments, keys, handicap):
    """Ask `choose_action` itself, because the bot's loop would replace an illegal action."""
    illegal = 0
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        hinder(sight, handicap)
        action = choose_action(sight, temperaments[index], keys[index])
        illegal += action < 0 or not has(sight.legal, action)
    return illegal


def questions(rules, deals, field="guest"):
    """Play a match, and return the sights, temperaments and keys that guests were asked with."""
    asked = []

    class Watched(Guest):
        def play(self, sights, variants, keys):
            asked.append((sights.copy(), variants.copy(), keys.copy()))
            return super().play(sights, variants, keys)

    play_match(Watched(), field, rules, deals=deals, seed=0)
    return [np.concatenate(column) for column in zip(*asked, strict=True)]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("field", ["guest", "random"])
def test_it_chooses_only_legal_actions(options, field):
    for players in range(6, 17):
        rules = Rules(players=players, **OPTIONS[options])
        assert count_illegal(*questions(rules, 4, field), 0) == 0


@pytest.mark.parametrize("handicap", HANDICAPS)
def test_it_chooses_only_legal_actions_with_parts_blank(handicap):
    for options in OPTIONS.values():
        assert count_illegal(*questions(Rules(**options), 6), int(handicap)) == 0


def test_temperaments_answer_the_same_questions_differently():
    sights, _, keys = questions(Rules(), 20)
    answers = [Guest().play(sights, np.full_like(keys, bits), keys) for bits in range(8)]
    for index, first in enumerate(answers):
        for second in answers[:index]:
            assert (first != second).mean() > 0.05


@pytest.mark.parametrize("players", [6, 9])
def test_it_beats_random(players):
    match = play_match("guest", "random", Rules(players=players), deals=100, seed=0)
    assert match.estimate.low > 0.8


@pytest.mark.parametrize(("players", "options", "digest"), PINNED)
def test_its_play_is_frozen(players, options, digest):
    """Scores against this family hold only while it plays the same. Never renew a digest."""
    sights, temperaments, keys = questions(Rules(players=players, **OPTIONS[options]), 30)
    actions = Guest().play(sights, temperaments, keys)
    # Sorted, so that the order in which an arena takes its games does not matter.
    in_order = actions[np.lexsort((actions, keys))].astype(np.int8)
    assert hashlib.sha256(in_order.tobytes()).hexdigest()[:16] == digest
