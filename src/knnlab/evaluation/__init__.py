"""Splits, the choice of k, and comparisons between models."""
