"""Exact neighbour search, and votes for every k at once."""
