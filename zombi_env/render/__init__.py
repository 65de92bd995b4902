"""Views, moves and records as words and pictures."""
