"""The scripted bots that anyone may train against: `random`, `bloc` and the ladder."""
