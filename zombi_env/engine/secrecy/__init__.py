"""Where secrets are removed: from positions, and from events. Handicaps hide more of both."""
