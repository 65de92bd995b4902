"""Seats for language models.

`prompt`, `answer` and `tokens` know nothing of servers. `player`, `endpoint` and `http_client`
need the `llm` extra.
"""
