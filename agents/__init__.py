"""Bots: `load` gives one, `Bot` is the least that yours needs, and `Player` adds memory."""

from zombi_env.agents.interface.agent import Bot
from zombi_env.agents.interface.player import Player
from zombi_env.agents.loading import load

__all__ = ["Bot", "Player", "load"]
