"""Measures the shipped signwire on video that is built from real clips. docs/figures.md gives the methods."""
