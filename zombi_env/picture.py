"""Pictures of the house. They need the `render` extra."""

from zombi_env.render.picture import draw, draw_game

__all__ = ["draw", "draw_game"]
