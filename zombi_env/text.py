"""Views, moves and games in plain English."""

from zombi_env.render.text import describe, describe_game, describe_move

__all__ = ["describe", "describe_game", "describe_move"]
