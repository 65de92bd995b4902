"""A bot behind an http:// address, for choosing its time limit."""

from zombi_env.agents.bots.remote import Remote

__all__ = ["Remote"]
