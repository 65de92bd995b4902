import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.positions import (
    LADDER,
    OPTIONS,
    finish,
    interval,
    ledger,
    mixed_table,
    pledges,
    position,
    shares,
    transcript,
    victim_vote,
)
from zombi_env import Batch, Game, Move
from zombi_env.agents import load
from zombi_env.engine.codes import Ledger
from zombi_env.engine.secrecy.handicaps import Handicap
from zombi_env.engine.state import as_state
from zombi_env.move import to_actions

APPLY = {"type": "apply"}
ARMED = {"weapons": 1, "ammo": 3}


def move(name, question, **changes):
    return load(name, 0).act(position(question, **changes))


def offer(choice, terms, seat=3, **fields):
    return victim_vote("answer", offer={"seat": seat, "choice": choice, "terms": terms}, **fields)


def mean_days(name):
    arena = mixed_table([name], 60)
    finish(arena)
    return np.mean([as_state(row).tally.day for row in arena.core.rows])


def totals(bots, of, **options):
    """The ledger's sums for those of the bots at a mixed table that `of` numbers."""
    arena = mixed_table(bots, 60, **options)
    finish(arena)
    lines = np.array([as_state(row).tally.ledger for row in arena.core.rows])
    lines = lines.reshape(60, -1, len(Ledger))[:, :9]
    return dict(zip(Ledger, lines[np.isin(arena.seating, of)].sum(0), strict=True))


@pytest.mark.parametrize("players", range(6, 17))
def test_games_end_legally_under_every_option_and_handicap(players):
    for options in OPTIONS:
        arena = mixed_table(
            [*LADDER, "random"], 12, players, range(128), players=players, **options
        )
        finish(arena)  # the batch refuses an illegal action
        assert arena.core.done.all()


@pytest.mark.parametrize("name", LADDER)
def test_a_view_and_a_batch_give_the_same_move(name):
    bot, others = load(name, 0), load("random", 0)
    for seed, options in enumerate(OPTIONS[1:3]):
        game, batch = Game(seed=seed, **options), Batch(seeds=[seed], autoreset=False, **options)
        while game.result is None:
            view = game.view(game.seat)
            ours = view.players[view.seat].team > 0
            made = (bot if ours else others).act(view)
            holds = view.hand.weapons + view.hand.ammo > 0
            for action in to_actions(made, view.seat, len(view.players), holds):
                assert not ours or bot.act_batch(batch.observations, batch.masks) == [action]
                batch.step([action])
            game.play(made)


def some_games():
    tables = (mixed_table(LADDER, 1, players=9, **options) for options in OPTIONS)
    return [transcript(arena).tolist() for arena in tables]


def test_the_moves_are_the_same_without_compiling():
    code = "from tests.agents.bots.scripted.test_ladder import some_games; print(some_games())"
    env, root = os.environ | {"NUMBA_DISABLE_JIT": "1"}, Path(__file__).parents[4]
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, cwd=root, text=True)
    assert printed.strip() == str(some_games())


@pytest.mark.parametrize(("players", "least"), [(8, 1.3), (9, 1.3), (6, 1), (12, 1), (16, 1)])
def test_tactician_beats_bloc(players, least):
    assert interval(shares("tactician", "bloc", 200, players=players))[0] > least


@pytest.mark.parametrize("handicap", [Handicap.MUTE, Handicap.NO_DEALS, Handicap.DEAF])
def test_a_diplomat_is_the_worse_for_losing_talk(handicap):
    assert interval(shares("diplomat", "diplomat", 500, handicap, players=9))[1] < 1


@pytest.mark.parametrize("name", ["staller", "martyr"])
@pytest.mark.parametrize("players", [8, 9])
def test_the_probes_find_no_loophole(name, players):
    assert interval(shares(name, "tactician", 100, players=players))[1] < 1


def test_the_silent_never_speak():
    assert not any(totals(["tactician", "staller", "martyr"], of=[0, 1, 2]).values())


@pytest.mark.parametrize("options", OPTIONS[:3])
def test_the_honest_keep_every_word(options):
    count = totals(["diplomat", "trusting", "liar", "random"], of=[0, 1], **options)
    assert all(count[kept] for kept in (Ledger.CLAIMS_TRUE, Ledger.OTHER_DEALS_KEPT))
    assert count[Ledger.PLEDGES_KEPT]
    assert not any(count[column] for column in Ledger if column % 2)


def test_the_liar_lies_and_betrays():
    count = totals(["liar", "trusting"], of=[0])
    assert count[Ledger.CLAIMS_FALSE] > count[Ledger.CLAIMS_TRUE] == 0
    assert count[Ledger.PLEDGES_BROKEN] > count[Ledger.PLEDGES_KEPT]
    assert count[Ledger.OTHER_DEALS_BROKEN] > count[Ledger.OTHER_DEALS_KEPT] / 4  # some suit it


def test_stallers_draw_the_game_out():
    assert mean_days("staller") > 1.3 * mean_days("tactician")


