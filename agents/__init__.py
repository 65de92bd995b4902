"""Bots: `load` gives one, `Bot` is the least that yours needs, and `Player` adds memory."""

from zombi_env.agents.bots.language.player import text_bot
from zombi_env.agents.interface.agent import Bot
from zombi_env.agents.interface.player import Player
from zombi_env.agents.loading import load
from zombi_env.agents.table.chances import winning_chances
from zombi_env.agents.table.seat_batch import SeatBatch

__all__ = ["Bot", "Player", "SeatBatch", "load", "text_bot", "winning_chances"]
