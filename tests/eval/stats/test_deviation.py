import itertools
import string

import numpy as np
import pytest
from scipy.optimize import OptimizeResult, linprog

from tests.eval.stats.worlds import at_random, by_strength, game, in_a_circle, play_tables
from zombi_env.eval.stats import deviation
from zombi_env.eval.stats.deviation import SolverError, deviation_ratings, rate_tables

LEVELS = [None, 2, 3]


def test_with_a_dominant_bot_each_rating_is_the_loss_from_leaving_it():
    expected = {"a": 0, "b": 2 / 10 - 1 / 3, "c": 1 / 9 - 1 / 3}
    assert deviation_ratings(game("abc", by_strength)) == pytest.approx(expected, abs=1e-6)


def test_bots_that_beat_each_other_in_a_circle_are_level_and_all_below_0():
    ratings = list(deviation_ratings(game("rps", in_a_circle)).values())
    assert np.ptp(ratings) < 1e-6 and max(ratings) < -0.01


def test_one_bot_and_level_bots_have_0():
    for bots in ("", "a", "abcd"):
        assert deviation_ratings(game(bots, lambda *_: 1)) == pytest.approx(dict.fromkeys(bots, 0))


@pytest.mark.parametrize("levels", LEVELS)
@pytest.mark.parametrize("count", [2, 3, 4, 5, 7, 10, 13])
def test_ratings_are_at_most_0_and_ignore_names_order_and_copies(count, levels):
    rng, bots = np.random.default_rng([count, levels or 0]), string.ascii_lowercase[:count]
    for _ in range(max(1, 16 // count)):
        worth = at_random(rng, count, levels)
        payoffs = game(bots, worth)
        plain = deviation_ratings(payoffs)
        assert all(-1 <= rating <= 0 for rating in plain.values())

        name, shuffled = dict(zip(bots, rng.permutation(list(bots)), strict=True)), {}
        for table in map(tuple, rng.permutation(list(payoffs))):
            order = rng.permutation(3)
            shuffled[tuple(name[table[at]] for at in order)] = payoffs[table][order]
        renamed = deviation_ratings(shuffled)
        assert {bot: renamed[name[bot]] for bot in bots} == pytest.approx(plain, abs=1e-6)

        copied = deviation_ratings(game([*bots, "b again", "b once more"], worth))
        assert copied == pytest.approx({bot: plain[bot[0]] for bot in copied}, abs=1e-6)


def by_definition(bots, payoffs):
    """The paper's ratings over ordered tables, with a constraint for each team, and no duals."""

    def score(table, team):
        return payoffs[tuple(sorted(table))][sorted(table).index(table[team])]

    tables, switches = (
        list(itertools.product(bots, repeat=3)),
        list(itertools.product(bots, range(3))),
    )
    gains = np.array(
        [[score((*t[:i], b, *t[i + 1 :]), i) - score(t, i) for t in tables] for b, i in switches]
    )
    limits = np.full(len(gains), np.nan)
    while (free := np.isnan(limits)).any():
        largest = linprog(
            [0] * len(tables) + [1],
            np.column_stack([gains, -1.0 * free]),
            np.nan_to_num(limits),
            [[1] * len(tables) + [0]],
            [1],
            [(0, 1)] * len(tables) + [(-1, 1)],
        ).fun
        held = np.where(free, largest, limits)
        for row in np.flatnonzero(free):
            if linprog(gains[row], gains, held, [[1] * len(tables)], [1]).fun > largest - 1e-7:
                limits[row] = largest
        assert np.isnan(limits).sum() < free.sum()
    return dict(zip(bots, limits[::3], strict=True))


@pytest.mark.parametrize("levels", LEVELS)
@pytest.mark.parametrize("bots", ["ab", "abc", "abcd"])
def test_ratings_equal_those_of_the_definition(bots, levels):
    rng = np.random.default_rng([len(bots), levels or 0])
    for _ in range(4):
        payoffs = game(bots, at_random(rng, len(bots), levels))
        assert deviation_ratings(payoffs) == pytest.approx(by_definition(bots, payoffs), abs=1e-6)


def test_a_missing_table_or_score_is_refused():
    payoffs = game("abc", by_strength)
    with pytest.raises(ValueError, match="finite scores"):
        deviation_ratings(payoffs | {("a", "b", "c"): [np.nan] * 3})
    del payoffs["a", "b", "c"]
    with pytest.raises(ValueError, match="every table"):
        deviation_ratings(payoffs)


def fail_when(monkeypatch, fails):
    def solver(objective, **program):
        if fails(program):
            return OptimizeResult(success=False, x=None, message="no luck")
        return linprog(objective, **program)

    monkeypatch.setattr(deviation, "linprog", solver)
    monkeypatch.setattr(deviation, "RESAMPLES", 10)


@pytest.mark.parametrize(
    "fails", [lambda program: program["method"] == "highs-ds", lambda p: len(p["b_eq"]) > 1]
)
def test_a_failure_of_one_method_or_of_a_batch_changes_no_rating(monkeypatch, fails):
    games = play_tables(np.random.default_rng(0), game("abc", by_strength), 30)
    fail_when(monkeypatch, lambda _: False)
    expected = np.array(list(rate_tables(games).values()))
    fail_when(monkeypatch, fails)
    assert np.array(list(rate_tables(games).values())) == pytest.approx(expected, abs=1e-3)


def test_a_solver_that_always_fails_raises(monkeypatch):
    fail_when(monkeypatch, lambda _: True)
    with pytest.raises(SolverError, match="no luck"):
        rate_tables(play_tables(np.random.default_rng(0), game("abc", by_strength), 3))


def test_the_rounds_end_even_if_no_dual_value_is_positive(monkeypatch):
    calls = itertools.count(1)

    def solver(objective, **program):
        assert next(calls) <= 3
        found = linprog(objective, **program)
        found.ineqlin.marginals *= 1e-12
        return found

    monkeypatch.setattr(deviation, "linprog", solver)
    assert deviation_ratings(game("abc", by_strength))["c"] == pytest.approx(1 / 9 - 1 / 3)


@pytest.mark.parametrize(("deals", "narrowest", "widest"), [(1, 0.3, 0.8), (300, 0.01, 0.06)])
@pytest.mark.parametrize("bots", [["a", "b", "c"], ["a", "a too", "a also"]])
def test_intervals_cover_the_truth_and_narrow_with_deals(bots, deals, narrowest, widest):
    rng, payoffs = np.random.default_rng(deals), game(bots, by_strength)
    truth = np.array(list(deviation_ratings(payoffs).values()))
    found = [list(rate_tables(play_tables(rng, payoffs, deals)).values()) for _ in range(12)]
    _, low, high = np.moveaxis(found, 2, 0)
    assert np.mean((low <= truth + 1e-9) & (truth - 1e-9 <= high)) >= 0.93
    assert narrowest < np.mean(high - low) < widest


def test_games_may_be_left_out_or_end_early_and_a_bot_without_any_is_unrated():
    payoffs = game("abc", by_strength)
    games = play_tables(np.random.default_rng(0), payoffs, 300)
    games["a", "a", "b"] = games["a", "a", "b"][:200]
    games["a", "a", "c"][::2] = np.nan
    for bot, (_, low, high) in rate_tables(games).items():
        assert low <= deviation_ratings(payoffs)[bot] <= high + 1e-9 < low + 0.1
    for table in games:
        games[table] *= np.nan if "c" in table else 1
    assert rate_tables(games).keys() == {"a", "b"}
    assert rate_tables({table: scores * np.nan for table, scores in games.items()}) == {}
