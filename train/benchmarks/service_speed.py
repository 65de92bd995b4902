"""What a move from the service costs beside an empty request, and whether a crowd is served.

python train/benchmarks/service_speed.py --bot champion
"""

import contextlib
import http.client
import json
import subprocess
import sys
import time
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
from zombi_env.rules import Rules, make_rules
from zombi_env.views.view import View

TRIES = 5


@contextlib.contextmanager
def running_service(*flags: str) -> Iterator[str]:
    """Yield the address of a `zombi serve` of our own, on a free loopback port."""
    command = [sys.executable, "-m", "zombi_env", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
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


def time_requests(address: str, views: list[View]) -> dict[str, float]:
    """Return mean microseconds from request to parsed reply, each position at its best of TRIES.

    That drops brief interruptions. On a machine short of cores the ratio means nothing.
    """
    connection = http.client.HTTPConnection(urlsplit(address).netloc)

    def timed(method: str, path: str, body: bytes | None) -> float:
        start = time.perf_counter()
        connection.request(method, path, body)
        response = connection.getresponse()
        reply = json.loads(response.read() or b"null")
        if response.status >= 300:
            raise ZombiError(f"{path} answered {response.status}: {reply}")
        return (time.perf_counter() - start) * 1e6 / len(views)

    spent = dict.fromkeys(("empty_us", "move_us", "move_with_list_us"), 0.0)
    with contextlib.closing(connection):
        for view in views:
            requests = [
                ("GET", "/v1/health", None),
                ("POST", "/v1/move", to_json({"view": view.model_dump(exclude={"legal_moves"})})),
                ("POST", "/v1/move", to_json({"view": view})),
            ]
            for key, request in zip(spent, requests, strict=True):
                spent[key] += min(timed(*request) for _ in range(TRIES))
    return spent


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
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Time a move from `zombi serve` on loopback, then have many clients play at once."""
    rules, player = make_rules(**options), load(bot, seed)
    views = [view for game in range(games) for view in positions(player, rules, seed + game)]
    with running_service("--bots", f"timed={bot}") as address:
        figures: dict[str, Any] = {"positions": len(views), **time_requests(address, views)}
        if clients:
            figures["crowd"] = serve_crowd(address, rules, range(seed, seed + clients))
    crowd = figures.get("crowd")
    if as_json:
        print(json.dumps(figures))
    else:
        print(f"{bot}, {len(views):,} positions\nempty request {figures['empty_us']:22,.0f} us")
        for label, key in ("move", "move_us"), ("move, with legal_moves sent", "move_with_list_us"):
            print(f"{label:28}{figures[key]:8,.0f} us{figures[key] / figures['empty_us']:6.1f} x")
        if crowd:
            print(f"{clients} clients at once: {crowd['moves']:,} moves", end=" ")
            print(f"in {crowd['seconds']:.0f} s, {len(crowd['errors'])} errors")
    if crowd and crowd["errors"]:
        raise ZombiError(crowd["errors"][0])


if __name__ == "__main__":
    cli.run(service_speed)
