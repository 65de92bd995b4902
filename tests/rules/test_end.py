import pytest

from tests.rules.scene import NIGHT, PASS, Scene


def last_night(house, **more):
    """Seat 0 is alone in the hall, and is eaten."""
    scene = Scene(house, NIGHT, hands={0: "A"}, hall=2, **more)
    scene.play(PASS)
    return scene.game.result


def test_the_game_ends_when_the_hall_is_empty_and_the_eaten_share_their_teams_win():
    result = last_night("HBB B--")
    assert (result.reason, result.evacuated, result.days) == ("hall_empty", (1, 2, 3), 2)
    assert (result.scores, result.rewards) == ((1, 0), (1, 1, 1, 0, 0, 0))


def test_a_hall_that_all_have_left_ends_the_game_only_after_the_night():
    scene = Scene("HH- HH-", "apply", forecast=1, attic=1)
    scene.apply("AB BB")
    scene.play(*[{"type": "haunt"}] * 2)
    assert scene.game.result.evacuated == (1, 3, 4)


@pytest.mark.parametrize(
    ("house", "victory", "scores"),
    [
        ("HBB B-- A--", "plurality", (1, 0, 0)),
        ("HBB BA- ---", "plurality", (1 / 2, 1 / 2, 0)),
        ("H-- --- ---", "plurality", (1 / 3, 1 / 3, 1 / 3)),
        ("HBB B-- ---", "majority", (1, 0, 0)),
        ("HBB B-- A--", "majority", (1 / 3, 1 / 3, 1 / 3)),
    ],
    ids=["most evacuees", "a tie", "no evacuee", "over half", "exactly half"],
)
def test_scores(house, victory, scores):
    assert last_night(house, victory=victory).scores == scores


def test_the_last_day_ends_the_game_and_is_scored_as_usual():
    scene = Scene("HH- HHB", NIGHT, hands={0: "A"}, hall=1, day=5, max_days=5)
    scene.play(PASS)
    assert (scene.game.result.reason, scene.game.result.scores) == ("day_limit", (0, 1))


def test_an_empty_hall_on_the_last_day_is_an_empty_hall():
    assert last_night("HBB B--", day=5, max_days=5).reason == "hall_empty"