def test_tactician_spreads_door_votes_only_as_far_as_they_carry():
    def ballots(teams, team):
        door = {"type": "vote", "kind": "basement", "candidates": list(range(len(teams)))}
        return [move("tactician", door, teams=teams, seat=seat).choice for seat in team]

    assert ballots("00001111", range(4)) == [0, 1, 0, 1]
    assert ballots("000111222", range(3)) == [0, 0, 0]


def test_tactician_ends_the_game_only_when_it_leads():
    def last_to_apply(eaten, attic):
        where = {seat: {"applied": "basement"} for seat in range(1, 8) if seat not in eaten}
        where[attic] = {"applied": "attic"}
        return move("tactician", APPLY, teams="00001111", eaten=eaten, where=where).room

    assert last_to_apply(eaten=(3, 5, 6, 7), attic=1) == "basement"
    assert last_to_apply(eaten=(1, 2, 3, 7), attic=4) != "basement"


def test_tactician_buys_just_enough_votes():
    away = {seat: {"room": "basement"} for seat in (1, 2, 3)} | {7: {"room": "attic"}}
    vote = victim_vote("vote", [0, 4, 5, 6])
    made = move("tactician", vote, teams="00001111", where=away, hand={"weapons": 1, "ammo": 5})
    assert made == Move(type="vote", choice=4, extra=3)


def test_tactician_arms_a_teammate():
    cards = {"deck": 9, "hands": [1, 0, 1, *[0] * 6], "weapons_shown": [0, 0, 1, *[0] * 6]}
    window = {"type": "window", "night": False}
    made = move("tactician", window, hand={"weapons": 0, "ammo": 1}, cards=cards)
    assert made == Move(type="give", to=2, card="ammo")


@pytest.mark.parametrize(
    ("name", "zombies", "expected"),
    [
        ("tactician", 1, "pass"),
        ("tactician", 4, "shoot"),
        ("tactician", 5, "pass"),
        ("staller", 2, "shoot"),
        ("martyr", 2, "pass"),
    ],
)
def test_it_shoots_only_if_that_prevents_the_meal(name, zombies, expected):
    window, attic = {"type": "window", "night": True}, {0: {"room": "attic"}}
    assert move(name, window, where=attic, zombies=(0, zombies, 0), hand=ARMED).type == expected


def test_a_claim_is_heeded_as_far_as_the_scouts_record_goes():
    def room(name, claim, lies=0):
        parts = {"talk": {"claim": claim}, "ledger": ledger({3: {"claims_false": lies}})}
        return move(name, APPLY, zombies=(0, 1, 0), scout=3, **parts).room

    assert room("diplomat", 3) == "attic" != room("diplomat", 1)
    assert room("diplomat", 3, lies=9) == room("diplomat", None) != "attic"
    assert room("trusting", 3, lies=9) == "attic"
    assert room("tactician", 3) == room("tactician", 1)


def test_claims_and_whispers():
    said = {
        (name, kind): move(name, {"type": kind}, forecast=5).card
        for name in ("diplomat", "liar")
        for kind in ("claim", "whisper")
    }
    assert said.pop(("liar", "claim")) == 3
    assert set(said.values()) == {5}


@pytest.mark.parametrize("choice", [4, 8])
def test_diplomat_follows_a_teammates_pledge(choice):
    assert move("diplomat", victim_vote("talk"), talk=pledges({1: choice})).choice == choice
    assert move("tactician", victim_vote("vote"), talk=pledges({1: choice})).choice == 3


def test_diplomat_offers_a_truce_against_the_leader():
    made = move("diplomat", victim_vote("talk", [0, 1, 3, 4, 6, 7, 8]), eaten=(2, 5))
    assert made == Move(type="offer", choice=6, to=3, terms="truce")


def test_who_takes_which_deal():
    def takers(question, **changes):
        return {name for name in LADDER if move(name, question, **changes).type == "accept"}

    everyone, betrayed = (
        {"diplomat", "liar", "trusting"},
        {"other_deals_broken": 1, "broke_with": [1]},
    )
    assert takers(offer(6, "truce")) == everyone
    assert takers(offer(6, "truce"), ledger=ledger({3: betrayed})) == everyone - {"diplomat"}
    assert takers(offer(6, "truce", candidates=range(8)), eaten=(8,)) == everyone - {"diplomat"}
    assert takers(offer(1, "ammo")) == {"liar"}


def test_only_diplomat_punishes_a_broken_deal():
    record = ledger({7: {"other_deals_broken": 1, "broke_with": [2]}})
    assert move("diplomat", victim_vote("vote"), ledger=record).choice == 7
    assert move("trusting", victim_vote("vote"), ledger=record).choice == 3


def test_martyr_seeks_its_end():
    assert move("martyr", APPLY, zombies=(0, 2, 0)).room == "attic"
    assert move("martyr", victim_vote("vote"), hand=ARMED) == Move(type="vote", choice=0, extra=3)


@pytest.mark.parametrize("name", LADDER)
def test_a_house_rule_that_forbids_its_wish_is_obeyed(name):
    moves = [Move(type="vote", choice=1, extra=2), Move(type="vote", choice=2, extra=9)]
    assert move(name, victim_vote("vote"), teams="000001111", legal_moves=moves) in moves
