"""Measures the shipped signwire on video that is built from real clips. docs/benchmarks.md gives the methods."""
