"""The search in plain NumPy, for jobs that would be over before compiled code had loaded."""
