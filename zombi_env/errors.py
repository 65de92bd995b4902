"""The errors that bad input causes. Each names its cause."""

import difflib
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ZombiError(ValueError):
    """Bad input. The command line prints these without a traceback."""


class RulesError(ZombiError):
    """An impossible option."""


class IllegalMoveError(ZombiError):
    """An action or move that the rules do not allow now. The game is unchanged."""


class RecordError(ZombiError):
    """A record that is damaged, too new, or at odds with the engine."""


class BotError(ZombiError):
    """A bot or policy file that cannot be loaded, or a bot that failed to move."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, and all of them."""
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


# Each extra's modules, with the requirement that brings each.
_EVAL = {"matplotlib": "matplotlib>=3.11", "jinja2": "jinja2>=3.1", "scipy": "scipy>=1.15"}
EXTRAS = {
    "render": {"PIL": "pillow>=11"},
    "eval": _EVAL,
    "llm": {"openai": "openai>=3.76,<4"},
    "train": {
        "torch": "torch>=2.13,<3",
        "stable_baselines3": "stable-baselines3>=2.9,<3",
        "sb3_contrib": "sb3-contrib>=2.9,<3",
        "tensorboard": "tensorboard>=2.22",
        "filelock": "filelock>=3.12",
        **_EVAL,
    },
    "serve": {
        "fastapi": "fastapi>=0.168",
        "starlette": "fastapi>=0.168",
        "uvicorn": "uvicorn>=0.58",
    },
    "peers": {"pgx": "pgx>=2.6", "pyspiel": "open-spiel>=2.0", "pygame": "pygame-ce>=2.5"},
}


def how_to_install(extras: str) -> str:
    """It names the libraries and not this package, whose name anybody could publish."""
    wanted = dict.fromkeys(each for name in extras.split(",") for each in EXTRAS[name].values())
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    listed = " ".join(f'"{each}"' for each in wanted)
    return f"For the {extras} extra, run: {python} -m pip install {listed}"


def missing_extra(error: ModuleNotFoundError) -> str | None:
    """How to install the missing module, if one of our extras has it."""
    module = (error.name or "").partition(".")[0]
    for extra, modules in EXTRAS.items():
        if module in modules:
            return f"this needs {module}. {how_to_install(extra)}"
    return None
