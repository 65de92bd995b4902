import pytest

from tests.rules.scene import GATHERING, NIGHT, PASS, SHOOT, Scene, contest, give, vote


@pytest.mark.parametrize(
    ("hand", "zombies", "can_shoot"),
    [("WA", 1, True), ("W", 1, False), ("AA", 1, False), ("WA", 0, False)],
)
def test_a_shot_needs_a_weapon_ammo_and_a_zombie_in_the_room(hand, zombies, can_shoot):
    scene = Scene("HHH HHH", GATHERING, hands={0: hand}, hall=zombies, attic=3)
    assert (SHOOT in scene.legal) == can_shoot


def test_shots_can_stop_a_meal_and_spent_ammo_leaves_the_game():
    scene = Scene("HHH BBB", NIGHT, hands={0: "WAAA"}, hall=5)
    assert scene.play(SHOOT, SHOOT, PASS) == [0, 0, 0]
    assert (scene.eaten, scene.zombies, scene.view.history.day) == ([], {"hall": 3}, 3)
    assert (scene.hand(0), scene.view.cards.deck) == ("WA", 0)


def test_gifts_stay_in_the_room():
    scene = Scene("HBH HAh", NIGHT, hands={0: "A"}, hall=1)
    assert scene.legal == {PASS, give(2, "ammo"), give(3, "ammo")}


def test_only_card_holders_in_the_room_get_a_turn_in_order():
    scene = Scene("HHH HHB", NIGHT, seat=3, hands={1: "W", 3: "A", 4: "A", 5: "A"}, hall=6)
    assert scene.play(PASS, PASS, PASS) == [3, 4, 1]
    assert scene.asked == (3, "vote")


def test_a_holder_is_asked_even_if_it_can_only_pass():
    scene = Scene("HHH HHH", "apply", forecast=1, hands={2: "A"})
    scene.apply("HHA HHH")
    assert (scene.asked, scene.legal) == ((2, "window"), {PASS})


def test_a_quiet_room_has_no_window_at_night():
    scene = Scene("HHH HHH", "apply", forecast=1, hands={2: "A"})
    scene.apply("HHB HHH")
    assert (scene.view.history.day, scene.view.question.night) == (3, False)


def test_an_exchange_is_two_gifts_and_the_first_giver_gets_a_second_lap():
    scene = Scene("HHH HHH", GATHERING, hands={0: "A", 2: "W"})
    assert scene.play(give(2, "ammo"), give(0, "weapon"), PASS, PASS) == [0, 2, 2, 0]
    assert (scene.hand(0), scene.hand(2), scene.asked[1]) == ("W", "A", "apply")


def test_there_is_no_third_lap():
    scene = Scene("HHH HHH", GATHERING, seat=2, first=0, hands={2: "A"})
    assert scene.play(give(1, "ammo"), give(0, "ammo")) == [2, 1]
    assert (scene.hand(0), scene.asked[1]) == ("A", "apply")


def test_only_the_two_sides_know_which_card_was_given():
    scene = Scene("HHH HHH", GATHERING, hands={0: "WA"})
    scene.play(give(2, "weapon"))
    giver, receiver, onlooker = (scene.game.view(seat).history for seat in (0, 2, 1))
    assert (giver.gift_to[2], receiver.gift_from[0]) == ("weapon", "weapon")
    assert (onlooker.gave, set(onlooker.gift_to + onlooker.gift_from)) == ([(0, 2)], {None})
    assert scene.view.cards.weapons_shown == [0] * 6


def test_a_shot_shows_a_weapon_and_any_gift_puts_it_in_doubt():
    scene = Scene("HHH HHH", GATHERING, hands={0: "WAA"}, hall=1)
    scene.play(SHOOT)
    assert scene.view.cards.weapons_shown[0] == 1
    scene.play(give(1, "ammo"))
    assert scene.view.cards.weapons_shown[0] == 0


def test_the_cards_of_the_eaten_leave_the_game():
    scene = Scene("HHB HBB", contest("vote", "victim", [0, 1, 3]), hands={0: "WAA"}, hall=4)
    scene.play(vote(1), vote(0), vote(0))
    assert (scene.view.cards.hands, scene.view.cards.deck) == ([0] * 6, 0)
