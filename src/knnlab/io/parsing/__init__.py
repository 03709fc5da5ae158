"""The rules that turn a file's cells into rows, features and classes."""
