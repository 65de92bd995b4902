"""How a bot that reads sights answers a view."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.agents.frontends.service.serving import (
    CHAMPION,
    TABLES,
    plain_view,
    real_views,
)
from tests.agents.odd_views import house_moves
from tests.agents.positions import step
from zombi_env import Batch, BotError, Game, Move, Rules, View
from zombi_env.agents import load
from zombi_env.agents.interface.bot import SightBot
from zombi_env.agents.table.arena import Arena
from zombi_env.engine.secrecy.handicaps import Handicap
from zombi_env.engine.state import as_sight
from zombi_env.eval.match import play_match
from zombi_env.train.benchmarks.events_sent import required_fields
from zombi_env.views.to_sight import to_sight

PARTS = {"talk", "ledger", "history", "cards", "order", "habits"}


class Watcher(SightBot):
    """Plays at random, and keeps what it was shown."""

    def __init__(self):
        super().__init__(0)
        self.seen, self._random = [], load("random")

    def choose_actions(self, sights, keys):
        self.seen += [known(sight) for sight in sights]
        return self._random.choose_actions(sights, keys)


def known(row):
    sight = as_sight(row)
    count = sight.table.players
    seats = [bytes(seat) for seat in sight.seats[:count]]
    habits = [bytes(seat) for seat in sight.habits[:count]]
    return sight.legal, bytes(sight.table), seats, sight.bonds[: count**2], habits


class RequiredOnly:
    """The champion, told only the required fields, and the legal moves if `listed`."""

    def __init__(self, listed, seed=0):
        self._bot, self._listed = load(CHAMPION, seed), listed

    def act(self, view):
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        moves = view.legal_moves if self._listed else []
        return self._bot.act(View(**required_fields(view), legal_moves=moves))


@pytest.mark.parametrize("handicap", [0, Handicap.BARE])
@pytest.mark.parametrize("rules", TABLES)
def test_a_view_gives_a_bot_the_very_sights_that_an_arena_does(rules, handicap):
    """At every step of every move. BARE is a view without its optional parts."""
    in_arena, by_view, game = Watcher(), Watcher(), Game(rules=rules, seed=4)
    arena = Arena(Batch(seeds=[4], rules=rules, autoreset=False).core, [in_arena])
    arena.handicaps[:] = handicap
    compared = 0
    while game.result is None:
        given = game.view(game.seat).model_dump_json(exclude=PARTS if handicap else None)
        view, actions = View.model_validate_json(given), []
        while not actions or game.core.state().draft.step:
            actions.append(step(arena).item())
            game.core.take(actions[-1])
        by_view.action_probabilities = lambda sights, watcher=by_view: every_action(watcher, sights)
        by_view.probabilities(view)
        assert all(sight in by_view.seen for sight in in_arena.seen)
        compared += len(in_arena.seen)
        in_arena.seen, by_view.seen = [], []
    assert compared > 50


def every_action(watcher, sights):
    watcher.seen += [known(sight) for sight in sights]
    return np.ones((len(sights), 63))


def test_the_required_fields_give_the_bare_sight_but_for_the_small_optional_fields():
    equal = 0
    for view in real_views():
        bare = View(**view.model_dump(exclude=PARTS | {"legal_moves"}))
        voting = view.question.model_dump(include={"round", "blocked", "ballots"})
        small = (
            view.scout is not None
            or any(player.applied for player in view.players)
            or voting not in ({}, {"round": 1, "blocked": None, "ballots": []})
        )
        if not small and view.rules == TABLES[0]:
            assert known(to_sight(View(**required_fields(view)))) == known(to_sight(bare))
            equal += 1
    assert equal


@pytest.mark.parametrize(("talk", "listed"), [("none", False), ("public", True)])
def test_given_only_the_required_fields_the_champion_beats_bloc(talk, listed):
    """Without `talk`, only the list of moves can say who has already made a deal."""
    match = play_match(RequiredOnly(listed), "bloc", Rules(players=8, talk=talk), deals=40, seed=6)
    assert match.estimate.low > match.estimate.fair


def test_with_bare_sights_the_champion_beats_bloc():
    match = play_match(CHAMPION, "bloc", Rules(players=9), 300, seed=6, handicap=Handicap.BARE)
    assert match.estimate.low > match.estimate.fair


def test_the_chance_of_a_move_is_the_product_over_its_actions():
    view = View(**plain_view(question={"type": "talk", "kind": "victim", "candidates": [0, 3, 4]}))
    probabilities = dict(zip(view.legal_moves, load("random").probabilities(view), strict=True))
    assert probabilities[Move(type="pass")] == pytest.approx(1 / 4)
    assert probabilities[Move(type="pledge", choice=3)] == pytest.approx(1 / 4 / 3)
    assert probabilities[Move(type="offer", choice=3, to=4, terms="ammo")] == pytest.approx(
        1 / 4 / 3 / 3
    )
    bot = load("random", 0)
    made = Counter(bot.act(view) for _ in range(3000))
    assert all(
        made[move] / 3000 == pytest.approx(p, abs=0.025) for move, p in probabilities.items()
    )


@pytest.mark.parametrize("name", ["random", "bloc", "diplomat", CHAMPION])
def test_any_list_of_moves_gets_one_of_them_and_chances_that_add_up(name):
    rng, bot = random.Random(0), load(name, 0)
    for real in real_views()[::3]:
        view = View(**dict(real) | {"legal_moves": house_moves(real, rng)})
        probabilities = bot.probabilities(view)
        assert len(probabilities) == len(view.legal_moves)
        assert sum(probabilities) == pytest.approx(1, abs=1e-5)
        assert bot.act(view) in view.legal_moves


def test_extra_votes_can_be_chosen_with_an_empty_hand_if_house_rules_list_them():
    moves = [Move(type="vote", choice=3), Move(type="vote", choice=3, extra=1)]
    view = View(**plain_view(hand={"weapons": 0, "ammo": 0}, legal_moves=[*moves, moves[0]]))
    assert load("random").probabilities(view) == [0.5, 0.5, 0]


def test_a_seeded_twin_plays_like_a_bot_just_loaded():
    used, fresh = load("random", 1), load("random", 2)
    views = real_views()[:40]
    used.act(views[0])
    assert list(map(used.seeded(2).act, views)) == list(map(fresh.act, views))


def test_a_view_off_turn_is_refused():
    with pytest.raises(BotError, match="not its turn"):
        load("bloc").act(View(**plain_view(question=None)))
