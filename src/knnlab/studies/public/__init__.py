"""The folder for students, which is safe to put on the web."""
