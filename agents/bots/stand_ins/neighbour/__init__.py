"""The `neighbour` family of stand-ins for people."""
