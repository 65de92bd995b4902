import functools
import re

import pytest

from tests.zombi_env.engine.secrecy import TABLES, positions
from zombi_env import Game, Move, View
from zombi_env.text import describe, describe_game, describe_move

BARE = {"seat", "players", "zombies", "hand", "question"}
NIGHT = {
    "seat": 0,
    "players": [
        {"name": "Ada", "team": 0, "alive": True, "room": "hall"},
        {"name": "Bo", "team": 0, "alive": True, "room": "attic"},
        {"name": "Cy", "team": 0, "alive": False, "room": "hall"},
        {"name": "Дина", "team": 1, "alive": True, "room": "hall"},
        {"name": "Ed", "team": 1, "alive": False, "room": None},
        {"name": "Flo", "team": 1, "alive": True, "room": "basement"},
    ],
    "zombies": {"hall": 5, "attic": 0, "basement": 1},
    "hand": {"weapons": 1, "ammo": 2},
    "question": {"type": "vote", "kind": "victim", "candidates": [0, 3]},
}


@functools.cache
def views():
    """At each table, a view for each set of kinds of legal move, and the end."""
    found = {}
    for table, options in enumerate(TABLES):
        for step, game in enumerate(positions(options, games=1)):
            if step % 7 == 0 or game.seat is None:
                view = game.view(game.seat or 0)
                kinds = frozenset((m.type, m.terms, m.extra > 0) for m in view.legal_moves)
                found[table, view.question and view.question.type, kinds] = view
    return list(found.values())


def test_a_bare_view_reads_as_plain_english():
    assert describe(View.model_validate(NIGHT)) == (
        "Night. You are Ada, a survivor of team Red.\n\n"
        "Team Red has 2 survivors: you and Bo. Eaten: Cy.\n"
        "Team Blue has 2 survivors: Дина and Flo. Eaten: Ed.\n\n"
        "Attic: Bo; no zombies.\n"
        "Hall: you and Дина; 5 zombies, counting Cy.\n"
        "Basement: Flo; 1 zombie.\n"
        "Player-zombies outside: Ed.\n\n"
        "You hold 1 weapon and 2 ammo.\n\n"
        "Candidates in the hall: you and Дина.\n"
        "You must cast a ballot in the vote for a victim.\n\n"
        "Your legal moves (answer with a number):\n"
        "[0] Vote for yourself to be eaten\n"
        "    [1] the same with 1 ammo; [2] the same with 2 ammo\n"
        "[3] Vote for Дина to be eaten\n"
        "    [4] the same with 1 ammo; [5] the same with 2 ammo"
    )


def read_back(words, view):
    """Each number's move, worked out from the text alone."""
    plain = {describe_move(move, view): move for move in view.legal_moves}
    assert len(plain) == len(view.legal_moves)
    moves = {}

    def seat(phrase):
        return view.seat if "yourself" in phrase else int(re.search(r"Seat (\d+)", phrase)[1])

    for line in words.partition("(answer with a number):\n")[2].splitlines():
        if match := re.fullmatch(r"\[(\d+)\] (.*)", line):
            moves[int(match[1])] = last = plain[match[2]]
        elif line.startswith("  To vote"):
            choice = seat(line)
        for number, extra in re.findall(r"\[(\d+)\] the same with (\d+) ammo", line):
            moves[int(number)] = Move(type="vote", choice=last.choice, extra=int(extra))
        for to, deals in re.findall(r"ask (Seat \d+): ([^;]*)", line):
            for number, terms in re.findall(r"\[(\d+)\] (\w+)", deals):
                moves[int(number)] = Move(type="offer", choice=choice, to=seat(to), terms=terms)
    return moves


def test_each_number_is_that_legal_move():
    kinds = set()
    for view in views():
        words = describe(view)
        assert read_back(words, view) == dict(enumerate(view.legal_moves))
        assert "None" not in words
        kinds |= {move.type for move in view.legal_moves}
    assert kinds == set(Move.model_json_schema()["properties"]["type"]["enum"])


def test_unknown_parts_are_left_unsaid():
    for view in views():
        words = describe(View.model_validate(view.model_dump(include=BARE)))
        assert not re.search("None|Ledger|deck|Rules|turns start", words)


def test_hundreds_of_offers_stay_readable():
    game = Game(players=16, seed=0)
    for _ in range(16):
        game.play({"type": "apply", "room": "basement"})
    view = game.view(game.seat)
    lines = describe(view).partition("until morning.\n")[2].splitlines()
    assert len(view.legal_moves) > 400
    assert 0 < len(lines) < len(view.legal_moves) / 3
    assert max(map(len, lines)) <= 100


@pytest.mark.parametrize("name", ["you", "Nobody", "Seat 1", "Bo", "Bo\u202e", "\u2028"])
def test_a_name_cannot_pass_for_another_seat(name):
    players = [dict(player) for player in NIGHT["players"]]
    players[3]["name"] = name
    words = describe(View.model_validate(NIGHT | {"players": players}))
    assert re.search(r"Hall: you and (.* \(seat 3\)|Seat 3);", words)
    assert words.replace("\n", "").isprintable()


@pytest.mark.parametrize("name", ["علی\u200cرضا", "👩\u200d🎨", "[red]{0}"])
def test_a_name_is_kept_as_it_is_spelled(name):
    players = [NIGHT["players"][0] | {"name": name}, *NIGHT["players"][1:]]
    assert f"You are {name}, a" in describe(View.model_validate(NIGHT | {"players": players}))


def test_from_above_shows_the_secrets_and_the_result():
    game = Game(players=7, seed=0, max_days=1, talk="none")
    (armed,) = [seat for seat in range(7) if game.view(seat).hand.weapons]
    deck = next(event["cards"] for event in game.record().events if event["type"] == "deck")
    assert f"Seat {armed} holds 1 weapon." in describe_game(game)
    assert f"top first: {', '.join(deck)}." in describe_game(game)
    while game.seat is not None:
        game.play(game.view(game.seat).legal_moves[0])
    red, blue = game.result.scores
    assert describe_game(game).endswith(f"Scores: Red {red:g}, Blue {blue:g}.")
