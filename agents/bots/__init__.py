"""The bots that come with the package, and the clients for bots that run elsewhere."""
