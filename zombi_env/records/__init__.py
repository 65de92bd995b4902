"""A game as events: their fields, their file, and who broke which promise."""
