"""The page where a person plays with bots and steps through records."""
