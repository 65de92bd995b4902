"""Seats for language models. Only `endpoint.py` needs the `llm` extra."""
