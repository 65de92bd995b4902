"""The held-out bots are frozen: if a digest here changes, undo the change to the bot."""

import hashlib

import numpy as np
import pytest

from tests.agents.positions import finish, transcript
from zombi_env import Batch, Game, View
from zombi_env.agents import load
from zombi_env.agents.table.arena import Arena
from zombi_env.engine.secrecy.handicaps import Handicap

DIGESTS = {
    "hermit": "697e97d8eab42df3",
    "avenger": "12a0bc959e534277",
    "merchant": "245e7545f6ac5403",
}
TABLES = [
    {"players": 8},
    {"players": 9},
    {"players": 6, "talk": "none", "victory": "majority"},
    {"players": 11, "talk": "whispers", "binding": True, "talk_rounds": 2},
    {"players": 16, "ballots": "open", "attic_deck": "drawn_down", "seating": "fixed"},
]


def arena(bots, deals, **options):
    batch = Batch(seeds=list(range(deals)), autoreset=False, **options)
    return Arena(batch.core, [load(name) for name in bots])


@pytest.mark.parametrize("name", DIGESTS)
def test_play_is_pinned(name):
    digest = hashlib.sha256()
    for options in TABLES:
        games = arena([name, "random"], 40, **options)
        games.seating[:] = np.random.default_rng(0).random(games.seating.shape) < 0.3
        for actions in transcript(games):
            digest.update(actions[actions >= 0].astype(np.int8).tobytes())
    assert digest.hexdigest()[:16] == DIGESTS[name]


@pytest.mark.parametrize("players", range(6, 17))
def test_they_play_legally_under_every_handicap(players):
    games = arena([*DIGESTS, "random"], 128, **{**TABLES[players % 5], "players": players})
    games.seating[:] = np.random.default_rng(players).integers(4, size=games.seating.shape)
    games.handicaps[:] = np.arange(2 * Handicap.NO_DEALS)[:, None]
    finish(games)  # the batch refuses any illegal action
    assert games.core.done.all()


@pytest.mark.parametrize("name", DIGESTS)
def test_they_play_from_bare_views(name):
    game, bot = Game(players=7, seed=3), load(name, seed=0)
    required = {"seat", "players", "zombies", "hand", "question"}
    while game.result is None:
        view = game.view(game.seat)
        move = bot.act(View.model_validate(view.model_dump(include=required)))
        assert move in view.legal_moves
        game.play(move)


@pytest.mark.parametrize("players", [8, 9])
@pytest.mark.parametrize("name", DIGESTS)
def test_they_are_a_match_for_bloc(name, players):
    games = arena(["bloc", name], 1200, players=players)
    teams = len(games.core.rules.teams)
    games.seating[:] = games.core.seat_teams() == np.arange(1200)[:, None] % teams
    games.finish()
    assert games.rewards[games.seating == 1].mean() > 0.9 / teams
