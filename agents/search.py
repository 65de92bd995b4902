"""The `search` bot, for choosing its budget of rollouts."""

from zombi_env.agents.bots.search.race import Search

__all__ = ["Search"]
