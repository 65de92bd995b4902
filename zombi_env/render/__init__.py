"""The game in words and shapes, for `text`, `story`, `picture` and the frontends.

Each thing is worded once: events in `story`, a position in `situation`, a move as an order in
`moves`, and a move as a player's own speech in `table_talk`. Their shared phrases are in `words`.
Two copies exist on purpose. The page changes language without asking the server, and a language
model's prompt is terser because each token is paid for.
"""
