"""The scripts: `random`, `bloc` and the ladder."""
