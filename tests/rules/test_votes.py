from tests.rules.scene import PASS, Scene, contest, vote


def hall_vote(**more):
    """Seats 0 to 3 choose a victim, while 4 and 5 are in the basement."""
    return Scene("HHH HBB", contest("vote", "victim", range(4)), hall=5, **more)


def basement_door(**more):
    """Seats 0 to 4 want the basement. The vote leads to seat 7's Haunt."""
    scene = Scene("HHHH HHH-", "apply", forecast=1, **more)
    scene.apply("BBBB BHH")
    return scene


def in_basement(scene):
    return [seat for seat, player in enumerate(scene.view.players) if player.room == "basement"]


def test_nobody_abstains_and_a_vote_for_oneself_is_legal():
    assert hall_vote().legal == {vote(0), vote(1), vote(2), vote(3)}


def test_the_room_votes_in_order_and_most_votes_wins():
    scene = hall_vote(seat=2)
    assert scene.vote(0, 1, 3, 3) == [2, 3, 0, 1]
    assert scene.eaten == [3]


def test_a_tie_brings_the_whole_house_to_vote_on_all_the_candidates():
    scene = hall_vote()
    scene.vote(0, 0, 1, 1)
    assert (scene.view.question.round, scene.view.question.candidates) == (2, [0, 1, 2, 3])
    assert scene.vote(0, 1, 2, 3, 3, 3) == [0, 1, 2, 3, 4, 5]
    assert scene.eaten == [3]


def test_a_second_tie_goes_to_a_lot_among_those_tied():
    victims = set()
    for seed in range(20):
        scene = hall_vote(seed=seed)
        scene.vote(0, 0, 1, 1)
        scene.vote(0, 1, 2, 2, 3, 3)
        victims.add(*scene.eaten)
    assert victims == {2, 3}


def test_the_top_three_enter_the_basement():
    scene = basement_door()
    scene.vote(4, 4, 2, 2, 1, 1, 0)
    assert in_basement(scene) == [1, 2, 4]


def test_those_above_a_tie_are_in_and_all_the_others_stand_again():
    scene = basement_door()
    scene.vote(4, 4, 4, 2, 2, 1, 0)
    assert scene.view.question.candidates == [0, 1, 3]
    scene.vote(*[3] * 7)
    assert in_basement(scene) == [2, 3, 4]


def test_a_tie_at_zero_votes_is_a_tie_and_a_lot_can_fill_two_places():
    lucky = set()
    for seed in range(40):
        scene = basement_door(seed=seed)
        scene.vote(*[4] * 7)
        assert scene.view.question.candidates == [0, 1, 2, 3]
        scene.vote(0, 0, 1, 1, 2, 2, 3)
        lucky.add(tuple(in_basement(scene)))
    assert lucky == {(0, 1, 4), (0, 2, 4), (1, 2, 4)}


def test_sealed_ballots_and_their_ammo_are_revealed_together():
    scene = hall_vote(hands={0: "WAA"})
    scene.play(vote(1, extra=2))
    view = scene.view
    assert (view.question.ballots, view.cards.hands[0], view.history.ammo_spent[0]) == ([], 3, 0)
    scene.vote(0, 0, 2)
    view = scene.game.view(5)
    assert (view.cards.hands[0], view.history.ammo_spent[0]) == (1, 2)
    assert [ballot.choice for ballot in view.history.last_vote.ballots] == [1, 0, 0, 2]


def test_open_ballots_and_their_ammo_are_seen_as_they_are_cast():
    scene = hall_vote(hands={0: "WAA"}, ballots="open")
    scene.play(vote(1, extra=2))
    assert [dict(b) for b in scene.view.question.ballots] == [{"seat": 0, "choice": 1, "extra": 2}]
    assert scene.view.cards.hands[0] == 1


def test_each_ammo_adds_a_vote_and_the_weapon_is_kept():
    scene = hall_vote(hands={0: "WAAA"})
    assert {move.extra for move in scene.legal} == {0, 1, 2, 3}
    scene.play(vote(1, extra=3))
    scene.vote(0, 0, 0)
    assert (scene.eaten, scene.hand(0)) == ([1], "W")


def test_extra_votes_need_a_weapon():
    assert {move.extra for move in hall_vote(hands={0: "AAA"}).legal} == {0}


def test_extra_votes_count_for_one_round():
    scene = hall_vote(hands={0: "WAA"})
    scene.play(vote(1, extra=2))
    scene.vote(0, 0, 0)
    scene.vote(1, 1, 0, 0, 0, 2)
    assert scene.eaten == [0]


def test_a_re_vote_has_its_own_talk_for_the_whole_house():
    scene = hall_vote(talk="public")
    scene.vote(0, 0, 1, 1)
    assert PASS in scene.legal
    assert scene.hush() == [0, 1, 2, 3, 4, 5]
