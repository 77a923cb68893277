"""Trains the networks that analyse a song."""
