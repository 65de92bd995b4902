import numpy as np
import pytest

from tests.agents.bots.search.test_search import sights_of_a_game
from tests.agents.positions import OPTIONS, finish, mixed_table, pledges, position, victim_vote
from zombi_env import Move
from zombi_env.agents import load
from zombi_env.agents.bots.search import policy_search
from zombi_env.compiled import Handicap


@pytest.mark.parametrize("players", [6, 9, 16])
def test_games_end_legally_under_every_option_and_handicap(players):
    for options in OPTIONS:
        bots = ["random", "liar", "champion-search"]
        arena = mixed_table(bots, 1, players, range(128), players=players, **options)
        arena.seating[:] %= 2
        arena.seating[:, :2] = 2
        finish(arena)  # the batch refuses an illegal action
        assert arena.core.done.all()


@pytest.mark.parametrize("handicap", [0, Handicap.BARE])
def test_it_reweighs_the_champions_likeliest_actions_and_takes_no_other(handicap):
    sights = sights_of_a_game(handicap)
    before = sights.copy()
    usual, searched = (
        load(name).action_probabilities(sights) for name in ("champion", "champion-search")
    )
    assert np.array_equal(sights, before)
    assert searched.sum(1) == pytest.approx(1, abs=1e-5)
    assert (usual[searched > 0] >= policy_search.LEAST_PROBABILITY).all()
    assert (usual.argmax(1) != searched.argmax(1)).any()


def test_a_sight_is_searched_alike_in_any_company():
    sights, bot = sights_of_a_game(), load("champion-search")
    together = bot.action_probabilities(sights)
    backwards = bot.action_probabilities(sights[::-1].copy())[::-1]
    # Rounding differs with a row's place in a matrix product, and may turn one rollout.
    assert np.isclose(together, backwards, atol=0.01).all(1).mean() > 0.98


def test_it_finds_the_ballot_that_wins(monkeypatch):
    """The last rival is at the vote, and the policy cannot tell whom to name."""
    bot = load("champion-search")
    monkeypatch.setattr(bot._policy, "has_manners", False)
    monkeypatch.setattr(bot._policy, "logits", lambda sights: np.zeros((len(sights), 24)))
    view = position(victim_vote("vote", [1, 3]), teams="000111", eaten=(2, 4, 5), zombies=(4, 0, 0))
    chances = dict(zip((m.choice for m in view.legal_moves), bot.probabilities(view), strict=True))
    assert chances[3] > 0.95


def test_where_no_game_fits_the_champions_odds_stand():
    view = position({"type": "apply"}, cards={"deck": 40, "hands": [0] * 9})
    usual = np.array(load("champion").probabilities(view))
    usual[usual < policy_search.LEAST_PROBABILITY] = 0
    assert load("champion-search").probabilities(view) == pytest.approx(usual / usual.sum())


def test_house_rules_decide_what_is_legal():
    moves = [Move(type="vote", choice=5, extra=2), Move(type="pass")]
    view = position(victim_vote("vote"), teams="000001111", talk=pledges({}), legal_moves=moves)
    assert load("champion-search", 0).act(view) in moves
