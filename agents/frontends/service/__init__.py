"""`zombi serve`: moves over HTTP."""
