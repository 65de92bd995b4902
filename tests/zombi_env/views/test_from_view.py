"""`Game.from_view`: the same view, possible secrets, and the same rules from there on."""

import functools
import json
import random
from collections import Counter

import pytest
from pydantic import ValidationError

from tests.referee.styles import some_game, turns
from zombi_env import Game, RecordError, View, ZombiError
from zombi_env.views.from_sight import CARDS

QUESTIONS = ["keep", "share", "window", "claim", "whisper", "apply"]
QUESTIONS += ["talk", "answer", "vote", "block", "haunt"]
REQUIRED = {"seat", "players", "zombies", "hand", "question"}


@functools.cache
def positions():
    """Up to 30 games stopped at each question, out of many games."""
    found = {question: [] for question in QUESTIONS}
    luck = random.Random(0)
    for seed in range(40):
        game, playing = some_game(seed, days=[8])
        for moves in playing:
            if luck.random() < {"offer": 0.02, "vote": 0.02, "whisper": 0.5}.get(
                moves[-1].type, 0.15
            ):
                found[game.view(game.seat).question.type].append(game.copy())
    return {question: luck.sample(games, min(30, len(games))) for question, games in found.items()}


def games_at(question):
    assert len(positions()[question]) >= 5
    return positions()[question]


def finish(game):
    for _ in turns(game, random.Random(0)):
        pass
    return game.result


