"""Many matches on all cores, in blocks that survive a kill."""
