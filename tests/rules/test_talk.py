import pytest

from tests.rules.scene import ACCEPT, DECLINE, NIGHT, PASS, Scene, contest, offer, pledge, vote


def debate(**more):
    """Three teams talk about a victim in the hall: seats 0 and 1, 3 and 4, and 6."""
    question = contest("talk", "victim", [0, 1, 3, 4, 6])
    return Scene("HHB HHB HBA", question, hall=6, **{"talk": "public", **more})


def choices(scene):
    return {move.choice for move in scene.legal} - {None}


def terms(scene, to, choice):
    return {move.terms for move in scene.legal if (move.to, move.choice) == (to, choice)}


@pytest.mark.parametrize("laps", [1, 2, 3])
def test_each_voter_speaks_once_a_lap(laps):
    assert debate(talk_rounds=laps).hush() == [0, 1, 3, 4, 6] * laps


def test_without_talk_the_scout_is_silent_too():
    scene = Scene("HHH HAH", NIGHT, hands={0: "A"}, hall=1, talk="none")
    scene.play(PASS, PASS)
    assert (scene.view.scout, scene.asked[1]) == (4, "apply")


def test_the_last_pledge_counts_and_passing_keeps_it():
    scene = debate(talk_rounds=2)
    scene.play(pledge(3), pledge(3), PASS, PASS, PASS, pledge(6))
    scene.hush()
    scene.vote(3, 3, 3, 3)
    assert scene.ledger(0) == {}
    scene.vote(3)
    assert [scene.ledger(s) for s in (0, 1, 3)] == [{"pledges_broken": 1}, {"pledges_kept": 1}, {}]


def test_terms_need_the_card_and_a_truce_needs_another_team():
    assert terms(debate(), 1, 6) == {"request"}
    assert terms(debate(hands={0: "A"}), 3, 6) == {"request", "ammo", "truce"}
    assert terms(debate(hands={0: "W"}), 1, 6) == {"request", "weapon"}


def test_in_a_re_vote_cards_still_cannot_leave_the_room():
    scene = debate(hands={0: "WA"})
    scene.hush()
    scene.vote(0, 1, 3, 4, 6)
    assert terms(scene, 1, 6) == {"request", "ammo", "weapon"}
    assert terms(scene, 2, 6) == {"request"}


@pytest.mark.parametrize(("answer", "hands"), [(ACCEPT, ("A", "W")), (DECLINE, ("WA", ""))])
def test_the_listener_answers_at_once_and_is_paid_on_accepting(answer, hands):
    scene = debate(hands={0: "WA"})
    assert scene.play(offer(4, 6, "weapon"), answer) == [0, 4]
    assert (scene.hand(0), scene.hand(4)) == hands
    assert scene.view.cards.weapons_shown[4 if answer == ACCEPT else 0] == 1
    assert (scene.view.talk.pledges[0], scene.asked) == (6, (1, "talk"))


def test_accepting_replaces_a_pledge_and_commits_both_sides():
    scene = debate(talk_rounds=2)
    scene.play(pledge(3), offer(0, 6), ACCEPT)
    assert scene.view.talk.pledges[:2] == [6, 6]
    assert {move.to for move in scene.legal} == {None, 4, 6}
    scene.play(PASS, PASS, PASS)
    assert (scene.asked, choices(scene)) == ((0, "talk"), {6})


def test_a_commitment_ends_with_its_round():
    scene = debate(binding=True)
    scene.play(offer(1, 6), ACCEPT)
    scene.hush()
    scene.vote(6, 6, 0, 0, 1)
    assert (scene.view.talk.deals, choices(scene)) == ([], {0, 1, 3, 4, 6})


@pytest.mark.parametrize(("partner", "side"), [(1, "team"), (3, "other")])
def test_the_ledger_tells_who_broke_a_deal_with_whom(partner, side):
    scene = debate(ballots="open")
    scene.play(offer(partner, 6), ACCEPT)
    scene.hush()
    scene.vote(4, 6, 6, 6)
    assert scene.ledger(0) == {}
    scene.vote(6)
    broken = {"pledges_broken": 1, f"{side}_deals_broken": 1, "broke_with": [partner]}
    assert scene.ledger(0) == broken
    assert scene.ledger(partner) == {"pledges_kept": 1, f"{side}_deals_kept": 1}


def test_binding_enforces_a_deal_but_not_a_pledge():
    scene = debate(binding=True)
    scene.play(offer(3, 6), ACCEPT, pledge(6))
    scene.hush()
    assert scene.legal == {vote(6)}
    scene.vote(6)
    assert choices(scene) == {0, 1, 3, 4, 6}


def test_a_truce_cannot_name_a_victim_from_either_team():
    assert {m.choice for m in debate().legal if (m.to, m.terms) == (3, "truce")} == {6}


def test_a_truce_lasts_through_the_re_vote_and_ends_in_the_morning():
    scene = debate(binding=True)
    scene.play(offer(3, 6, "truce"), ACCEPT)
    scene.hush()
    scene.vote(6, 0, 6, 0, 1)
    scene.hush()
    assert choices(scene) == {0, 1, 6}
    scene.vote(*[6] * 9)
    assert (scene.view.history.day, scene.view.talk.truces) == (3, [])


def test_a_truce_does_not_bear_on_other_votes():
    question = contest("vote", "attic", [1, 3])
    scene = Scene("HHH HHH HHH", question, truces=[(0, 3)], talk="public", binding=True)
    assert choices(scene) == {1, 3}


def test_a_truce_can_be_broken_even_after_the_partner_is_eaten():
    question = contest("vote", "victim", [0, 4, 6])
    scene = Scene("HBB -HB HA-", question, truces=[(0, 3)], talk="public", hall=4)
    scene.vote(4, 6, 6)
    assert scene.ledger(0) == {"other_deals_broken": 1, "broke_with": [3]}


@pytest.mark.parametrize("binding", [False, True])
def test_truces_lapse_when_they_protect_every_opponent(binding):
    scene = debate(truces=[(0, 3), (0, 6)], binding=binding)
    scene.hush()
    assert choices(scene) == {0, 1, 3, 4, 6}
    scene.vote(3, 3, 3, 3, 3)
    assert scene.ledger(0) == {}


def test_a_speaker_cannot_offer_against_its_truce_though_it_may_pledge():
    scene = debate(truces=[(0, 3)])
    assert {move.choice for move in scene.legal if move.type == "offer"} == {0, 1, 6}
    assert pledge(4) in scene.legal


def test_a_listener_must_decline_what_clashes_with_its_truce():
    scene = debate(truces=[(1, 3)])
    scene.play(offer(1, 4))
    assert scene.legal == {DECLINE}
