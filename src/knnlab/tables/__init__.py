"""Reading users' tables, and storing results."""
