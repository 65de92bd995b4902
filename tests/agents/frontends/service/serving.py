"""What the service's tests share."""

import contextlib
import functools
import threading
from pathlib import Path

import uvicorn

from zombi_env import Rules
from zombi_env.agents import load
from zombi_env.agents.frontends.service.command import listen
from zombi_env.train.benchmarks.service_speed import positions

ROOT = Path(__file__).parents[4]
CHAMPION = "champion"
TABLES = [
    Rules(players=9, max_days=3),
    Rules(players=7, ballots="open", talk="whispers", binding=True, max_days=5),
    Rules(players=14, talk_rounds=2, attic_deck="drawn_down", max_days=2),
]


def plain_view(**changes):
    """A victim vote, with the required fields alone."""
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]
    rooms = ["hall", "attic", None, "hall", "hall", "basement"]
    players = [
        {"name": name, "team": seat // 3, "alive": room is not None, "room": room}
        for seat, (name, room) in enumerate(zip(names, rooms, strict=True))
    ]
    return {
        "seat": 0,
        "players": players,
        "zombies": {"hall": 5, "attic": 0, "basement": 0},
        "hand": {"weapons": 1, "ammo": 2},
        "question": {"type": "vote", "kind": "victim", "candidates": [0, 3, 4]},
    } | changes


@functools.cache
def real_views():
    """Positions of random play, with every kind of question among them."""
    views = [
        view
        for seed, rules in enumerate(TABLES)
        for view in positions(load("random", seed), rules, seed)
    ]
    assert len({view.question.type for view in views}) == 11
    return views


@contextlib.contextmanager
def served(app):
    """The app's address, on a real socket."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
