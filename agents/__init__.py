"""Whoever sits in a seat. `load` gives a bot."""

from zombi_env.agents.bot import Bot
from zombi_env.agents.loading import load

__all__ = ["Bot", "load"]
