from collections import Counter

import pytest

from tests.rules.scene import NIGHT, PASS, Scene, claim, contest, give, keep
from zombi_env import Move


def search(*drawn):
    return {"type": "keep", "drawn": drawn}


def dusk(house, **more):
    """Seat 0 has a last card window in a safe hall; passing starts the next day."""
    scene = Scene(house, NIGHT, hands={0: "A"}, hall=1, **more)
    scene.play(PASS)
    return scene


def test_the_basement_elects_a_searcher_who_draws_three():
    scene = dusk("HHB BBH", deck=9)
    assert scene.view.question.kind == "search"
    assert sorted(scene.vote(3, 3, 3)) == [2, 3, 4]
    assert scene.asked == (3, "keep")
    assert len(scene.view.question.drawn) == 3
    assert scene.game.view(2).question.drawn == [None] * 3


def test_the_searcher_keeps_one_must_give_one_and_returns_the_last():
    scene = Scene("BBH BHH", search("ammo", "weapon", "ammo"), deck=4)
    scene.play(keep("weapon"))
    assert scene.legal == {give(1, "ammo"), give(3, "ammo")}
    scene.play(give(3, "ammo"))
    assert (scene.hand(0), scene.hand(3), scene.view.cards.deck) == ("W", "A", 5)


@pytest.mark.parametrize("rest", [["weapon", "ammo"], ["ammo", "weapon"]])
def test_a_lone_searcher_returns_two_cards_under_the_deck_in_the_order_drawn(rest):
    scene = Scene("BHHH HHHH", search("ammo", *rest), deck=1)
    scene.play(keep("ammo"), PASS)
    scene.apply("BBB HHHHH")
    while scene.asked[1] != "keep":
        scene.play(PASS if PASS in scene.legal else scene.view.legal_moves[0])
    assert scene.view.question.drawn[1:] == rest


def test_a_deck_of_two_serves_the_keep_and_the_gift():
    scene = dusk("HHB BHH", deck=2)
    scene.vote(2, 2)
    first, second = scene.view.question.drawn
    scene.play(keep(first), give(3, second))
    assert (scene.view.cards.hands[2:4], scene.view.cards.deck) == ([1, 1], 0)


def test_a_deck_of_one_serves_only_the_keep():
    scene = dusk("HHB BHH", deck=1)
    scene.vote(2, 2)
    scene.play(keep(*scene.view.question.drawn))
    assert (scene.view.cards.hands[2:4], scene.asked[1]) == ([1, 0], "window")


def test_an_empty_deck_means_no_search_and_no_vote():
    assert dusk("HHB BBH", deck=0).asked == (0, "window")


def test_the_scout_alone_sees_the_card_that_the_horde_then_follows():
    scene = dusk("HHH HAH")
    card = scene.game.view(4).forecast
    assert [scene.game.view(seat).forecast for seat in (0, 1, 2, 3, 5)] == [None] * 5
    scene.play(PASS)
    scene.apply("HHHHHH")
    assert scene.view.history.horde == card


def test_survivors_gather_in_the_hall_and_zombies_stay():
    scene = dusk("HHB BAH", attic=1, basement=2)
    assert {player.room for player in scene.view.players} == {"hall"}
    assert scene.zombies == {"hall": 1, "attic": 1, "basement": 2}
    assert not scene.view.question.night


def test_the_scout_may_claim_any_card_or_none():
    scene = Scene("HHH HHH", "claim", forecast=2, talk="public")
    assert scene.legal == {PASS, *map(claim, range(1, 7))}
    scene.play(claim(6))
    assert (scene.game.view(5).talk.claim, scene.asked) == (6, (0, "apply"))


@pytest.mark.parametrize(
    ("said", "entry"), [(claim(2), {"claims_true": 1}), (claim(3), {"claims_false": 1}), (PASS, {})]
)
def test_a_claim_enters_the_ledger_when_the_card_is_shown(said, entry):
    scene = Scene("HHH HHH", "claim", forecast=2, talk="public")
    scene.play(said)
    scene.apply("HHH HH")
    assert scene.ledger(0) == {}
    scene.apply("H")
    assert scene.ledger(0) == entry


def test_a_whisper_reaches_the_team_and_not_the_ledger():
    scene = Scene("HH- HHH", "claim", forecast=2, talk="whispers")
    scene.play(PASS, Move(type="whisper", card=5))
    assert [scene.game.view(seat).talk.whisper for seat in range(6)] == [5, 5, 5, None, None, None]
    scene.apply("HH HHH")
    assert (scene.view.history.horde, scene.ledger(0)) == (2, {})