@pytest.mark.parametrize("question", QUESTIONS)
def test_any_seat_gets_its_view_back_and_the_cards_add_up(question):
    for seed, game in enumerate(games_at(question)):
        count = game.rules.players
        for seat in (game.seat, seed % count):
            view = game.view(seat)
            twin = Game.from_view(view, seed)
            assert twin.view(seat) == view

            cards = Counter(CARDS[card] for card in twin.core.state().deck[: view.cards.deck])
            cards.update(getattr(twin.view(twin.seat).question, "drawn", ()))
            cards["ammo"] += sum(view.history.ammo_spent)
            for other in range(count):
                hand = twin.view(other).hand
                assert hand.weapons >= view.cards.weapons_shown[other]
                assert hand.ammo >= view.cards.ammo_shown[other]
                assert hand.weapons + hand.ammo == view.cards.hands[other]
                cards.update(weapon=hand.weapons, ammo=hand.ammo)
            made = Counter(weapon=count // 2, ammo=2 * count)
            assert cards == made if all(p.alive for p in view.players) else cards <= made


@pytest.mark.parametrize("question", sorted(set(QUESTIONS) - {"vote", "block"}))
def test_a_move_that_meets_no_chance_has_the_same_effect(question):
    compared = 0
    for seed, game in enumerate(map(Game.copy, games_at(question))):
        before = game.view(game.seat)
        twin, move = Game.from_view(before, seed), random.Random(seed).choice(before.legal_moves)
        game.play(move)
        twin.play(move)
        after = game.view(before.seat)
        if question == "apply" and game.rules.applications == "sealed":
            continue  # the others' applications are redrawn
        if (after.history.day, after.history.horde) == (before.history.day, before.history.horde):
            assert twin.view(before.seat) == after
            compared += 1
    assert compared >= 5


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_game_plays_to_an_end_from_a_whole_view_or_a_bare_one(question):
    for game in games_at(question)[:3]:
        view = game.view(game.seat)
        bare = View.model_validate(view.model_dump(include=REQUIRED))
        for each in (view, bare):
            twin = Game.from_view(each, seed=0)
            again = twin.view(view.seat)
            assert (again.hand, again.zombies) == (view.hand, view.zombies)
            assert set(again.legal_moves) == set(each.legal_moves)
            assert sum(finish(twin).scores) == pytest.approx(1)


def test_an_offer_in_a_bare_view_can_be_accepted():
    for game in games_at("answer"):
        view = View.model_validate(game.view(game.seat).model_dump(include=REQUIRED))
        twin, offer = Game.from_view(view, seed=0), view.question.offer
        twin.play({"type": "accept"})
        after = twin.view(twin.seat)
        assert after.talk.pledges[offer.seat] == after.talk.pledges[view.seat] == offer.choice
        assert after.legal_moves


def garbled(view, luck):
    """The view with some parts left out and one or two values changed, as a frontend might."""
    fields = json.loads(view.model_dump_json(exclude={"legal_moves"}))
    fields = {
        name: part for name, part in fields.items() if name in REQUIRED or luck.random() < 0.8
    }
    for _ in range(luck.choice([1, 2])):
        part, key = fields, luck.choice(["question", "players", *fields])
        while isinstance(part[key], dict | list) and part[key]:
            part = part[key]
            key = luck.choice(list(part) if isinstance(part, dict) else range(len(part)))
        others = {
            bool: [True, False],
            str: [*QUESTIONS, "hall", "attic", "basement", "victim", "search", "weapon", "ammo"],
            list: [[1], [[0, 1]], [{"seat": 1, "choice": 2, "extra": 1}]],
        }
        part[key] = luck.choice(others.get(type(part[key]), [None, *range(7)]))
    return fields


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_garbled_view_is_refused_or_plays_on_through_possible_views(question):
    luck, played = random.Random(0), 0
    for game in luck.choices(games_at(question), k=60):
        fields = garbled(game.view(luck.choice([game.seat, 0])), luck)
        try:
            twin = Game.from_view(View.model_validate(fields), seed=0)
        except (ValidationError, ZombiError):
            continue
        for _, moves in zip(range(25), turns(twin, luck), strict=False):
            assert moves, fields
        Game.from_view(twin.view(0))
        played += 1
    assert played >= 5


def test_secrets_are_drawn_from_the_seed():
    game = next(g for g in games_at("claim") if sum(g.view(0).cards.hands) > 3)
    view = game.view((game.seat + 1) % game.rules.players)

    def secrets(seed):
        twin = Game.from_view(view, seed)
        hands = tuple(twin.view(seat).hand for seat in range(game.rules.players))
        return twin.view(game.seat).forecast, hands

    forecasts, hands = zip(*map(secrets, range(40)), strict=True)
    assert set(forecasts) == set(range(1, 7)) - set(view.history.used)
    assert len(set(hands)) > 1
    assert secrets(7) == (forecasts[7], hands[7])


def test_a_finished_game_keeps_its_result_and_its_names_but_has_no_record():
    game = Game(players=6, seed=2, names=list("АБВГДЕ"))
    result = finish(game)
    twin = Game.from_view(game.view(1))
    assert (twin.result, twin.view(1)) == (result, game.view(1))
    with pytest.raises(RecordError, match="no record"):
        twin.record()


def test_only_a_view_will_do():
    with pytest.raises(ZombiError, match="needs a View"):
        Game.from_view(Game().view(0).model_dump())


def test_a_view_that_skipped_its_checks_does_not_reach_the_engine():
    with pytest.raises(ZombiError, match="forecast"):
        Game.from_view(Game().view(0).model_copy(update={"forecast": 99}))


@pytest.mark.parametrize(
    ("part", "fields", "message"),
    [
        ("cards", {"deck": 40}, "cards: more cards than the game has"),
        ("cards", {"hands": [0] + [1] * 8, "weapons_shown": [0] + [1] * 8}, "cards: more cards"),
        ("cards", {"weapons_shown": [0] + [1] * 8}, "cards.hands: seat 1 has shown more"),
        ("history", {"day": 91}, "history.day: .*90"),
        (1, {"applied": "attic", "admitted": True}, "players.1.admitted"),
        (1, {"applied": "attic", "alive": False, "room": None}, "players.1.applied"),
    ],
)
def test_a_view_that_our_rules_cannot_give_is_refused(part, fields, message):
    view = Game(seed=0).view(0).model_dump()
    (view["players"] if isinstance(part, int) else view)[part] |= fields
    with pytest.raises(ZombiError, match=f"no game gives this view: {message}"):
        Game.from_view(View.model_validate(view))
