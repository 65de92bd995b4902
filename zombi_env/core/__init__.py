"""Games with their secrets, as the project's own runners hold them."""
