"""The `zombi` command. It imports a subcommand's code only to run it."""

import errno
import importlib
import io
import sys
from collections.abc import Callable, Sequence

import typer

from zombi_env.errors import ZombiError, missing_extra

# Each is a module under zombi_env, a function in it, and a line of help.
COMMANDS = {
    "play": ("agents.frontends.terminal.play", "play", "Take a seat in the terminal."),
    "serve": ("agents.frontends.service.command", "serve", "Run the bot service and its page."),
    "simulate": (
        "agents.frontends.terminal.simulate",
        "simulate",
        "Play games between bots and write records.",
    ),
    "replay": (
        "commands.replay",
        "replay",
        "Check a record against the engine and tell its story.",
    ),
    "eval": ("eval.command", "evaluate", "Score one bot against another."),
    "tournament": ("eval.tournament", "tournament", "Cross-play, a ranking and a report."),
    "suite": ("eval.suite.command", "suite", "Score bots in frozen scenarios, with a report."),
    "train": ("train.selfplay", "train", "Train a policy by self-play."),
    "exploit": ("train.exploit", "exploit", "Train a best response to a frozen bot."),
    "convert": ("train.convert", "convert", "Turn a MaskablePPO .zip into a policy file."),
    "bench": (
        "train.benchmarks.bench",
        "bench",
        "Measure speed beside the peers that are installed.",
    ),
}


def _app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


def run(command: Callable[..., None], args: Sequence[str] | None = None, name: str = "") -> None:
    """Run a function as a command, and report bad input in one line."""
    _spare_the_terminal()
    app = _app()
    app.command()(command)
    _politely(lambda: app(args, prog_name=name or None))


def _spare_the_terminal() -> None:
    """Print "?" for a letter that the terminal's encoding lacks, and go on."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")


def _politely(work: Callable[[], object]) -> None:
    try:
        work()
    except ModuleNotFoundError as error:
        if (advice := missing_extra(error)) is None:
            raise
        sys.exit(f"error: {advice}")
    except (ZombiError, OSError) as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG)
        sys.exit(
            f"error: {error}" + ". What was finished is kept: make room, and run it again" * full
        )


def _dispatch(name: str, args: Sequence[str]) -> None:
    module, function, _ = COMMANDS[name]
    run(getattr(importlib.import_module(f"zombi_env.{module}"), function), args, f"zombi {name}")


def main(args: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if args is None else args)
    if given and given[0].lower() in COMMANDS:
        return _politely(lambda: _dispatch(given[0].lower(), given[1:]))
    app = _app()
    app.callback(help="Zombipocalypse: play it, train on it, compare bots.")(lambda: None)
    for name, (_, _, summary) in COMMANDS.items():
        app.command(name, help=summary)(lambda: None)
    app(given, prog_name="zombi")
