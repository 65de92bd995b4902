from tests.rules.scene import GATHERING, NIGHT, PASS, SHOOT, Scene, block, contest, haunt


def rooms(scene, *seats):
    return [scene.view.players[seat].room for seat in seats]


def before_a_meal(house, **more):
    """Seat 0 passes its card window, and the hall must choose a victim."""
    scene = Scene(house, NIGHT, hands={0: "A"}, hall=7, **more)
    scene.play(PASS)
    return scene


def test_the_eaten_wait_outside_until_the_haunt():
    scene = Scene("HHB HBB", contest("vote", "victim", [0, 1, 3]), hall=4)
    scene.vote(1, 1, 1)
    assert rooms(scene, 1) == [None]
    assert 1 not in scene.apply("HHHHH")
    assert scene.asked == (1, "haunt")


def test_at_the_haunt_all_step_out_then_replace_ordinary_zombies_in_order():
    scene = Scene("HHHH H-ba", "apply", forecast=4, attic=1, basement=1, hands={0: "A"})
    scene.apply("HHHH H")
    zombies = scene.zombies
    assert rooms(scene, 5, 6, 7) == [None] * 3
    assert scene.play(haunt("attic")) == [5]
    assert scene.legal == {haunt(None), haunt("hall"), haunt("basement")}
    assert scene.play(haunt("hall"), haunt(None)) == [6, 7]
    assert (rooms(scene, 5, 6, 7), scene.zombies) == (["attic", "hall", None], zombies)


def test_a_blocked_survivor_neither_talks_nor_votes_in_either_round_but_can_be_eaten():
    scene = before_a_meal("HHH hBB", talk="public")
    assert (scene.asked, scene.legal) == ((3, "block"), set(map(block, [0, 1, 2, None])))
    scene.play(block(1))
    assert scene.hush() == scene.vote(0, 2) == [0, 2]
    assert scene.hush() == scene.vote(1, 1, 1, 1) == [0, 2, 4, 5]
    assert scene.eaten == [1, 3]


def test_a_player_zombie_in_another_room_cannot_block():
    assert before_a_meal("HHH bBB", basement=1).asked == (0, "vote")


def test_each_door_vote_has_its_own_block():
    scene = Scene("HHHH HHHh", "apply", hall=1)
    scene.apply("AABB BBH")
    scene.play(block(6))
    assert 6 not in scene.vote(*[0] * 6)
    scene.play(block(None))
    assert 6 in scene.vote(2, 2, 2, 3, 3, 4, 4)


def test_a_search_vote_can_be_blocked():
    scene = Scene("HHB BHb", NIGHT, hands={0: "A"}, hall=1, basement=1, deck=3)
    assert scene.play(PASS, block(2)) == [0, 5]
    assert scene.vote(2) == [3]
    assert scene.asked == (2, "keep")


def test_several_player_zombies_vote_and_nobody_can_win():
    scene = before_a_meal("HHHH hhh-")
    assert scene.play(block(None), block(1), block(None)) == [4, 5, 6]
    assert (scene.asked, scene.view.question.blocked) == ((0, "vote"), None)


def test_a_tied_block_goes_to_all_player_zombies():
    scene = before_a_meal("HHHH hh-b", basement=1)
    scene.play(block(0), block(1))
    assert scene.play(block(0), block(1), block(2), block(2)) == [4, 5, 6, 7]
    assert scene.view.question.blocked == 2


def test_a_block_tied_twice_goes_to_a_lot():
    blocked = set()
    for seed in range(20):
        scene = before_a_meal("HHH Hhh", seed=seed)
        scene.play(block(0), block(1), block(2), block(None))
        blocked.add(scene.view.question.blocked)
    assert blocked == {2, None}


def test_shots_kill_ordinary_zombies_first_then_whoever_entered_last():
    scene = Scene("HHH Hhh", GATHERING, hands={0: "WAAA"}, hall=3, entered=[0, 0, 0, 0, 2, 1])
    for left in (["hall", "hall"], [None, "hall"], [None, None]):
        scene.play(SHOOT)
        assert rooms(scene, 4, 5) == left


def test_a_meal_puts_the_rooms_player_zombies_outside():
    scene = before_a_meal("HHH hbB", basement=1)
    scene.play(block(None))
    scene.vote(1, 1, 1)
    assert rooms(scene, 3, 4) == [None, "basement"]
