"""`zombi serve`."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Annotated

import typer
import uvicorn

from zombi_env.agents.bots.search.race import MAX_ROLLOUTS, ROLLOUTS
from zombi_env.agents.bots.shipped import NAMES
from zombi_env.agents.frontends.offer import compile_bot
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.agents.frontends.service.gate import is_loopback
from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.line_up import read_line_up
from zombi_env.core.games import Core
from zombi_env.errors import ZombiError
from zombi_env.rules import Rules


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise ZombiError(f"cannot listen on {host}, port {port}: {error}") from None
    # Inherited by each connection. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _compile_for_later(specs: list[str]) -> None:
    """Fill the cache on disk with the page's game loop and these bots, until the service ends."""

    def end_with_the_service() -> None:
        os.read(0, 1)  # its pipe closes however it ends
        os._exit(0)

    threading.Thread(target=end_with_the_service, daemon=True).start()
    Arena(Core(Rules(), [0]), [load(specs[0] if specs else "random")]).ask()
    for spec in specs:
        compile_bot(load(spec))


@contextlib.contextmanager
def _compiling_elsewhere(specs: list[str]) -> Iterator[None]:
    """Compile in a process of low priority, since a thread would hold up every request."""
    command = [sys.executable, "-m", __name__, *specs]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as process:
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
        yield


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    bots: Annotated[
        str | None,
        typer.Option(
            help="What clients may ask for, such as champion,mine=run/policy.safetensors. "
            "The first is the default. If left out, the levels, scripts and searches."
        ),
    ] = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="A site whose pages may call the service. Repeat it for more."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="A name, besides loopback, that a proxy sends as Host. Repeatable."),
    ] = None,
    search_budget: Annotated[
        int, typer.Option(min=1, max=MAX_ROLLOUTS, help="The most rollouts for a move of `search`.")
    ] = ROLLOUTS,
) -> None:
    """Run the bot service and its page."""
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        hosts = [host, *(allow_host or ())] if allow_host or is_loopback(bound) else None
        offered = None if bots is None else ["+".join(team) for team in read_line_up(bots)]
        with contextlib.redirect_stdout(sys.stderr):
            app = create_app(offered, origin or (), search_budget, hosts, address)
        print(f"Serving on {address} (Ctrl-C stops)", flush=True)
        later = [spec for spec in app.state.offer.specs.values() if spec in NAMES]
        with _compiling_elsewhere(later), contextlib.redirect_stdout(sys.stderr):  # bots may print
            uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    _compile_for_later(sys.argv[1:])
