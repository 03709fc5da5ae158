"""The prototype exercise, worked step by step."""
