"""`zombi bench`, the other speed measurements, and the figures of the model card."""
