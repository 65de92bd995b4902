"""Seating bots at games, and the one loop that plays those games."""
