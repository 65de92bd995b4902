"""Each room's label, held against what then happens."""

import random
from collections import Counter

import pytest

from zombi_env import Game, Move
from zombi_env.agents import load
from zombi_env.render.hints import hint
from zombi_env.render.risks import room_risk
from zombi_env.render.table_talk import lines_in
from zombi_env.render.words import ROOMS

TABLES = [
    {},
    {"players": 6},
    {"players": 7, "applications": "sealed"},
    {"players": 8, "attic_deck": "drawn_down"},
]


def applications(seed):
    """Yield each application of a game with its risk, and the events of the rest of that day."""
    game, made = Game(seed=seed, talk="none", max_days=15, **TABLES[seed % 4]), []
    bot = load(("random", "neighbour", "champion")[seed % 3], seed)
    while game.result is None:
        view = game.view(game.seat)
        game.play(move := bot.act(view))
        if move.type == "apply":
            made.append((view, move.room, room_risk(view, move.room)))
    events = game.record().events
    for view, room, risk in made:
        yield view.seat, room, risk, [each for each in events if each["day"] == view.history.day]


def test_every_label_is_true_of_the_night_that_follows():
    seen = Counter()
    for seed in range(120):
        for seat, room, risk, day in applications(seed):
            rooms = next(event["rooms"] for event in day if event["type"] == "move")
            slept = next(each for each in rooms if seat in rooms[each])
            deaths = {event["room"] for event in day if event["type"] == "eaten"}
            shots = {event["room"] for event in day if event["type"] == "shoot"}
            ended = day[-1].get("reason") == "hall_empty"
            line = risk.line.removeprefix("risk ")
            joined = len(rooms[room]) > risk.others and (slept == room or "door" not in line)
            if line.startswith(("safe", "company")) and joined:
                assert slept not in deaths, (seed, risk)
            if line in ("sure", "sure attic") or (line == "sure attic door" and slept == room):
                assert room in deaths, (seed, risk)
            if line == "shots":
                assert room in deaths | shots, (seed, risk)
            assert ended == (risk.ends == "will") or risk.ends == "may", (seed, risk)
            seen.update([risk.line, risk.ends])
    assert set(seen) == {key for key in lines_in("en") if key.startswith("risk")} | {
        "",
        "may",
        "will",
    }


def test_the_count_of_deadly_cards_is_the_engines():
    rng, outcomes = random.Random(0), set()
    for seed in range(60):
        game, room = Game(seed=seed, players=6, talk="none"), rng.choice(ROOMS)
        for _ in range(5):
            game.play(Move(type="apply", room=rng.choice(ROOMS)))
        last = game.view(game.seat)
        game.play(Move(type="apply", room=room))
        while not (day := {event["type"]: event for event in game.events(0)}).get("horde"):
            game.play(game.view(game.seat).legal_moves[0])
        by_card = [
            room_risk(last.model_copy(update={"forecast": c}), room).most for c in range(1, 7)
        ]
        deadly = day["horde"]["zombies"][room] > len(day["move"]["rooms"][room])
        assert by_card[day["horde"]["card"] - 1] == deadly
        assert room_risk(last, room)[1:4] == (sum(by_card), sum(by_card), 6)
        outcomes.add(deadly)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("staying", "english", "russian"),
    [
        (0, "safe only if you get in with 2 others", "пустят вас и ещё 2"),
        (6, "safe only if 2 others join you", "кроме вас будут 2"),
        (7, "a death on 1 to 2 of 6 cards", "из 6 карт"),
        (8, "a death on 2 of 6 cards", "при 2 из 6"),
    ],
)
def test_the_basement_is_not_called_safe_for_someone_who_may_be_alone(staying, english, russian):
    game = Game(seed=57)
    for _ in range(staying):
        game.play(Move(type="apply", room="hall"))
    view, move = game.view(game.seat), Move(type="apply", room="basement")
    assert english in hint(view, move, "en") and russian in hint(view, move, "ru")
