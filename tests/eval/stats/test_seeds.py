import numpy as np
import pytest
from scipy import stats

from tests.eval.stats.worlds import LEVELS, WORLDS, play, true_improvement, true_iqm
from zombi_env.eval.stats.seeds import improvement, interquartile_mean, mean_across_seeds


def groups(rng, methods, runs, deals):
    """The scores of each method's runs, all on the same deals."""
    means = np.concatenate([method.runs(rng, runs) for method in methods])
    return np.split(play(rng, means, deals), len(methods))


def covers(interval, truth):
    return interval.low <= truth <= interval.high


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 19, 10), (3, 19, 45), (8, 4, 3)])
def test_the_interquartile_mean_is_that_of_the_scenario_means(shape):
    scores = np.random.default_rng(0).random(shape) ** 3
    value, low, high = interquartile_mean(scores)
    assert value == pytest.approx(stats.trim_mean(scores.mean(2), 0.25, None))
    assert 0 <= low < value < high <= 1


def test_the_probability_of_improvement_counts_pairs_in_each_scenario():
    ours, theirs = np.array([[[0.1, 0.5], [0.3, 0.5]], [[0.2, 0.5], [0, 0.4]]])[..., None]
    value, low, high = improvement(ours, theirs)
    assert value == 3 / 4 == 1 - improvement(theirs, ours).value
    assert 0 <= low < value < high <= 1


def test_the_same_scores_in_another_order_tie():
    ours = np.tile([0.1, 0.2, 0.3], (2, 1, 1))
    assert improvement(ours, ours[..., ::-1]).value == 0.5


@pytest.mark.parametrize(("runs", "deals"), [(2, 10), (3, 10), (3, 500), (5, 500), (20, 10)])
def test_intervals_cover_the_truth_and_identical_methods_are_seldom_told_apart(runs, deals):
    rng, hits = np.random.default_rng([runs, deals]), []
    for method in WORLDS.values():
        better = method._replace(gain=np.hypot(method.spread, method.quirks), odd_share=0)
        iqm, chance = true_iqm(method), true_improvement(better, method)
        for _ in range(7):
            ours, twin, rival = groups(rng, [method, method, better], runs, deals)
            found = interquartile_mean(ours), improvement(twin, ours), improvement(rival, ours)
            hits.append(list(map(covers, found, (iqm, 0.5, chance))))
    assert np.mean(hits, 0).min() >= 0.93


@pytest.mark.parametrize(("runs", "iqm_width", "chance_width"), [(5, 0.2, 0.7), (20, 0.09, 0.35)])
def test_clearly_different_methods_are_told_apart(runs, iqm_width, chance_width):
    rng, method, widths = np.random.default_rng(runs), WORLDS["usual"], []
    for _ in range(8):
        ours, twin, rival = groups(rng, [method, method, method._replace(gain=0.2)], runs, 500)
        iqm, level = interquartile_mean(ours), improvement(twin, ours)
        assert improvement(ours, rival).high < 0.5 < improvement(rival, ours).low
        assert interquartile_mean(rival).low > iqm.high
        widths.append([iqm.high - iqm.low, level.high - level.low])
    assert (np.mean(widths, 0) < [iqm_width, chance_width]).all()


def test_runs_are_resampled_whole():
    """The same scenario means say less when each run is good or bad in all scenarios at once."""
    rng = np.random.default_rng(0)
    whole = LEVELS + np.linspace(-0.2, 0.2, 20)[:, None]
    widths = []
    for means in (whole, rng.permuted(whole, axis=0)):
        scores = np.repeat(means[..., None], 500, 2)
        found = interquartile_mean(scores), improvement(scores, scores)
        widths.append(np.array([each.high - each.low for each in found]))
    assert (widths[0] > 1.2 * widths[1]).all()


def test_many_runs_do_not_cancel_the_luck_of_shared_deals():
    rng, hits = np.random.default_rng(0), []
    for _ in range(30):
        scores = np.repeat(play(rng, np.full((1, 19), 0.4), 10), 40, 0)
        hits.append(covers(interquartile_mean(scores), 0.4))
    assert np.mean(hits) >= 0.93


def test_noisy_scores_do_not_hide_a_sure_improvement():
    rng, method = np.random.default_rng(0), WORLDS["close"]
    value, _, high = improvement(*groups(rng, [method._replace(gain=0.05), method], 40, 10))
    assert value < 0.75 and high > 0.99


def test_runs_that_all_went_well_leave_room_for_failed_ones():
    method = WORLDS["failed runs"]
    (scores,) = groups(np.random.default_rng(0), [method._replace(odd_share=0)], 5, 2000)
    assert covers(interquartile_mean(scores), true_iqm(method))


@pytest.mark.parametrize("runs", [2, 3])
def test_a_sweep_by_so_few_runs_could_be_chance(runs):
    assert improvement(np.ones((runs, 19, 500)), np.zeros((runs, 19, 500))).low < 0.5


def test_one_deal_leaves_doubt():
    won = np.ones((200, 19, 1))
    assert interquartile_mean(won).low < 0.9
    assert improvement(won, 0 * won).low < 0.9


@pytest.mark.parametrize(
    "scores",
    [np.ones((3, 19)), np.ones((1, 19, 5)), np.ones((3, 19, 0)), np.full((3, 19, 5), np.nan)],
)
def test_scores_that_cannot_be_a_groups_are_refused(scores):
    with pytest.raises(ValueError, match="scores must"):
        interquartile_mean(scores)


def test_groups_must_have_played_the_same_deals():
    with pytest.raises(ValueError, match="different deals"):
        improvement(np.ones((3, 19, 5)), np.ones((3, 19, 6)))


@pytest.mark.parametrize("seeds", [3, 5, 12])
@pytest.mark.parametrize("spreads", [(1, 0, 0), (1, 1, 1), (0, 1, 0.3), (0, 0, 1)])
@pytest.mark.parametrize("diagonal", [0, np.nan])
def test_an_interval_across_seeds_covers_whatever_varies_most(seeds, spreads, diagonal):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        rows, columns, noise = (
            rng.normal(0, 0.03 * spread, shape)
            for spread, shape in zip(spreads, ((seeds, 1), seeds, (seeds, seeds)), strict=True)
        )
        found.append(mean_across_seeds(0.4 + rows + columns + noise + np.diag([diagonal] * seeds)))
    assert np.mean([covers(interval, 0.4) for interval in found]) > 0.92
    values, lows, _ = np.transpose(found)
    assert (values - lows).mean() < 8 * values.std()
