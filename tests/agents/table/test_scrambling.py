"""The two handicaps of the talk study."""

import numpy as np
import pytest

from tests.agents.positions import choices, mixed_table
from zombi_env.compiled import NO_PLEDGES, NONE, SCRAMBLED, Phase, as_sight, set_pledge
from zombi_env.eval.measures.conduct import summarise
from zombi_env.eval.measures.counter import ConductCounter


def sights(core, handicap):
    return np.concatenate([sights for _, sights, _ in choices(core, handicap)])


def say_something_else(game, rng):
    """Change all that the seats not to move have said."""
    table = game.board.table
    running = [seat for seat in range(table.players) if game.board.seats[seat].candidate]
    for seat in set(range(table.players)) - {table.turn}:
        if game.board.seats[seat].voter and running:
            set_pledge.py_func(game.board, seat, int(rng.choice(running)))
        if seat == table.scout:
            table.claim, game.whisper = rng.integers(7, size=2).tolist()


def test_what_a_scrambled_seat_says_changes_no_other_seats_sight():
    arena = mixed_table(["diplomat"], 64, handicaps=(SCRAMBLED,), talk="whispers")
    rng, changed = np.random.default_rng(0), 0
    for step, _ in zip(range(200), arena.play(), strict=False):
        if step % 10 == 9:
            core = arena.core.part(np.flatnonzero(~arena.core.done))
            before = sights(core, SCRAMBLED), sights(core, 0)
            for game in range(len(core)):
                say_something_else(core.state(game), rng)
            assert np.array_equal(sights(core, SCRAMBLED), before[0])
            changed += (sights(core, 0) != before[1]).any(1).sum()
    assert changed > 300


def test_noise_is_heard_from_scrambled_seats_alone():
    arena, heard = mixed_table(["diplomat"], 64), {True: [], False: []}
    handicaps = np.array([SCRAMBLED] * 4 + [0] * 5)
    for _ in zip(range(200), arena.play(), strict=False):
        for games, rows, _ in choices(arena.core, handicaps):
            for game, sight in zip(games, map(as_sight, rows), strict=True):
                said, me = arena.core.state(game).board.seats, sight.table.me
                pledges = [sight.seats[seat].pledge for seat in range(9)]
                assert [sight.seats[at].pledges for at in range(9)] == list(
                    map(pledges.count, range(9))
                )
                for seat in range(9 if sight.table.phase == Phase.VOTE else 0):
                    if said[seat].pledge != NONE:
                        heard[seat < 4 and seat != me].append(pledges[seat] == said[seat].pledge)
    assert all(heard[False]) and 0.05 < np.mean(heard[True]) < 0.3


@pytest.mark.parametrize(
    ("handicap", "pledges", "deals"),
    [(0, True, True), (SCRAMBLED, True, False), (NO_PLEDGES, False, False)],
)
def test_each_handicap_leaves_the_talk_that_it_should(handicap, pledges, deals):
    arena = mixed_table(["diplomat"], 30, handicaps=(handicap,))
    counter = ConductCounter(np.ones(arena.seating.shape, bool))
    for _ in arena.play():
        counter.read(arena.core.rows, arena.numbers)
    found = summarise(counter.counts)
    assert found["claim_rate"] > 0.5
    assert (found["pledge_rate"] > 0, found["games_with_real_deal_across_rate"] > 0) == (
        pledges,
        deals,
    )
