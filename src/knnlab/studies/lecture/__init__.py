"""The lecture: its examples, its slides and what it claims."""
