"""Trains the translator's LoRA and mapping network by LiTFiC's recipe."""
