"""A section's activity, worked through as a student would, rightly and wrongly."""