def test_survivors_apply_in_order_and_in_sight_and_nobody_moves_yet():
    scene = Scene("H-H HHH", "apply", seat=4)
    assert scene.apply("ABHH") == [4, 5, 0, 2]
    players = scene.game.view(3).players
    assert [p.applied for p in players] == ["hall", None, "hall", None, "attic", "basement"]
    assert players[4].room == "hall"


def test_the_attic_door_comes_first_all_vote_and_losers_stay_in_the_hall():
    scene = Scene("HHHH HHHH", "apply", forecast=6, hands={7: "A"})
    scene.apply("AABB BBHH")
    assert (scene.view.question.kind, scene.view.question.candidates) == ("attic", [0, 1])
    assert scene.vote(*[1] * 8) == list(range(8))
    assert (scene.view.question.kind, scene.view.players[1].room) == ("basement", "hall")
    scene.vote(2, 2, 2, 3, 3, 3, 5, 5)
    assert "".join(player.room[0] for player in scene.view.players) == "habbhbhh"


def test_a_room_with_enough_places_has_no_vote_block_or_talk():
    scene = Scene("HHH HHh", "apply", forecast=1, hall=1, talk="public")
    scene.apply("ABB BH")
    assert scene.asked == (5, "haunt")


@pytest.mark.parametrize(
    ("card", "room"),
    [(1, "attic"), (2, "basement"), (3, "basement"), (4, "hall"), (5, "hall"), (6, "hall")],
)
def test_the_card_adds_its_zombies_and_level_rooms_get_no_extra(card, room):
    waiting = {"hall": 1, "attic": 1, "basement": 1}
    scene = Scene("HHH H--", "apply", forecast=card, **waiting)
    scene.apply("HHB B")
    assert scene.zombies == waiting | {room: 1 + card}


@pytest.mark.parametrize(
    ("house", "rooms", "zombies"),
    [
        ("HHH HH-", "HHH BB", {"attic": 1, "hall": 1}),
        ("HHH HH-", "HHB BB", {"attic": 1, "basement": 1}),
        ("H-- ---", "A", {"attic": 2}),
    ],
)
def test_one_more_zombie_goes_to_the_fullest_room(house, rooms, zombies):
    scene = Scene(house, "apply", forecast=1)
    scene.apply(rooms)
    assert scene.zombies == zombies


def hordes(attic_deck, seed):
    """The attic cards of a game's first six days."""
    scene, cards = Scene("HHHH HHHH HHH-", "apply", attic_deck=attic_deck, seed=seed), {}
    while len(cards) < 6:
        view = scene.view
        if view.history.horde:
            cards[view.history.day] = view.history.horde
        stay = Move(type="apply", room="hall")
        scene.play(stay if stay in view.legal_moves else view.legal_moves[0])
    return Counter(cards.values())


def test_a_drawn_down_deck_shows_each_card_once_and_a_reshuffled_one_repeats():
    assert all(hordes("drawn_down", seed) == Counter(range(1, 7)) for seed in range(3))
    assert any(len(hordes("reshuffled", seed)) < 6 for seed in range(3))


def test_the_night_visits_attic_basement_and_hall_and_a_death_counts_at_once():
    scene = Scene("HHH HHH", "apply", forecast=1, attic=1, basement=3, hall=3)
    scene.apply("ABB HHH")
    assert (scene.eaten, scene.view.question.candidates) == ([0], [1, 2])
    scene.vote(1, 2)
    assert scene.vote(*[2] * 5) == [1, 2, 3, 4, 5]
    assert (scene.eaten, scene.view.question.candidates) == ([0, 2], [3, 4, 5])


def test_zombies_eat_one_victim_and_all_leave_the_room():
    scene = Scene("HHH BBA", contest("vote", "victim", [0, 1, 2]), hall=9, basement=2)
    scene.vote(1, 1, 0)
    assert (scene.eaten, scene.zombies) == ([1], {"basement": 2})


def test_zombies_that_do_not_outnumber_or_find_nobody_stay():
    scene = Scene("HHH HHH", "apply", forecast=5, basement=7)
    scene.apply("HHH HHH")
    assert (scene.view.history.day, scene.eaten) == (3, [])
    assert scene.zombies == {"hall": 6, "basement": 7}
