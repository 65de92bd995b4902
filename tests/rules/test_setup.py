from collections import Counter

import pytest

from zombi_env import Game


@pytest.mark.parametrize(
    ("players", "sizes"),
    [(6, "33"), (7, "43"), (8, "44"), (9, "333"), (10, "433"), (11, "443"), (12, "444"),
     (13, "4333"), (14, "4433"), (15, "4443"), (16, "4444")],
)  # fmt: skip
def test_the_fewest_teams_and_the_size_of_the_deck(players, sizes):
    game = Game(players=players, seed=0)
    assert [len(team) for team in game.teams] == [int(size) for size in sizes]
    events = game.record().events
    cards = Counter(next(event for event in events if event["type"] == "deck")["cards"])
    cards["weapon"] += sum(game.view(0).cards.hands)
    assert cards == {"weapon": players // 2, "ammo": 2 * players}


def test_fixed_teams_sit_together():
    assert Game(teams=[3, 4], seating="fixed").teams == [[0, 1, 2], [3, 4, 5, 6]]


def test_drawn_teams_can_fall_any_way():
    assert len({tuple(Game(players=6, seed=seed).teams[0]) for seed in range(200)}) == 20


def test_a_member_of_each_smaller_team_gets_a_weapon_in_public():
    holders = set()
    for seed in range(40):
        cards = Game(teams=[4, 3, 3], seating="fixed", seed=seed).view(0).cards
        assert cards.weapons_shown == cards.hands
        assert [sum(cards.hands[a:b]) for a, b in [(0, 4), (4, 7), (7, 10)]] == [0, 1, 1]
        holders |= {seat for seat, held in enumerate(cards.hands) if held}
    assert holders == set(range(4, 10))


def test_equal_teams_start_unarmed_in_a_quiet_hall():
    view = Game(players=9).view(0)
    assert {(player.alive, player.room) for player in view.players} == {(True, "hall")}
    assert dict(view.zombies) == {"hall": 0, "attic": 0, "basement": 0}
    assert view.cards.hands == [0] * 9
    assert (view.history.day, view.question.type) == (1, "apply")


def test_day_one_starts_with_the_gathering():
    assert Game(players=7).view(0).question.model_dump(exclude={"seat"}) == {
        "type": "window",
        "night": False,
    }


def test_any_seat_can_be_first():
    assert {Game(players=6, seed=seed).seat for seed in range(60)} == set(range(6))
