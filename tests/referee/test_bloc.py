"""`bloc` makes the move that its table gives, in its own games and in other people's."""

from collections import Counter

from tests.referee.bloc import bloc
from tests.referee.styles import chaos, dealer, gunner, lodger, some_game
from zombi_env import Move
from zombi_env.agents import load


def yardstick(game, moves, luck):
    if moves[0].type == "pass" and moves[-1].type in ("pledge", "offer"):
        return moves[:1]
    return [Move(**bloc(game.view(game.seat)))]


def test_bloc_follows_its_table_in_every_position():
    bot, seen = load("bloc", seed=0), Counter()
    for seed in range(40):
        styles = [yardstick] if seed % 4 == 0 else [chaos, dealer, gunner, gunner, lodger]
        game, turns = some_game(seed, days=(5, 9), styles=styles)
        for _ in turns:
            view = game.view(game.seat)
            move = bot.act(view)
            assert move == Move(**bloc(view)), (seed, view.model_dump_json())
            seen[view.question.type, move.type, move.room or move.card] += 1
            seen["block", "nobody"] += move == Move(type="block")

    assert set(+seen) == {
        *((question, "pass", None) for question in ("talk", "claim", "whisper", "window")),
        *(("apply", "apply", room) for room in ("hall", "attic", "basement")),
        *(("haunt", "haunt", room) for room in ("hall", "basement", None)),
        *(("keep", "keep", card) for card in ("weapon", "ammo")),
        *(("share", "give", card) for card in ("weapon", "ammo")),
        ("answer", "decline", None),
        ("vote", "vote", None),
        ("block", "block", None),
        ("block", "nobody"),
        ("window", "shoot", None),
        ("window", "give", "ammo"),
    }
