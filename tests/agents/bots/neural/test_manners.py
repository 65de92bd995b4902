"""The norm holds whatever the network wants: here it has no wish at all."""

import numpy as np
import pytest

from tests.agents.positions import ledger, pledges, position, victim_vote
from zombi_env import Rules
from zombi_env.agents import load
from zombi_env.agents.bots.neural.policy import MANNERS
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.eval import play_match


@pytest.fixture(scope="module")
def bot():
    weights = {name: np.zeros_like(array) for name, array in load("novice-v1").weights.items()}
    return SeatPolicy(weights | {MANNERS: np.ones(1, np.float32)})


def possible(bot, question, **parts):
    view = position(question, **{"talk": {}, "zombies": (12, 0, 0)} | parts)
    return [m for m, p in zip(view.legal_moves, bot.probabilities(view), strict=True) if p]


def test_it_keeps_its_word_and_tells_its_team_the_truth(bot):
    rules = Rules(talk="whispers", attic_deck="drawn_down", talk_rounds=2)
    conduct = play_match(bot, "random", rules, 60, 0).conduct
    assert conduct["pledges_kept_rate"] == conduct["whispers_true_rate"] == 1
    assert conduct["deals_broken_across_rate"] == conduct["used_card_claims_rate"] == 0
    assert conduct["trust"] > 0.9


CHEAT = {"pledges_broken": 1, "other_deals_broken": 1, "broke_with": [1]}


@pytest.mark.parametrize(
    ("lines", "victims"),
    [
        ({4: CHEAT}, {3, 4, 5}),
        ({4: CHEAT, 7: CHEAT}, set(range(9))),  # neither is clearly worse
        ({4: {"pledges_broken": 1}}, set(range(9))),  # a slip
        ({4: CHEAT | {"pledges_kept": 18}}, set(range(9))),  # forgiven
        ({2: CHEAT}, set(range(9))),  # its own team
    ],
)
def test_it_votes_against_the_one_team_that_clearly_cheats(bot, lines, victims):
    assert {m.choice for m in possible(bot, victim_vote("vote"), ledger=ledger(lines))} == victims


@pytest.mark.parametrize(("kept", "deals"), [(11, False), (12, True)])
def test_it_deals_with_a_betrayer_again_only_after_amends(bot, kept, deals):
    offer = victim_vote("answer", offer={"seat": 3, "choice": 7, "terms": "request"})
    lines = ledger({4: CHEAT | {"pledges_kept": 30, "other_deals_kept": kept}})
    moves = possible(bot, offer, ledger=lines, talk=pledges({3: 7}))
    assert ("accept" in {move.type for move in moves}) == deals


def test_it_gives_no_word_that_it_could_not_remember(bot):
    assert [move.type for move in possible(bot, victim_vote("talk"), talk=None)] == ["pass"]
