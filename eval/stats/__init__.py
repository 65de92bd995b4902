"""Statistics over arrays of scores. They know nothing of bots.

A deal is one seeded shuffle. It is played once for each rotation of the teams round the table, and
those games share their luck, so the deal is the unit of sampling.
"""
