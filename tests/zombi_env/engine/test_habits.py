"""A view's habits, counted again from the events that its seat has heard."""

import numpy as np
import pytest
from pydantic import ValidationError

from zombi_env import Game, Rules, View
from zombi_env.agents import load
from zombi_env.eval import Handicap, play_match
from zombi_env.views.to_sight import to_sight

ROOMS = ("hall", "attic", "basement")


def recount(events, players):
    applied, last, today = np.zeros((players, 3), int), [None] * players, {}
    ballots = {kind: np.zeros((players, players), int) for kind in ("backed", "condemned")}
    for event in events:
        if event["type"] == "apply":
            today[event["seat"]] = event["room"]
        if event["type"] == "move":
            for seat, room in today.items():
                applied[seat, ROOMS.index(room)] += 1
                last[seat] = room
            today = {}
        if event["type"] == "vote" and event["kind"] != "block":
            for ballot in event["ballots"]:
                counts = ballots["condemned" if event["kind"] == "victim" else "backed"]
                counts[ballot["seat"], ballot["choice"]] += 1
    rooms = {"applied": list(map(tuple, applied.tolist())), "last_applied": last}
    return rooms | {kind: counts.tolist() for kind, counts in ballots.items()}


@pytest.mark.parametrize("how", ["open", "sealed"])
@pytest.mark.parametrize("players", [6, 9, 16])
def test_habits_hold_only_what_the_seat_has_heard(players, how):
    game = Game(players=players, applications=how, ballots=how, seed=players, max_days=5)
    bot = load("random", 0)
    while game.result is None:
        view = game.view(game.seat)
        assert vars(view.habits) == recount(game.events(game.seat), players)
        game.play(bot.act(view))
    assert np.sum(view.habits.condemned) > 0


def late_view():
    game, bot = Game(players=6, seed=1), load("diplomat", 0)
    while game.view(0).history.day < 3:
        game.play(bot.act(game.view(game.seat)))
    return game.view(game.seat)


def test_a_game_drawn_from_a_view_keeps_its_habits():
    view = late_view()
    assert Game.from_view(view, seed=0).view(view.seat).habits == view.habits


@pytest.mark.parametrize(
    ("habits", "message"),
    [
        ({"applied": [[1, 0, 0]]}, "habits.applied: needs 6 entries"),
        ({"backed": [[0] * 6] * 5 + [[0]]}, "habits.backed: each row needs 6 entries"),
        ({"condemned": [[-1] * 6] * 6}, "habits.condemned.0.0"),
        ({"last_applied": ["roof"] * 6}, "habits.last_applied.0"),
    ],
)
def test_impossible_habits_are_refused_by_field(habits, message):
    with pytest.raises(ValidationError, match=message):
        View.model_validate(late_view().model_dump() | {"habits": habits})


def test_empty_habits_are_none_and_large_counts_stop():
    fields = late_view().model_dump()

    def sight(habits):
        return to_sight(View.model_validate(fields | {"habits": habits})).tobytes()

    assert sight({}) == sight(None) != sight(fields["habits"])
    assert sight({"backed": [[10**6] * 6] * 6}) == sight({"backed": [[127] * 6] * 6})


@pytest.mark.parametrize("handicap", [0, Handicap.FORGETFUL, Handicap.BARE])
def test_a_handicap_takes_the_habits_away(handicap):
    class Watcher:
        def act(self, view):
            known.add(view.habits is not None)
            return view.legal_moves[0]

    known = set()
    play_match(Watcher(), "bloc", Rules(players=6), 1, 0, handicap=handicap)
    assert known == {not handicap}
