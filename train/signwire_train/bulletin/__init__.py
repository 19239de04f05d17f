"""Averages signs over several signers, as templates for the test bulletin's figure."""
