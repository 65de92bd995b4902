import copy
import random

import numpy as np
import pytest

from tests.referee.styles import some_game, turns
from zombi_env import Game, IllegalMoveError, Rules, ZombiError


def finish(game, seed=0):
    for _ in turns(game, random.Random(seed)):
        pass
    return game


def everything(game):
    return game.core.rows.tobytes(), list(game.core.histories[0].actions), game.seat


def test_a_seed_gives_one_game_and_a_fresh_seed_can_be_read_back():
    game = Game(players=6, max_days=2)
    twin = Game(seed=np.int64(game.seed), rules=Rules(players=6, max_days=2))
    assert finish(game).record() == finish(twin).record()
    assert Game().seed != game.seed


def test_a_move_may_be_a_dict():
    game = Game(seed=0)
    seat = game.seat
    game.play({"type": "apply", "room": "attic"})
    assert game.view(0).players[seat].applied == "attic"


def test_only_the_seat_asked_has_legal_moves_and_looking_changes_nothing():
    game = Game(seed=0)
    before = everything(game)
    assert [seat for seat in range(9) if game.view(seat).legal_moves] == [game.seat]
    assert (everything(game), game.result) == (before, None)


@pytest.mark.parametrize("seat", [-1, 9, None, "0", 1.0, True])
def test_a_view_needs_a_real_seat(seat):
    with pytest.raises(ZombiError, match="seat must be a number from 0 to 8"):
        Game().view(seat)


def test_a_finished_game_asks_nobody():
    game = finish(Game(players=6, seed=1))
    assert (game.seat, game.view(0).question, game.view(0).legal_moves) == (None, None, [])
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.play({"type": "pass"})
    with pytest.raises(ZombiError, match="the game is over"):
        game.view(game.seat)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ({"type": "shoot"}, "'shoot' is illegal for seat .* Legal moves: apply room=hall; apply"),
        ({"type": "apply"}, "needs room"),
        ({"type": "apply", "room": "roof"}, "'hall', 'attic' or 'basement'"),
        *((junk, "not a move") for junk in (None, 2, "apply", [], {})),
    ],
)
def test_a_refusal_names_the_cause(move, message):
    with pytest.raises(IllegalMoveError, match=message):
        Game().play(move)


def test_every_legal_move_is_taken_and_no_illegal_one_changes_anything():
    luck, met, refused = random.Random(0), {}, 0
    for seed in range(5):
        game, playing = some_game(seed, sizes=(7, 10), days=[6])
        for moves in playing:
            before = everything(game)
            for move in moves:
                met.setdefault(move.type, []).append(move)
            for move in {luck.choice(kind) for kind in met.values()} - set(moves):
                with pytest.raises(IllegalMoveError):
                    game.play(move)
                refused += 1
            game.copy().play(luck.choice(moves))
            assert everything(game) == before
    assert refused > 5000


@pytest.mark.parametrize("make", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_independent_and_has_the_same_future(make):
    game, playing = some_game(5, sizes=[7], days=[5])
    for _ in range(30):
        next(playing)
    before, twin = everything(game), make(game)
    finish(twin)
    assert everything(game) == before
    assert finish(game).record() == twin.record()
