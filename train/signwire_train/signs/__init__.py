"""Trains the sign encoder, and makes the default dictionary with it."""
