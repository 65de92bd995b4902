"""The `guest` family of stand-ins for people."""
