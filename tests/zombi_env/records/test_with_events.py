"""Views from events: exact for our own games, and never refused for a frontend's."""

import random

import pytest

from tests.agents.frontends.service.serving import plain_view
from tests.zombi_env.engine.secrecy import TABLES
from zombi_env import Game, RecordError, View
from zombi_env.agents import load
from zombi_env.records.heard import MAX_EVENTS, read_events
from zombi_env.records.with_events import earlier_turns
from zombi_env.train.benchmarks.events_sent import required_fields
from zombi_env.views.checks import check_possible

TALK = {"type": "talk", "kind": "victim", "candidates": [0, 3, 4]}


def bare(view):
    """The required fields, and what no event tells: the rules, and the ballots under way."""
    fields = required_fields(view)
    fields["question"] = view.question.model_dump(exclude={"round", "blocked"})
    return View(**fields, rules=view.rules)


@pytest.mark.parametrize("bot", ["random", "champion"])
@pytest.mark.parametrize("options", TABLES)
def test_our_own_events_give_the_full_view_now_and_at_each_earlier_turn(options, bot):
    game, player, turns = Game(seed=1, **{"max_days": 8} | options), load(bot, 0), {}
    for number in range(10**6):
        view = game.view(game.seat)
        if number % 3 == 0:
            assert bare(view).with_events(game.events(view.seat)).model_dump() == view.model_dump()
        move = player.act(view)
        turns.setdefault(view.seat, []).append((view, move, len(game.events(view.seat))))
        game.play(move)
        if game.result:
            break
    for seat, (*earlier, (last, _, heard)) in turns.items():
        events = read_events(game.events(seat)[:heard], len(last.players))
        rebuilt = [(each.model_dump(), move) for each, move in earlier_turns(bare(last), events)]
        assert rebuilt == [(each.model_dump(), move) for each, move, _ in earlier]


def test_the_champion_needs_only_the_required_fields_and_the_events():
    game, champion = Game(seed=2), load("champion", 0)
    while game.result is None:
        view = game.view(game.seat)
        heard = View(**required_fields(view)).with_events(game.events(view.seat))
        assert champion.probabilities(heard) == champion.probabilities(view)
        game.play(champion.act(view))


def test_any_events_left_out_or_out_of_order_give_a_possible_view_and_a_move():
    rng, bots = random.Random(0), [load(name, 0) for name in ("random", "champion")]
    game = Game(seed=3, talk="whispers")
    while game.result is None:
        view, events = game.view(game.seat), game.events(game.seat)
        kinds = {event["type"] for event in events if rng.random() < 0.02}
        events = [each for each in events if each["type"] not in kinds and rng.random() < 0.9]
        events = [{k: v for k, v in each.items() if k != "day"} for each in events]
        events.sort(key=lambda _: rng.random() < 0.1)
        heard = View(**required_fields(view)).with_events(events)
        check_possible(heard)
        assert bots[1].act(heard) in heard.legal_moves
        game.play(bots[0].act(view))


def heard(*events, question=TALK):
    return View(**plain_view(question=question)).with_events(events)


def pledge(seat, choice):
    return {"type": "pledge", "seat": seat, "choice": choice}


def offer(seat, to, **more):
    return {"type": "offer", "seat": seat, "to": to, "accepted": True} | more


def vote(choices):
    ballots = [{"seat": seat, "choice": choice} for seat, choice in choices.items()]
    return {"type": "vote", "kind": "victim", "ballots": ballots}


@pytest.mark.parametrize("leaving", [[pledge(3, 0)], [pledge(4, 0), offer(4, 3, choice=0)]])
def test_whoever_leaves_a_deal_frees_its_partner_and_breaks_it_by_its_ballot(leaving):
    events = pledge(3, 4), offer(3, 0, choice=4), *leaving
    assert (0, 3) not in heard(*events).talk.deals
    ledger = heard(*events, vote({0: 3, 3: 0})).ledger
    assert (ledger[3].broke_with, ledger[3].pledges_kept) == ([0], 1)
    assert (ledger[0].broke_with, ledger[0].pledges_broken) == ([], 1)
    assert 0 not in heard(*events, vote({0: 3, 3: 4})).ledger[3].broke_with


def test_a_view_whose_deal_was_left_is_answered_and_our_bots_never_leave_one():
    talk = {"pledges": [4, None, None, 0, None, None], "deals": [[0, 3]]}
    assert len(View(**plain_view(question=TALK), talk=talk).legal_moves) > 10
    asked = TALK | {"type": "answer", "offer": {"seat": 4, "choice": 3, "terms": "ammo"}}
    view = heard(pledge(3, 4), offer(3, 0, choice=4), question=asked)
    assert [move.type for move in view.legal_moves] == ["decline"]


