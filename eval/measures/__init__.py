"""What is counted in a match besides the score."""
