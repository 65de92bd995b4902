"""Bots that try their moves before they make one."""

from zombi_env.agents.search.race import Search

__all__ = ["Search"]