@pytest.mark.parametrize(("card", "true"), [(4, True), (6, True), (2, False)])
def test_a_claim_of_a_room_is_true_if_the_zombies_go_there(card, true):
    claim = {"type": "claim", "seat": 3, "room": "hall"}
    assert (heard(claim).talk.claim, heard(claim).scout) == (5, 3)
    line = heard(claim, {"type": "horde", "card": card}).ledger[3]
    assert (line.claims_true, line.claims_false) == (true, not true)


def test_a_truce_may_have_no_candidate_and_last_longer():
    truce, dawn = offer(3, 0, terms="truce", days=2), {"type": "dawn"}
    assert heard(truce).talk.pledges == [None] * 6
    truces = [heard(dawn, truce, *[dawn] * days).talk.truces for days in range(3)]
    assert truces == [[(0, 3)], [(0, 3)], []]
    asked = {"type": "answer", "offer": {"seat": 3, "terms": "truce"}}
    assert load("champion").act(heard(question=asked)).type in ("accept", "decline")
    assert heard(pledge(0, 4), question=TALK | asked).question.offer.choice == 4
    with pytest.raises(ValueError, match=r"question\.offer\.choice"):
        heard(question=TALK | asked | {"offer": {"seat": 3, "terms": "ammo"}})


def test_a_request_binds_only_the_seat_that_accepts_it():
    assert heard(offer(3, 0, choice=4)).talk.pledges == [4, *[None] * 5]
    ledger = heard(offer(3, 0, choice=4), vote({0: 3, 3: 0})).ledger
    assert (ledger[0].broke_with, ledger[3].broke_with) == ([3], [])


@pytest.mark.parametrize("askers_own", [[], [pledge(3, 0)]])
def test_a_bot_never_leaves_a_deal_that_binds_it_alone(askers_own):
    deal = *askers_own, offer(3, 0, choice=4)
    assert {move.choice for move in heard(*deal).legal_moves} == {None, 4}
    rival = TALK | {"type": "answer", "offer": {"seat": 4, "choice": 3, "terms": "request"}}
    assert load("diplomat").act(heard(*deal, question=rival)).type == "decline"


def test_ammo_does_not_pay_for_a_weapon():
    deal = offer(3, 0, choice=4, terms="weapon", paid=False)
    for card, broke in ("ammo", [0]), ("weapon", []), (None, []):
        payment = {"type": "give", "seat": 3, "to": 0, "card": card}
        assert heard(deal, payment, {"type": "dawn"}).ledger[3].broke_with == broke


@pytest.mark.parametrize(
    ("pays", "ballot", "broke"), [(True, 4, []), (False, 4, [0]), (False, 3, [])]
)
def test_a_card_that_is_earned_and_unpaid_by_morning_is_a_broken_deal(pays, ballot, broke):
    deal = pledge(3, 4), offer(3, 0, choice=4, terms="ammo", paid=False), vote({0: ballot, 3: 4})
    payment = [{"type": "give", "seat": 3, "to": 0, "card": "ammo"}] * pays
    assert heard(*deal, *payment, {"type": "dawn"}).ledger[3].broke_with == broke


def test_shown_hands_are_known_unless_the_viewers_own_shows_that_events_are_missing():
    shows = [{"type": "show", "seat": seat, "weapons": 1, "ammo": 2} for seat in (0, 1)]
    cards = heard(*shows).cards
    assert (cards.hands[1], cards.weapons_shown[1], cards.ammo_shown[1]) == (3, 1, 2)
    assert heard(shows[1]).cards is None


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (pledge(6, 0), "events.1.seat: no such seat among 6 players"),
        (pledge(0, True), "events.1.choice: Input should be a valid integer"),
        (vote({0: 9}), "events.1.ballots.0.choice: no such seat"),
        ({"type": "dance"}, "events.1.type: Input tag 'dance'"),
        ({"type": "claim", "seat": 0}, "events.1.card: a claim names a card or a room"),
        (offer(3, 0, trems="ammo"), "events.1.trems: Extra inputs"),
        (offer(3, 3), "events.1.to: must be another seat"),
        ({"type": "claim", "seat": 0, "card": 1, "room": "hall"}, "events.1.room: is not where"),
        (vote({}) | {"ballots": [{"seat": 0, "choice": 3}] * 2}, "events.1.ballots: has a seat"),
        (7, "events.1: Input should be a valid dict"),
    ],
)
def test_a_bad_event_is_refused_by_its_index_and_field(event, message):
    with pytest.raises(RecordError, match=message):
        heard(pledge(0, 3), event)


def test_days_cannot_run_backwards():
    with pytest.raises(RecordError, match=r"events\.1\.day: comes after day 3"):
        heard({"type": "dawn", "day": 3}, {"type": "horde", "day": 1})


def test_too_many_events_are_refused():
    with pytest.raises(RecordError, match="the limit of 20,000"):
        heard(*[pledge(0, 3)] * (MAX_EVENTS + 1))
