"""Whoever sits in a seat. `load` gives a bot."""

from zombi_env.agents.interface.bot import Bot
from zombi_env.agents.interface.player import Player
from zombi_env.agents.loading import load

__all__ = ["Bot", "Player", "load"]
