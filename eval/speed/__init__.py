"""What `zombi bench` times."""
