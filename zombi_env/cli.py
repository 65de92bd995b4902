"""The `zombi` command. It imports a subcommand's code only to run it."""

import contextlib
import errno
import io
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence

import typer

from zombi_env.errors import ZombiError, missing_extra, printable

# Each command's function under zombi_env, and its line in `zombi --help`.
COMMANDS = {
    "play": ("agents.frontends.terminal.play:play", "Play against bots in the terminal."),
    "serve": ("agents.frontends.service.command:serve", "Serve bots over HTTP, with a web page."),
    "simulate": ("agents.frontends.terminal.simulate:simulate", "Record games between bots."),
    "replay": ("commands.replay:replay", "Check a recorded game and print it as a story."),
    "eval": ("eval.command:evaluate", "Score one bot against another."),
    "tournament": ("eval.tournament:tournament", "Play bots against each other and rank them."),
    "suite": ("eval.suite.command:suite", "Score bots on the fixed benchmark scenarios."),
    "empty-seat": ("eval.empty_seat:empty_seat", "Score bots as one seat among stand-ins."),
    "train": ("train.selfplay:train_command", "Train a policy by self-play."),
    "plot": ("eval.plot:plot", "Draw the learning curves of groups of runs."),
    "exploit": ("train.exploit:exploit", "Train a best response to a frozen bot."),
    "talk-study": ("train.talk_study:talk_study", "Train with and without talk, and compare."),
    "convert": ("train.convert:convert", "Turn a MaskablePPO .zip into a policy file."),
    "bench": ("train.benchmarks.bench:bench", "Measure speed, beside other libraries' games."),
}


def _make_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


def run(command: Callable[..., None], args: Sequence[str] | None = None, name: str = "") -> None:
    """Run a function as a command, and report bad input in one line."""
    for stream in (sys.stdin, sys.stdout):  # print "?" for a letter that the terminal lacks
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")
    app = _make_app()
    app.command()(command)
    with _exit_on_user_error():
        app(args, prog_name=name or None)


@contextlib.contextmanager
def _exit_on_user_error() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (advice := missing_extra(error)) is None:
            raise
        sys.exit(f"error: {advice}")
    except (ZombiError, OSError) as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG)
        advice = ". What was finished is kept: make room, and run it again" if full else ""
        sys.exit(f"error: {printable(error)}{advice}")


def main(args: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if args is None else args)
    if given and (name := given[0].lower()) in COMMANDS:
        with _exit_on_user_error():
            command = pkgutil.resolve_name(f"zombi_env.{COMMANDS[name][0]}")
        return run(command, given[1:], f"zombi {name}")
    app = _make_app()
    app.callback(help="Zombipocalypse: play it, train on it, compare bots.")(lambda: None)
    for name, (_, summary) in COMMANDS.items():
        app.command(name, help=summary)(lambda: None)
    app(given, prog_name="zombi")
