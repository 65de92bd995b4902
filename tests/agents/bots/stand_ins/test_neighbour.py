"""`neighbour` plays legally, differs from seat to seat, and plays to win."""

import numpy as np
import pytest

from zombi_env import Batch, Rules
from zombi_env.agents.bots.stand_ins.neighbour.play import choose_action
from zombi_env.compiled import (
    BOARD_BYTES,
    NO_PLEDGES,
    UNTOLD,
    Action,
    Handicap,
    Phase,
    Step,
    as_sight,
    as_state,
    entry,
    hinder,
    look,
)
from zombi_env.eval import play_match

OPTIONS = [
    {},
    {"applications": "sealed", "ballots": "open", "talk": "whispers", "attic_deck": "drawn_down"},
    {"binding": True, "talk_rounds": 3, "revote": "tied", "ledger": False},
    {"talk": "none", "victory": "majority", "applications": "sealed", "revote": "tied"},
]
HANDICAPS = [Handicap.BARE | UNTOLD, Handicap.DEAF, Handicap.FORGETFUL, Handicap.MUTE, NO_PLEDGES]
GAMES = 64


@entry
def _ask(games, handicap, temperaments, keys, sights, answers):
    """Call the rule itself, since the bot's own loop would hide an illegal action."""
    for index in range(len(games)):
        game, sight = as_state(games[index]), as_sight(sights[index])
        seat = game.board.table.turn
        look(game, seat, sight)
        hinder(sight, handicap)
        answers[0, index] = choose_action(sight, temperaments[index, seat], keys[index])
        answers[1, index] = sight.legal
        answers[2, index] = sight.table.phase if sight.table.draft.step == Step.FIRST else -1


def ask(batch, temperaments, rng, handicap=0):
    """Each game's chosen action, its legal actions, and its phase (-1 within a move)."""
    games = batch.core.rows
    sights = np.zeros((len(games), BOARD_BYTES), games.dtype)
    answers = np.zeros((3, len(games)), np.int64)
    _ask(games, int(handicap), temperaments, rng.integers(2**63, size=len(games)), sights, answers)
    return answers


def check_legal_play(players, options, handicap):
    rng = np.random.default_rng(players)
    batch = Batch(games=GAMES, players=players, seed=players, **options)
    temperaments = rng.integers(2**63, size=(GAMES, players))
    ended = 0
    while ended < GAMES // 2:
        actions, legal, _ = ask(batch, temperaments, rng, handicap)
        assert ((actions >= 0) & (actions < 63) & (legal >> actions & 1 == 1)).all()
        # Stray actions lead to positions that the family would never reach by itself.
        batch.step(np.where(rng.random(GAMES) < 0.1, batch.random_actions(), actions))
        ended += batch.done.sum()


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("players", [6, 7, 9, 13, 16])
def test_it_chooses_only_legal_actions(players, options):
    check_legal_play(players, options, 0)


@pytest.mark.parametrize("options", OPTIONS[1:3])
@pytest.mark.parametrize("handicap", HANDICAPS)
def test_it_chooses_legal_actions_when_parts_of_the_sight_are_blank(handicap, options):
    check_legal_play(10, options, handicap)


def test_temperaments_differ_in_rooms_and_in_talk():
    people, players = 40, 9
    rng = np.random.default_rng(0)
    batch = Batch(games=GAMES, players=players, seed=0, applications="sealed")
    company = rng.integers(2**63, size=(GAMES, players))
    tried = [np.full((GAMES, players), each) for each in rng.integers(2**63, size=people)]
    rooms, pledges, turns = np.zeros((people, 3)), np.zeros(people), 0
    for _ in range(300):
        # Everyone is asked about the same positions, so only temperament can tell them apart.
        for person, temperaments in enumerate(tried):
            actions, _, phases = ask(batch, temperaments, rng)
            rooms[person] += np.bincount(actions[phases == Phase.APPLY] - Action.HALL, minlength=3)
            pledges[person] += (actions[phases == Phase.TALK] != Action.PASS).sum()
        turns += (phases == Phase.TALK).sum()
        batch.step(ask(batch, company, rng)[0])
    shares = rooms / rooms.sum(axis=1, keepdims=True)
    assert (shares.mean(axis=0) > 0.1).all()
    assert (np.ptp(shares, axis=0) > 0.25).all()
    assert pledges.min() < 0.1 * turns
    assert pledges.max() > 0.8 * turns


@pytest.mark.parametrize("players", [6, 9])
def test_it_beats_random(players):
    match = play_match("neighbour", "random", Rules(players=players), deals=50, seed=0)
    assert match.estimate.low > 0.8
