"""Records in plain English."""

from zombi_env.render.story import tell

__all__ = ["tell"]
