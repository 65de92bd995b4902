"""The render modes that every environment has."""

from typing import Any

import gymnasium

from zombi_env.errors import one_of
from zombi_env.game import Game
from zombi_env.render import text
from zombi_env.views.view import View

RENDER_MODES = ("ansi", "human", "rgb_array")


def read_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def warn_of_no_mode() -> None:
    gymnasium.logger.warn(f"render() needs a render_mode: one of {RENDER_MODES}")


def render(mode: str, shown: Game | View) -> Any:
    """A game from above, or a view from its seat."""
    if mode == "rgb_array":
        from zombi_env.render import picture  # it needs an extra

        return picture.draw_game(shown) if isinstance(shown, Game) else picture.draw(shown)

    words = text.describe_game(shown) if isinstance(shown, Game) else text.describe(shown)
    if mode == "ansi":
        return words
    print(words, end="\n\n")
    return None
