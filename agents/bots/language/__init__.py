"""Seats for language models.

`dialogue` joins `prompt` and `answer`, and knows nothing of servers. Only `endpoint` and
`http_client` need the `llm` extra.
"""
