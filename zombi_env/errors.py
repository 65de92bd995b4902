"""The errors that bad input causes. Each names its cause."""

import difflib
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ZombiError(ValueError):
    """The base of the errors that bad input causes. Commands print it without a traceback."""


class RulesError(ZombiError):
    """An option, a seed or a combination of them is invalid."""


class IllegalMoveError(ZombiError):
    """The rules do not allow this action or move now. The game is unchanged."""


class RecordError(ZombiError):
    """A game record is damaged, is too new, or disagrees with the engine."""


class BotError(ZombiError):
    """A bot or policy file could not be loaded, or a bot failed to move."""


def printable(shown: object) -> str:
    """Return `str(shown)` with control characters spelled out, so a terminal only shows them."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(shown))


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a hint that names the known word closest to `word`, and lists all of them."""
    known = list(known)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return (f"Did you mean {near[0]!r}? " if near else "") + f"Allowed: {', '.join(known)}."


def one_of(option: str, given: object, allowed: Sequence[str]) -> str:
    """The allowed word that was given, in any letter case."""
    word = str(given).strip().lower()
    if word not in allowed:
        raise RulesError(f"{option} cannot be {given!r:.60}. {suggest(word, allowed)}")
    return word


def explain(error: "ValidationError", quoting: bool = True) -> str:
    """Pydantic's first few complaints on one line, each with its field."""
    problems = []
    for problem in error.errors(include_url=False)[:5]:
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if quoting and field and isinstance(problem["input"], str | int | float):
            message += f" (got {problem['input']!r:.60})"
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)


# The modules that each extra brings. The package's metadata has their requirements.
EXTRAS = {
    "render": ("PIL",),
    "eval": ("matplotlib", "jinja2", "scipy"),
    "llm": ("openai",),
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "tomli_w"),
    "serve": ("fastapi", "starlette", "uvicorn"),
    "peers": ("pgx", "pyspiel", "pygame", "rejax"),
}


def _requirements(extras: str) -> Iterator[str]:
    """Yield what these comma-separated extras require, following one that includes another."""
    for line in metadata.requires("zombi-env") or ():
        requirement, _, extra = line.partition("; extra == ")
        if extra.strip('"') in extras.split(","):
            name, _, included = requirement.rstrip("]").partition("[")
            yield from _requirements(included) if name == "zombi-env" else [requirement]


def how_to_install(extras: str) -> str:
    """Return a pip command. It names the libraries, since anybody could publish `zombi-env`."""
    try:
        listed = " ".join(f'"{each}"' for each in dict.fromkeys(_requirements(extras)))
    except metadata.PackageNotFoundError:  # run from a clone that was never installed
        listed = f'".[{extras}]"'
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"For the {extras} extra, run: {python} -m pip install {listed}"


def missing_extra(error: ModuleNotFoundError) -> str | None:
    """How to install the missing module, if one of our extras has it."""
    module = (error.name or "").partition(".")[0]
    for extra, modules in EXTRAS.items():
        if module in modules:
            return f"this needs {module}. {how_to_install(extra)}"
    return None
