"""Views that are nearly real, and a program that does all that can be done with a view.

Compiled code does not check its indexes, so the program is for NUMBA_DISABLE_JIT=1 or
NUMBA_BOUNDSCHECK=1. It reads a view from each line of its input.
"""

import json
import random
import sys
from typing import get_args

from zombi_env import Game, ZombiError
from zombi_env.agents import load
from zombi_env.agents.bots.search import policy_search
from zombi_env.agents.bots.shipped import HELD_OUT, SCRIPTS
from zombi_env.agents.search import Search
from zombi_env.move import ANSWERS, MAY_HAVE, NEEDS, CardName, RoomName, TermsName
from zombi_env.render.table_talk import table_talk
from zombi_env.text import describe
from zombi_env.views.parts import VoteKind
from zombi_env.views.view import View

NUMBERS = [0, 1, 2, 3, 4, 5, 6, 8, 13, 15, 16, 32, 40, 127, 128, 10**9]
WORDS = [
    *map(get_args, (RoomName, VoteKind, TermsName)),
    ("talk", "vote", "block"),
    ("claim", "whisper", "apply", "haunt"),
    ("keep", "share"),
    ("sealed", "open"),
    ("none", "public", "whispers"),
]


def _places(data):
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])


def _nudge(data, rng):
    part = rng.choice([name for name in data if name != "version"])
    holder, key = rng.choice([(data, part), *_places(data[part])])
    old = holder[key]
    if rng.random() < 0.1:
        del holder[key]
    elif isinstance(old, bool):
        holder[key] = not old
    elif isinstance(old, int):
        holder[key] = rng.choice([old - 1, old + 1, None, rng.choice(NUMBERS), rng.randrange(6)])
    elif isinstance(old, str):
        holder[key] = rng.choice([None, *(w for kind in WORDS if old in kind for w in kind)])
    elif isinstance(old, list):
        old.append(rng.choice([*old[:1], rng.randrange(7), [rng.randrange(7), rng.randrange(7)]]))
    else:
        holder[key] = rng.choice([None, rng.randrange(7), *WORDS[0]])


def house_moves(view, rng):
    """Well-formed answers to the question, with no regard for our rules."""
    asked, seats, moves = view.question.type, range(len(view.players)), []
    for kind in rng.choices(["pass", *ANSWERS.get(asked, [asked]) * 2], k=rng.choice([1, 2, 9])):
        values = {
            "choice": seats,
            "to": seats,
            "terms": get_args(TermsName),
            "card": range(1, 7) if kind in ("claim", "whisper") else get_args(CardName),
            "room": get_args(RoomName),
            "extra": range(2 * len(seats) + 1),
        }
        fields = NEEDS.get(kind, set()) | rng.choice([set(), MAY_HAVE.get(kind, set())])
        moves.append({"type": kind} | {name: rng.choice(values[name]) for name in sorted(fields)})
    return moves


def distort(views, rng):
    """One of the views with a few changes, as JSON data. It may be impossible."""
    view, other = rng.sample(views, 2)
    data, donor = (json.loads(v.model_dump_json(exclude={"legal_moves"})) for v in (view, other))
    for part in data:
        if rng.random() < 0.05:
            data[part] = donor[part]
    if rng.random() < 0.1:
        teams = rng.randint(2, 5)
        for seat, player in enumerate(data["players"]):
            player["team"] = seat if seat < teams else rng.choice([0, 0, teams - 1])
    for _ in range(rng.choice([1, 1, 2, 4])):
        _nudge(data, rng)
    return data | ({"legal_moves": house_moves(view, rng)} if rng.random() < 0.3 else {})


def exercise(view, bots, rng, moves):
    """Gives whether a game could be made from the view."""
    describe(view)
    assert bool(view.legal_moves) == (view.asked == view.seat)
    for bot in bots if view.legal_moves else ():
        move = bot.act(view)
        assert move in view.legal_moves
        table_talk(view, move, "en")
    try:
        game = Game.from_view(view, seed=rng.randrange(99))
    except ZombiError:
        return False
    for _ in range(moves):
        if game.result is None:
            game.play(rng.choice(game.view(game.seat).legal_moves))
    return True


def main(moves):
    bots = [load(name, 0) for name in [*SCRIPTS, *HELD_OUT, "champion"] if "search" not in name]
    rng, games = random.Random(0), 0
    policy_search.WORLDS = 1  # this runs uncompiled
    for number, line in enumerate(sys.stdin):
        searching = [Search(seed=0, rollouts=4)] if number % 20 == 0 else []
        searching += [load("champion-search", 0)] if number % 4 == 0 else []
        try:
            games += exercise(View.model_validate_json(line), bots + searching, rng, moves)
        except Exception as error:
            error.add_note(line)
            raise
    print(games)


if __name__ == "__main__":
    main(int(sys.argv[1]))
