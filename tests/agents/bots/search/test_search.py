import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.positions import (
    OPTIONS,
    choices,
    finish,
    interval,
    mixed_table,
    pledges,
    position,
    shares,
    transcript,
    victim_vote,
)
from zombi_env import Batch, Move
from zombi_env.agents import load
from zombi_env.agents.bots.search.race import MAX_ROLLOUTS
from zombi_env.agents.search import Search
from zombi_env.agents.table.arena import Arena
from zombi_env.engine.codes import Ledger
from zombi_env.engine.secrecy.handicaps import Handicap
from zombi_env.engine.state import as_state
from zombi_env.errors import BotError


def sights_of_a_game(handicap=0):
    arena = Arena(Batch(1, seed=3, autoreset=False).core, [load("diplomat")])
    arena.handicaps[:] = handicap
    met = [sights for _, sights, _ in choices(arena.core, handicap)]
    for _ in arena.play():
        met += [sights for _, sights, _ in choices(arena.core, handicap)]
    return np.concatenate(met)


def endgame():
    """Two against two. Where to apply decides much, and the games left are short."""
    return position({"type": "apply"}, teams="000111", eaten=(2, 5), zombies=(1, 1, 2))


@pytest.mark.parametrize("rollouts", [-1, MAX_ROLLOUTS + 1, 2.5, "8", True, None])
def test_a_bad_budget_is_refused_with_the_limit(rollouts):
    with pytest.raises(BotError, match="rollouts must be a whole number from 0 to 10,000"):
        Search(rollouts=rollouts)


@pytest.mark.parametrize("players", range(6, 17))
def test_games_end_legally_under_every_option_and_handicap(players):
    for options in OPTIONS:
        bots = [Search(0, rollouts=12), "random", "liar"]
        arena = mixed_table(bots, 1, players, range(128), players=players, **options)
        arena.seating[:, :2] = 0
        finish(arena)  # the batch refuses an illegal action
        assert arena.core.done.all()


def test_without_a_budget_it_is_a_diplomat():
    games = [transcript(mixed_table([bot], 8)) for bot in (Search(0, rollouts=0), "diplomat")]
    assert np.array_equal(*games)


def test_the_same_luck_gives_the_same_action_in_any_company():
    sights = sights_of_a_game()
    keys, before = np.arange(len(sights)), sights.copy()
    actions = Search(1).choose_actions(sights, keys)
    assert np.array_equal(
        Search(2).choose_actions(sights[::-1].copy(), keys[::-1].copy())[::-1], actions
    )
    assert np.array_equal(sights, before)
    assert 0 < np.mean(actions != load("diplomat").choose_actions(sights, keys)) < 0.2


def test_it_beats_the_script_that_it_starts_from():
    assert interval(shares("search", "diplomat", 60, players=6))[0] > 1


def test_it_keeps_its_word():
    arena = mixed_table([Search(0, rollouts=48)], 3, talk_rounds=2)
    finish(arena)
    counts = np.array([as_state(row).tally.ledger for row in arena.core.rows])
    counts = counts.reshape(-1, len(Ledger)).sum(0)
    assert counts[Ledger.PLEDGES_KEPT] > 0
    assert not counts[1::2].any()


def test_a_sight_without_its_optional_parts_is_searched():
    sights = sights_of_a_game(Handicap.BARE)
    keys = np.arange(len(sights))
    assert (
        Search().choose_actions(sights, keys) != load("diplomat").choose_actions(sights, keys)
    ).any()


@pytest.mark.parametrize(
    "view",
    [
        position(victim_vote("vote", [4])),
        position({"type": "apply"}, cards={"deck": 40, "hands": [0] * 9}),
        position({"type": "apply"}, cards={"deck": 20, "hands": [0] + [9] * 8}),
    ],
    ids=["a vote with one candidate", "too long a deck", "too many cards in hand"],
)
def test_it_is_a_diplomat_where_no_game_fits(view):
    assert {Search(seed).act(view) for seed in range(8)} == {load("diplomat").act(view)}


def test_house_rules_decide_what_is_legal():
    moves = [Move(type="vote", choice=5, extra=2), Move(type="pass")]
    view = position(victim_vote("vote"), teams="000001111", talk=pledges({}), legal_moves=moves)
    assert Search(0).act(view) in moves


def test_its_chances_are_one_repeatable_choice():
    probabilities = Search(0).probabilities(endgame())
    assert sorted(probabilities) == [0, 0, 1]
    assert Search(1).probabilities(endgame()) == probabilities


def some_moves():
    return [Search(seed, rollouts=60).act(endgame()).room for seed in range(12)]


def test_the_moves_are_the_same_without_compiling():
    code = "from tests.agents.bots.search.test_search import some_moves; print(some_moves())"
    env, root = os.environ | {"NUMBA_DISABLE_JIT": "1"}, Path(__file__).parents[4]
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, cwd=root, text=True)
    assert printed.strip() == str(some_moves())
    assert len(set(some_moves())) > 1  # or the script alone would pass
