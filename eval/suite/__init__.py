"""The suite: one score over frozen scenarios."""
