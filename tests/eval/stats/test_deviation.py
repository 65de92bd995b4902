import itertools

import numpy as np
import pytest

from zombi_env.eval.stats.deviation import deviation_ratings, rate_tables
from zombi_env.eval.stats.seeds import improvement, interquartile_mean


def game(bots, worth):
    """Each team's score is its share of `worth(its bot, the others)`."""
    payoffs = {}
    for table in itertools.combinations_with_replacement(bots, 3):
        each = np.array([worth(table[at], table[:at] + table[at + 1 :]) for at in range(3)])
        payoffs[table] = each / each.sum()
    return payoffs


def by_strength(bot, others):
    return {"a": 4, "b": 2, "c": 1}[bot[0]]


def in_a_circle(bot, others):
    prey = {"r": "s", "p": "r", "s": "p"}[bot[0]]
    return 1 + 2 * sum(other[0] == prey for other in others)


def test_with_a_dominant_bot_each_rating_is_the_loss_from_leaving_it():
    expected = {"a": 0, "b": 2 / 10 - 1 / 3, "c": 1 / 9 - 1 / 3}
    assert deviation_ratings(game("abc", by_strength)) == pytest.approx(expected, abs=1e-6)


def test_bots_that_beat_each_other_in_a_circle_are_level():
    assert np.ptp(list(deviation_ratings(game("rps", in_a_circle)).values())) < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_copies_of_an_entrant_change_no_rating(seed):
    worths = np.random.default_rng(seed).random((4, 4, 4))

    def worth(bot, others):
        return worths[int(bot[0]), *sorted(int(other[0]) for other in others)]

    plain = deviation_ratings(game("0123", worth))
    cloned = deviation_ratings(game([*"0123", "1 again", "1 once more"], worth))
    assert cloned == pytest.approx({bot: plain[bot[0]] for bot in cloned}, abs=1e-5)


def test_intervals_hold_the_truth_and_a_bot_without_games_is_left_out():
    rng, truth = np.random.default_rng(0), game("abc", by_strength)
    games = {table: rng.multinomial(1, p, (300, 3)).astype(float) for table, p in truth.items()}
    for bot, (_, low, high) in rate_tables(games).items():
        assert low - 1e-9 <= deviation_ratings(truth)[bot] <= high + 1e-9 < low + 0.1
    for table in games:
        games[table] *= np.nan if "c" in table else 1
    assert rate_tables(games).keys() == {"a", "b"}


def test_the_interquartile_mean_ignores_outliers_and_resamples_runs_within_tasks():
    assert interquartile_mean(np.array([[0.0, 0.4], [0.6, 9.0]])).value == 0.5
    same_runs = np.tile([0.1, 0.3, 0.5, 0.9], (5, 1))
    assert interquartile_mean(same_runs) == pytest.approx([0.4] * 3)


def test_the_probability_of_improvement_counts_pairs_in_each_task():
    ours, theirs = np.array([[1.0, 5], [3, 5]]), np.array([[2.0, 5], [0, 4]])
    value, low, high = improvement(ours, theirs)
    assert value == (3 / 4 + 3 / 4) / 2 == 1 - improvement(theirs, ours).value
    assert low < value < high
