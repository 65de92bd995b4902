"""`zombi play` and `zombi simulate`."""
