"""What a move from the service costs beside an empty request, and whether a crowd is served.

python train/benchmarks/service_speed.py --bot champion
"""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer
from pydantic_core import to_json

from zombi_env import cli
from zombi_env.agents import Bot, load
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.errors import BotError, ZombiError
from zombi_env.game import Game
from zombi_env.records.events import Event
from zombi_env.rules import Rules, make_rules
from zombi_env.train.benchmarks.events_sent import required_fields
from zombi_env.views.view import View

TRIES = 5
LATE = 20


@contextlib.contextmanager
def running_service(*flags: str, env: dict[str, str] | None = None) -> Iterator[str]:
    """Yield the address of a `zombi serve` of our own, on a free loopback port."""
    command = [sys.executable, "-m", "zombi_env", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            words = server.stdout.readline().split() if server.stdout else []
            if not words:
                raise ZombiError("the service did not start")
            yield next(word for word in words if word.startswith("http://"))
        finally:
            server.terminate()


def positions(bot: Bot, rules: Rules, seed: int) -> Iterator[View]:
    """Yield each view of a game that the bot plays in every seat."""
    game = Game(rules=rules, seed=seed)
    while (seat := game.seat) is not None:
        yield (view := game.view(seat))
        game.play(bot.act(view))


def _best_times(address: str, cases: list[dict[str, Any]]) -> dict[str, float]:
    """Return mean microseconds from request to parsed reply, each case at its best of TRIES.

    A case has a body by name, or None for an empty request. Taking the best drops brief
    interruptions. On a machine short of cores the ratios mean nothing.
    """
    connection = http.client.HTTPConnection(urlsplit(address).netloc)

    def timed(body: bytes | None) -> float:
        method, path = ("POST", "/v1/move") if body else ("GET", "/v1/health")
        start = time.perf_counter()
        connection.request(method, path, body)
        response = connection.getresponse()
        reply = json.loads(response.read() or b"null")
        if response.status >= 300:
            raise ZombiError(f"{path} answered {response.status}: {reply}")
        return (time.perf_counter() - start) * 1e6 / len(cases)

    spent = dict.fromkeys(cases[0], 0.0)
    with contextlib.closing(connection):
        for case in cases:
            for name, fields in case.items():
                spent[name] += min(map(timed, [fields and to_json(fields)] * TRIES))
    return spent


def time_requests(address: str, views: list[View]) -> dict[str, float]:
    cases = [
        {
            "empty_us": None,
            "move_us": {"view": view.model_dump(exclude={"legal_moves"})},
            "move_with_list_us": {"view": view},
        }
        for view in views
    ]
    return _best_times(address, cases)


def time_events(address: str, bot: Bot, rules: Rules, seeds: range) -> dict[str, float]:
    """Time the last LATE moves of each game, asked for with a full view and with events."""
    cases: list[dict[str, Any]] = []
    for seed in seeds:
        game, late = Game(rules=rules, seed=seed), deque[tuple[View, list[Event]]](maxlen=LATE)
        while (seat := game.seat) is not None:
            late.append((view := game.view(seat), game.events(seat)))
            game.play(bot.act(view))
        cases += [
            {
                "late_move_us": {"view": view.model_dump(exclude={"legal_moves"})},
                "late_events_us": {"view": required_fields(view), "events": events},
            }
            for view, events in late
        ]
    heard = statistics.mean(len(case["late_events_us"]["events"]) for case in cases)
    return _best_times(address, cases) | {"late_events": heard}


def time_first_move() -> dict[str, float]:
    """Return the seconds to the champion's first move from an empty cache, both ways."""
    view = (game := Game(seed=0)).view(game.seat or 0)
    script = "import sys, zombi_env as z, zombi_env.agents as a; "
    script += "a.load('champion').act(z.View.model_validate_json(sys.argv[1]))"
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        start, command = time.perf_counter(), [sys.executable, "-c", script, view.model_dump_json()]
        subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": first}, check=True)
        middle = time.perf_counter()
        with running_service(env=os.environ | {"NUMBA_CACHE_DIR": second}) as address:
            load(address).act(view)
            return {"script_s": middle - start, "service_s": time.perf_counter() - middle}


def serve_crowd(address: str, rules: Rules, seeds: range) -> dict[str, Any]:
    """Have a client for each seed play a whole game, all at once and each on its own connection."""
    errors = []

    def play(seed: int) -> int:
        try:
            return sum(1 for _ in positions(load(address, seed), rules, seed))
        except BotError as error:
            errors.append(str(error))
            return 0

    start = time.perf_counter()
    with ThreadPoolExecutor(len(seeds)) as pool:
        moves = sum(pool.map(play, seeds))
    seconds = time.perf_counter() - start
    return {"clients": len(seeds), "moves": moves, "seconds": seconds, "errors": errors}


@with_rule_flags
def service_speed(
    options: dict[str, Any],
    bot: Annotated[str, typer.Option(help="Any bot that `load` takes.")] = "champion",
    games: Annotated[int, typer.Option(min=1, help="Games whose positions are timed.")] = 5,
    clients: Annotated[int, typer.Option(min=0, max=1000, help="Games played at once.")] = 100,
    cold: Annotated[bool, typer.Option(help="Also time a start from an empty cache.")] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Time a move from `zombi serve` on loopback, then have many clients play at once."""
    rules, player = make_rules(**options), load(bot, seed)
    views = [view for game in range(games) for view in positions(player, rules, seed + game)]
    with running_service("--bots", f"timed={bot}") as address:
        figures: dict[str, Any] = {"positions": len(views), **time_requests(address, views)}
        figures |= time_events(address, player, rules, range(seed, seed + games))
        if clients:
            figures["crowd"] = serve_crowd(address, rules, range(seed, seed + clients))
    figures |= time_first_move() if cold else {}
    crowd = figures.get("crowd")
    if as_json:
        print(json.dumps(figures))
    else:
        print(f"{bot}, {len(views):,} positions\nempty request {figures['empty_us']:22,.0f} us")
        for label, key in ("move", "move_us"), ("move, with legal_moves sent", "move_with_list_us"):
            print(f"{label:28}{figures[key]:8,.0f} us{figures[key] / figures['empty_us']:6.1f} x")
        full, heard = figures["late_move_us"], figures["late_events_us"]
        print(f"late, with {figures['late_events']:,.0f} events: {heard:,.0f} us", end=", ")
        print(f"{heard / full:.1f} x the same with a full view")
        if cold:
            print(
                "first move: script {script_s:.0f} s, service {service_s:.0f} s".format(**figures)
            )
        if crowd:
            print(f"{clients} clients at once: {crowd['moves']:,} moves", end=" ")
            print(f"in {crowd['seconds']:.0f} s, {len(crowd['errors'])} errors")
    if crowd and crowd["errors"]:
        raise ZombiError(crowd["errors"][0])


if __name__ == "__main__":
    cli.run(service_speed)
