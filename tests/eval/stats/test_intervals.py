import numpy as np
import pytest
from scipy import stats

from zombi_env import Rules
from zombi_env.eval import play_match
from zombi_env.eval.pairing import Entry, Pairing
from zombi_env.eval.stats.intervals import difference, mean_interval, quantile, ratio_interval
from zombi_env.eval.stats.ranking import rank

TRIALS = 1500


def deals(rng, count, mean):
    """Three games a deal, which share much of their luck."""
    chance = rng.beta(2 * mean, 2 * (1 - mean), (count, 1))
    return (rng.random((count, 3)) < chance).astype(float)


def covers(interval, truth):
    return interval.low <= truth <= interval.high


@pytest.mark.parametrize(("count", "mean"), [(30, 1 / 3), (100, 0.9), (250, 0.5), (1000, 0.05)])
def test_intervals_cover_the_truth_about_95_times_in_100(count, mean):
    rng = np.random.default_rng(count)
    hits = [covers(mean_interval(deals(rng, count, mean)), mean) for _ in range(TRIALS)]
    assert 0.935 <= np.mean(hits) <= 0.972


def test_intervals_over_games_would_not():
    rng = np.random.default_rng(0)
    hits = [covers(mean_interval(deals(rng, 250, 0.5).ravel()), 0.5) for _ in range(TRIALS)]
    assert np.mean(hits) < 0.9


def test_intervals_cover_the_mean_of_real_deals():
    match = play_match("random", "bloc", Rules(players=7), 1000, 1, adhoc=True)
    rng, truth = np.random.default_rng(0), match.scores.mean()
    hits = [covers(mean_interval(rng.choice(match.scores, 200)), truth) for _ in range(TRIALS)]
    assert 0.935 <= np.mean(hits) <= 0.972


def test_a_sweep_leaves_doubt():
    assert mean_interval(np.ones(100)).low == pytest.approx(0.97, abs=0.002)
    assert mean_interval([1.0]).low < 0.1


@pytest.mark.parametrize("count", [5, 25, 1000])
def test_the_quantile_is_students(count):
    assert quantile(0.05, count) == pytest.approx(stats.t.ppf(0.975, count + 1), rel=0.006)


def test_pairing_covers_and_narrows():
    rng, hits = np.random.default_rng(1), []
    for _ in range(TRIALS):
        first = deals(rng, 400, 0.5)
        second = np.where(rng.random(first.shape) < 0.2, 0, first)
        hits.append(covers(difference(first, second), 0.1))
    assert 0.935 <= np.mean(hits) <= 0.972
    paired, alone = difference(first, second), mean_interval(first)
    assert paired.high - paired.low < 0.6 * (alone.high - alone.low)


def test_rates_cover_when_cases_come_in_clusters():
    rng, hits = np.random.default_rng(2), []
    for _ in range(TRIALS):
        cases = rng.poisson(6, 200)
        hits.append(covers(ratio_interval(rng.binomial(cases, rng.beta(3, 1, 200)), cases), 0.75))
    assert 0.935 <= np.mean(hits) <= 0.972
    assert ratio_interval([0, 0], [0, 0]) is None


def stopped(rng, pairing, mean):
    chunks = []
    while len(chunks) < pairing.chunks and not pairing.stops_after(chunks):
        chunks.append(deals(rng, pairing.chunk_size, mean))
    return np.concatenate(chunks)


@pytest.mark.parametrize(("mean", "most_deals"), [(1 / 3, 400), (0.4, 380), (0.7, 40)])
def test_stopping_early_keeps_the_coverage(mean, most_deals):
    slow, rng = Entry((("slow",),), fast=False), np.random.default_rng(3)
    pairing = Pairing(slow, slow, Rules(), 400, 0, stop_early=True)
    assert pairing.looks == {1, 2, 4, 8, 16}
    runs = [stopped(rng, pairing, mean) for _ in range(600)]
    assert np.mean([covers(pairing.interval(run), mean) for run in runs]) >= 0.95
    assert np.mean([len(run) for run in runs]) <= most_deals


def test_ratings_and_places_cover_the_truth():
    rng, ratings, places = np.random.default_rng(4), [], []
    means, truth = {"a": 0.6, "b": 0.41, "c": 0.4}, {"a": 1, "b": 2, "c": 3}
    for _ in range(600):
        luck = rng.random((200, 3))  # the matches share their deals
        matches = {bot: [1.0 * (luck < mean), deals(rng, 100, mean)] for bot, mean in means.items()}
        ranks = rank(matches)
        ratings += [covers(each.rating, 3 * means[each.bot]) for each in ranks]
        places += [each.best <= truth[each.bot] <= each.worst for each in ranks]
    assert 0.935 <= np.mean(ratings) <= 0.972
    assert np.mean(places) >= 0.95
    assert [(each.best, each.worst) for each in ranks] == [(1, 1), (2, 3), (2, 3)]


@pytest.mark.parametrize(("deals", "spread"), [(25, 1.5), (200, 1.5), (200, 2.5)])
def test_a_ratio_of_skewed_counts_is_covered(deals, spread):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        cases = rng.poisson(rng.lognormal(0, spread, deals))
        _, low, high = ratio_interval(rng.binomial(cases, rng.beta(0.2, 1.8, deals)), cases)
        covered += low <= 0.1 <= high
    assert covered >= 940


@pytest.mark.parametrize(
    ("truth", "size"), [(1 / 3, 25), (0.36, 250), (0.42, 25), (0.02, 25), (0.9, 25)]
)
def test_a_match_that_may_stop_early_is_covered(truth, size):
    bot = Entry((("a",),), fast=size == 250)
    pairing, rng, covered = (
        Pairing(bot, bot, Rules(), 8 * size, 0, stop_early=True),
        np.random.default_rng(0),
        0,
    )
    for _ in range(2000):
        luck = rng.beta(2 * truth, 2 * (1 - truth), (8, size, 1))
        chunks = list((rng.random((8, size, 3)) < luck).astype(float))
        played = next((n for n in range(1, 8) if pairing.stops_after(chunks[:n])), 8)
        _, low, high = pairing.interval(np.concatenate(chunks[:played]))
        covered += low <= truth <= high
    assert covered >= 1900
