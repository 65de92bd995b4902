"""What the `zombi` commands share, and `zombi replay`."""
