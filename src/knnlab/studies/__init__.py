"""Experiments that return tables and metrics, and touch no files."""
