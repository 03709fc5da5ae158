"""A section's notebooks and autograder, and the marking of what students hand in."""
