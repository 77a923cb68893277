"""A song as sound and pictures."""
