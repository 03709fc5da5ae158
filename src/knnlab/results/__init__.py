"""Stored metrics, tables and figures, and the pages that show them."""
