"""What a bot is: the one interface that the project plays, and adapters for users' bots."""
