"""The `guest` family of stand-ins for people: friends round a table, written from the rules alone.

A guest wants its team to win and judges by rule of thumb. It pictures who will sleep where before
it picks a room, goes along with its teammates' word, and turns on the team in front. Each seat has
a favourite room, its own likes and dislikes among the others, and its own measure of caution,
trust, honour, chatter, haggling, deference, grudge, generosity, daring and carelessness. So some
lie as scout, pocket a bribe or drop a pledge, and others never do. The family is held out and
frozen: do not train or tune against it, and do not change its play, which a test pins.
"""
