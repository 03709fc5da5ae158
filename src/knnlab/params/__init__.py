"""The text of params.yaml, and what all groups of settings share."""
