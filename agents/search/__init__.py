"""The `search` bot."""

from zombi_env.agents.search.race import Search

__all__ = ["Search"]
