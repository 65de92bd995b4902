"""Whoever sits in a seat. `load` gives a bot."""

from zombi_env.agents.bot import Bot
from zombi_env.agents.loading import load
from zombi_env.agents.player import Player

__all__ = ["Bot", "Player", "load"]
