"""Opponents for testing only: frozen, and no shipped policy trains or is tuned on them."""
