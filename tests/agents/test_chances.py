"""The viewer's chances: level at the start, calibrated, and free of secrets and of the future."""

import numpy as np
import pytest

from tests.agents.frontends.page.games import finished
from tests.zombi_env.engine.secrecy import changed_secrets
from zombi_env import Game
from zombi_env.agents import winning_chances
from zombi_env.agents.table.chances import Moment, _copies_to_play_on, expected_scores, key_moments
from zombi_env.train.benchmarks.calibration import forecasts


def test_chances_add_up_and_end_at_the_scores():
    record = finished(2, max_days=2).record()
    points = winning_chances(record, None)
    assert points[len(record.events)] == record.events[-1]["scores"]
    assert len(points) > 3
    assert [sum(each) for each in points.values()] == pytest.approx([1] * len(points), abs=0.01)


def test_a_seats_chances_use_no_secret():
    kinds = "hand", "attic_card", "basement_deck"
    for twins in [each for each in changed_secrets() if each.secret in kinds][:40]:
        if twins.game.seat is not None:
            one, other = (
                _copies_to_play_on(game, twins.strangers[0], range(20)).rows
                for game in (twins.game, twins.twin)
            )
            assert (one == other).all()


@pytest.mark.parametrize("players", [6, 9])
def test_equal_teams_start_level_within_the_stated_error(players):
    games = [Game(seed=seed, players=players) for seed in range(20)]
    chances = np.array([expected_scores(Moment(0, [game]), None) for game in games])
    assert np.mean(abs(chances - 1 / chances.shape[1]) <= 0.07) >= 0.9


def test_the_moment_before_a_card_does_not_know_that_card():
    record, found = finished(3, max_days=6).record(), set()
    for moment in key_moments(record, None):
        event = record.events[moment.passed] if moment.undrawn else {}
        if event.get("type") == "forecast":
            before = expected_scores(moment, None)
            moment.games[0].core.state().forecast = 1 + event["card"] % 6
            assert expected_scores(moment, None) == before
            found.add("forecast")
        elif event:
            scouted = ("forecast", event["day"]) in {(e["type"], e["day"]) for e in record.events}
            cards = (
                [
                    next(
                        e["card"]
                        for e in game.record().events[moment.passed :]
                        if e["type"] == "horde"
                    )
                    for game in moment.games
                ]
                if scouted
                else None
            )
            assert len(moment.games) == (1 if scouted else 6) and cards in (None, [event["card"]])
            found.add(scouted)
    assert found == {"forecast", True, False}


def test_positions_are_won_about_as_often_as_their_chances_say():
    given, won = forecasts("champion", games=60, moments=3, seed=0)
    for low, high in (0, 0.2), (0.2, 0.45), (0.45, 1.01):
        among = (low <= given) & (given < high)
        assert among.sum() > 60
        assert won[among].mean() == pytest.approx(given[among].mean(), abs=0.1)
