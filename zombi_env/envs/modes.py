"""The render modes that every environment has."""

from collections.abc import Callable
from typing import Any

import gymnasium

from zombi_env import text
from zombi_env.errors import one_of
from zombi_env.game import Game
from zombi_env.views.view import View

RENDER_MODES = ("ansi", "human", "rgb_array")


def read_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def render(mode: str | None, subject: Callable[[], Game | View]) -> Any:
    """Render what `subject` returns: a game with its secrets, or one seat's view."""
    if mode is None:
        return gymnasium.logger.warn(f"render() needs a render_mode: one of {RENDER_MODES}")
    shown = subject()
    if mode == "rgb_array":
        from zombi_env import picture  # it needs an extra

        return picture.draw_game(shown) if isinstance(shown, Game) else picture.draw(shown)
    words = text.describe_game(shown) if isinstance(shown, Game) else text.describe(shown)
    return words if mode == "ansi" else print(words, end="\n\n")
