"""Trains the model that finds and reads two-handed fingerspelling."""
