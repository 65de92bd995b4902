"""Statistics over arrays of scores. They know nothing of bots."""
