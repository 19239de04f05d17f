"""Measures a pack on an archive by the metrics of both papers, and writes the report."""
