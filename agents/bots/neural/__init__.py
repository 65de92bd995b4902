"""Trained policies, run by NumPy, and their files."""
