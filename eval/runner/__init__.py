"""Many matches on all cores, in chunks that survive a kill."""
